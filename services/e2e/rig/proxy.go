package rig

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Fault may answer a call in Garage's place, and reports whether it did. It can pass the call on through garage.
type Fault func(call string, w http.ResponseWriter, r *http.Request, garage http.Handler) bool

// Proxy stands in front of a real Admin API, to record calls and inject faults.
type Proxy struct {
	URL string

	mu    sync.Mutex
	fault Fault
	calls []string
}

// NewProxy starts a proxy for the test.
func NewProxy(t testing.TB, target string) *Proxy {
	t.Helper()
	parsed, err := url.Parse(target)
	require.NoError(t, err)
	garage := httputil.NewSingleHostReverseProxy(parsed)
	garage.ErrorLog = log.New(io.Discard, "", 0)
	p := new(Proxy)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		call := path.Base(r.URL.Path)
		p.mu.Lock()
		p.calls = append(p.calls, call)
		fault := p.fault
		p.mu.Unlock()
		answered := fault != nil && fault(call, w, r, garage)
		if !answered {
			garage.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	p.URL = server.URL
	return p
}

// Inject applies a fault to every call from now on. A nil fault ends the previous one.
func (p *Proxy) Inject(fault Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault = fault
}

// Failing returns a fault that answers 500 to the named calls.
func Failing(calls ...string) Fault {
	return func(call string, w http.ResponseWriter, _ *http.Request, _ http.Handler) bool {
		if !slices.Contains(calls, call) {
			return false
		}
		http.Error(w, `{"code":"InternalError","message":"injected","path":"/"}`, http.StatusInternalServerError)
		return true
	}
}

// Calls returns the name of every call so far, in order. A read of /metrics is "metrics".
func (p *Proxy) Calls() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.calls)
}

// Count returns how many calls have had one of the names.
func (p *Proxy) Count(names ...string) int {
	return len(slices.DeleteFunc(p.Calls(), func(call string) bool { return !slices.Contains(names, call) }))
}

// Writes returns the calls so far that can change something.
func (p *Proxy) Writes() []string {
	return slices.DeleteFunc(p.Calls(), func(call string) bool {
		return call == "metrics" || strings.HasPrefix(call, "Get") || strings.HasPrefix(call, "List")
	})
}
