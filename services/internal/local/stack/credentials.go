package stack

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"
)

// format is the version of a state directory's layout.
const format = 1

// Credentials are a stack's secrets. They are made once; every other file is written from them.
type Credentials struct {
	Format int `json:"format"`
	// Seed gives every password and token, so a service that a later release adds needs no migration.
	Seed              string  `json:"seed"`
	CA                string  `json:"ca"`
	Etcd              keyPair `json:"etcd"`
	EtcdClient        keyPair `json:"etcdClient"`
	APIServer         keyPair `json:"apiServer"`
	ServiceAccountKey string  `json:"serviceAccountKey"`
}

type keyPair struct {
	Cert string `json:"cert"`
	Key  string `json:"key"`
}

func credentialsFile(dir string) string { return filepath.Join(dir, "admin", "credentials.json") }

// ReadCredentials reads those in dir.
func ReadCredentials(dir string) (*Credentials, error) {
	data, err := os.ReadFile(credentialsFile(dir))
	if err != nil {
		return nil, err
	}
	var c Credentials
	if err := json.Unmarshal(data, &c); err != nil || c.Format == format && c.Seed == "" {
		return nil, fmt.Errorf(
			"%s is damaged; restore it from a backup, since it holds the keys to everything beside it",
			credentialsFile(dir))
	}
	if c.Format != format {
		return nil, fmt.Errorf("%s has format %d, and this release reads format %d; run the release that wrote it",
			credentialsFile(dir), c.Format, format)
	}
	return &c, nil
}

// OpenCredentials reads those in dir, or makes them if there are none.
func OpenCredentials(dir string) (*Credentials, error) {
	if c, err := ReadCredentials(dir); !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	c, err := newCredentials()
	if err != nil {
		return nil, fmt.Errorf("make credentials: %w", err)
	}
	data, err := json.MarshalIndent(c, "", "  ")
	if err != nil {
		return nil, err
	}
	return c, WriteFile(credentialsFile(dir), string(data))
}

// Secret returns the 64 hex digits that belong to one purpose.
func (c *Credentials) Secret(purpose string) string {
	mac := hmac.New(sha256.New, []byte(c.Seed))
	mac.Write([]byte(purpose))
	return hex.EncodeToString(mac.Sum(nil))
}

// KubernetesToken returns a user's bearer token.
func (c *Credentials) KubernetesToken(user string) string { return c.Secret("kubernetes/" + user) }

// NATSPassword returns a user's password. NATS would read one that starts with a digit as a number.
func (c *Credentials) NATSPassword(user string) string { return "p" + c.Secret("nats/" + user)[:40] }

// GarageAdminToken returns the local Garage's admin token.
func (c *Credentials) GarageAdminToken() string { return c.Secret("garage/admin") }

// GarageMetricsToken returns the local Garage's metrics token.
func (c *Credentials) GarageMetricsToken() string { return c.Secret("garage/metrics") }

// GarageRPCSecret returns the local Garage's RPC secret.
func (c *Credentials) GarageRPCSecret() string { return c.Secret("garage/rpc") }

// newCredentials does not keep the authority's key, so nothing more can ever be signed.
func newCredentials() (*Credentials, error) {
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "pitcrew"}, IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign,
	}
	root, signer, err := issue(authority, authority, nil)
	if err != nil {
		return nil, err
	}
	c := &Credentials{Format: format, Seed: rand.Text() + rand.Text(), CA: root.Cert}
	var account keyPair
	for _, leaf := range []struct {
		pair  *keyPair
		name  string
		usage []x509.ExtKeyUsage
	}{
		{&c.Etcd, "etcd", []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}},
		{&c.EtcdClient, "etcd-client", []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}},
		{&c.APIServer, "kube-apiserver", []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}},
		{&account, "service-accounts", nil},
	} {
		*leaf.pair, _, err = issue(&x509.Certificate{
			Subject: pkix.Name{CommonName: leaf.name}, KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: leaf.usage,
			// The second address is the Service by which Pods reach the API server.
			DNSNames:    []string{"localhost", leaf.name},
			IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv4(10, 96, 0, 1)},
		}, authority, signer)
		if err != nil {
			return nil, err
		}
	}
	c.ServiceAccountKey = account.Key
	return c, nil
}

// issue makes a key and its certificate. With no signer it signs itself.
func issue(template, parent *x509.Certificate, signer *ecdsa.PrivateKey) (keyPair, *ecdsa.PrivateKey, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return keyPair{}, nil, err
	}
	if signer == nil {
		signer = key
	}
	template.NotBefore, template.NotAfter = time.Now().AddDate(0, 0, -1), time.Now().AddDate(50, 0, 0)
	cert, err := x509.CreateCertificate(rand.Reader, template, parent, &key.PublicKey, signer)
	if err != nil {
		return keyPair{}, nil, err
	}
	private, err := x509.MarshalECPrivateKey(key)
	return keyPair{
		Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})),
		Key:  string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private})),
	}, key, err
}
