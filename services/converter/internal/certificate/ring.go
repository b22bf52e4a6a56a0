package certificate

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"slices"
	"time"
)

// clockSkew is how far an API server's clock may be behind ours.
const clockSkew = time.Hour

// ring is the self-signed certificates that the API server is told to trust, oldest first.
// Each overlaps the next by half of its life.
type ring []tls.Certificate

// parseRing reads what data wrote, and passes over entries that are damaged.
func parseRing(data map[string][]byte) ring {
	var r ring
	for _, pair := range data {
		if cert, err := tls.X509KeyPair(pair, pair); err == nil {
			r = append(r, cert)
		}
	}
	slices.SortFunc(r, func(a, b tls.Certificate) int {
		return cmp.Or(a.Leaf.NotBefore.Compare(b.Leaf.NotBefore), a.Leaf.SerialNumber.Cmp(b.Leaf.SerialNumber))
	})
	return r
}

// data returns the entries of the Secret: each certificate with its key, named by its serial number.
func (r ring) data() (map[string][]byte, error) {
	data := map[string][]byte{}
	for _, cert := range r {
		key, err := x509.MarshalPKCS8PrivateKey(cert.PrivateKey)
		if err != nil {
			return nil, err
		}
		data[fmt.Sprintf("%x.pem", cert.Leaf.SerialNumber)] = append(ring{cert}.bundle(),
			pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	}
	return data, nil
}

// bundle returns the certificates without their keys.
func (r ring) bundle() []byte {
	var bundle []byte
	for _, cert := range r {
		bundle = append(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Leaf.Raw})...)
	}
	return bundle
}

// renewed drops what has expired or is for another host, and adds a certificate once the newest
// has less than half of lifetime left. The result is never empty.
func (r ring) renewed(host string, now time.Time, lifetime time.Duration) (ring, error) {
	r = slices.DeleteFunc(slices.Clone(r), func(cert tls.Certificate) bool {
		return now.After(cert.Leaf.NotAfter) || cert.Leaf.VerifyHostname(host) != nil
	})
	if len(r) > 0 && r[len(r)-1].Leaf.NotAfter.Sub(now) > lifetime/2 {
		return r, nil
	}
	cert, err := issue(host, now, lifetime)
	return append(r, cert), err
}

// newestIn returns the newest certificate that trusted also holds, or else the oldest, which has
// been trusted for longest.
func (r ring) newestIn(trusted ring) *tls.Certificate {
	for i := len(r) - 1; i > 0; i-- {
		if slices.ContainsFunc(trusted, func(cert tls.Certificate) bool { return cert.Leaf.Equal(r[i].Leaf) }) {
			return &r[i]
		}
	}
	return &r[0]
}

func issue(host string, now time.Time, lifetime time.Duration) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "pitcrew-converter"}, NotBefore: now.Add(-clockSkew), NotAfter: now.Add(lifetime),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if ip := net.ParseIP(host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{host}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}
