// Package credentials turns a provider Secret into an HTTP client for Google. Whoever can write a
// Secret chooses an identity and a project with it, and never an address, a file or a way to log in.
package credentials

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/jwt"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/telemetry"
)

// TokenURL is Google's token endpoint.
const TokenURL = "https://oauth2.googleapis.com/token"

// Scope is the only OAuth scope that a token is requested for.
const Scope = "https://www.googleapis.com/auth/compute"

const (
	requestTimeout = 20 * time.Second
	maxCached      = 256
)

// Kubeform's Secrets also carry a region and a zone, which a reservation does not need.
var knownKeys = []string{"credentials", "project", "region", "zone"}

// Identity is who to call Google as.
type Identity struct {
	HTTP *http.Client
	// Project is the one that the Secret names, or else the one in its key. It may be empty.
	Project string
}

// Store keeps one client, and so one token, for each key. It is safe for concurrent use.
type Store struct {
	TokenURL string
	// PodIdentity is used for a Secret that holds no key. It is nil unless the administrator allows that.
	PodIdentity oauth2.TokenSource

	mu      sync.Mutex
	clients map[serviceAccount]*http.Client
}

// serviceAccount holds the fields that are read from a key file. Its token_uri and universe_domain are ignored.
type serviceAccount struct {
	Type         string `json:"type"`
	ProjectID    string `json:"project_id"`
	ClientEmail  string `json:"client_email"`
	PrivateKeyID string `json:"private_key_id"`
	PrivateKey   string `json:"private_key"`
}

// From returns the identity in a Secret, without calling Google. secret is nil if no Secret has that name.
func (s *Store) From(name string, secret *corev1.Secret) (Identity, error) {
	if secret == nil {
		return Identity{}, fault.Waiting(reason.SecretNotFound,
			fmt.Sprintf("Secret %q, which spec.providerRef names, does not exist", name),
			`create it, with a service-account key under "credentials"`)
	}
	invalid := func(cause, remedy string) (Identity, error) {
		return Identity{}, fault.Waiting(reason.SecretInvalid, fmt.Sprintf("Secret %q %s", name, cause), remedy)
	}
	if unknown := sets.KeySet(secret.Data).Delete(knownKeys...); len(unknown) > 0 {
		return invalid(fmt.Sprintf("has the entry %q, which is not supported", sets.List(unknown)[0]),
			"keep only "+strings.Join(knownKeys, ", "))
	}
	project := string(trim(secret.Data["project"]))
	key, hasKey := secret.Data["credentials"]
	if !hasKey && s.PodIdentity == nil {
		return invalid(`has no entry "credentials"`,
			"add a service-account key, or have an administrator pass --allow-pod-identity")
	}
	if !hasKey {
		return Identity{authorized(s.PodIdentity), project}, nil
	}
	var account serviceAccount
	if json.Unmarshal(trim(key), &account) != nil || account.Type != "service_account" || account.ClientEmail == "" ||
		!isRSAKey(account.PrivateKey) {
		return invalid(`does not hold a service-account key under "credentials"`,
			"put the whole JSON file there; a path or another type of credential is not accepted")
	}
	return Identity{s.client(account), cmp.Or(project, account.ProjectID)}, nil
}

func trim(value []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(value, []byte("\ufeff"))) }

func isRSAKey(text string) bool {
	block, _ := pem.Decode([]byte(text))
	return block != nil && strings.HasSuffix(block.Type, "PRIVATE KEY") &&
		(parses(x509.ParsePKCS8PrivateKey(block.Bytes)) || parses(x509.ParsePKCS1PrivateKey(block.Bytes)))
}

func parses(key any, err error) bool {
	_, isRSA := key.(*rsa.PrivateKey)
	return isRSA && err == nil
}

func (s *Store) client(account serviceAccount) *http.Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	if client := s.clients[account]; client != nil {
		return client
	}
	if s.clients == nil || len(s.clients) >= maxCached { // By then, most clients are for rotated keys.
		s.clients = map[serviceAccount]*http.Client{}
	}
	config := jwt.Config{
		Email: account.ClientEmail, PrivateKey: []byte(account.PrivateKey), PrivateKeyID: account.PrivateKeyID,
		Scopes: []string{Scope}, TokenURL: s.TokenURL,
	}
	exchange := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: requestTimeout})
	s.clients[account] = authorized(config.TokenSource(exchange))
	return s.clients[account]
}

var transport = sync.OnceValue(func() http.RoundTripper {
	return telemetry.Transport(http.DefaultTransport, func(r *http.Request) string { return "google " + r.Method })
})

// authorized returns a client that sends the tokens. It follows no redirect, which would carry a token along.
func authorized(tokens oauth2.TokenSource) *http.Client {
	return &http.Client{
		Transport: &oauth2.Transport{Source: tokens, Base: transport()}, Timeout: requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
