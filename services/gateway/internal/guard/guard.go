// Package guard decides who may call the gateway, and how long and how large a call may be.
package guard

import (
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"connectrpc.com/connect"
	"github.com/spf13/pflag"

	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

// Config is the gateway's access settings.
type Config struct {
	TokenFile, CertFile, KeyFile string
	Unauthenticated              bool
	Hosts                        []string
}

// Flags declares the flags that fill c.
func (c *Config) Flags(flags *pflag.FlagSet) {
	flags.StringVar(&c.TokenFile, "token-file", "",
		"file with the bearer token that callers must send; needed beyond loopback")
	flags.BoolVar(&c.Unauthenticated, "allow-unauthenticated", false, "listen beyond loopback with no token")
	flags.StringSliceVar(&c.Hosts, "allowed-hosts", nil,
		"host names that requests may be for, besides loopback's; by default any, unless it listens on loopback")
	flags.StringVar(&c.CertFile, "tls-cert-file", "",
		"certificate to serve TLS with, read again for each connection; needs --tls-key-file")
	flags.StringVar(&c.KeyFile, "tls-key-file", "", "key of that certificate")
}

// Guard applies a Config.
type Guard struct {
	// TLS is nil for plain HTTP.
	TLS *tls.Config

	token      *[sha256.Size]byte
	checkHosts bool
	hosts      []string
}

// New returns the guard for a listener's address, or says which setting is wrong.
func New(c Config, listening net.Addr) (*Guard, error) {
	loopback := isLoopback(hostOf(listening.String()))
	g := &Guard{checkHosts: loopback || len(c.Hosts) > 0}
	for _, host := range c.Hosts {
		g.hosts = append(g.hosts, hostOf(host))
	}
	switch {
	case c.TokenFile != "":
		token, err := service.ReadToken(c.TokenFile)
		if err != nil {
			return nil, fmt.Errorf("--token-file: %w", err)
		}
		g.token = new(sha256.Sum256([]byte(token)))
	case !loopback && !c.Unauthenticated:
		return nil, fmt.Errorf("--listen is %s, which others can reach; set --token-file, or --allow-unauthenticated",
			listening)
	}
	if c.CertFile == "" && c.KeyFile == "" {
		return g, nil
	}
	load := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
		return &pair, err
	}
	if _, err := load(nil); err != nil {
		return nil, fmt.Errorf("--tls-cert-file and --tls-key-file: %w", err)
	}
	g.TLS = &tls.Config{GetCertificate: load, MinVersion: tls.VersionTLS12}
	return g, nil
}

// Authenticated lets a request through if it has the token, or none is needed.
func (g *Guard) Authenticated(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		sent := sha256.Sum256([]byte(token))
		valid := g.token == nil ||
			strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(sent[:], g.token[:]) == 1
		if !valid {
			refuse(w, r, connect.CodeUnauthenticated, "send the gateway's token in the header Authorization: Bearer TOKEN")
			return
		}
		next.ServeHTTP(w, r)
	})
}

// SameSite refuses requests from other sites' pages, whether they call across origins or use DNS rebinding.
func (g *Guard) SameSite(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := hostOf(r.Host)
		origin, err := url.Parse(r.Header.Get("Origin"))
		switch {
		case g.checkHosts && !isLoopback(host) && !slices.Contains(g.hosts, host):
			refuse(w, r, connect.CodePermissionDenied,
				"the Host header is not this gateway's; use localhost, or add the name to --allowed-hosts")
		case r.Header.Get("Origin") != "" && (err != nil || !strings.EqualFold(origin.Host, r.Host)):
			refuse(w, r, connect.CodePermissionDenied, "pages of other origins may not call the gateway")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func refuse(w http.ResponseWriter, r *http.Request, code connect.Code, message string) {
	// The write fails only if the caller has gone.
	_ = connect.NewErrorWriter().Write(w, r, connect.NewError(code, errors.New(message)))
}

func hostOf(address string) string {
	return strings.ToLower((&url.URL{Host: address}).Hostname())
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}
