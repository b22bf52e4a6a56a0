package hostname

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	// everyName is the pattern that covers all names.
	everyName = "*"
	// everyone stands in a policy for all namespaces.
	everyone = "*"
)

// Policy is what an administrator lets each namespace publish. The zero value allows nothing.
type Policy struct {
	// owners holds the namespace of each pattern. The most specific pattern that covers a name decides.
	owners map[string]string
	// annotations are the keys that are allowed besides the harmless ones.
	annotations []string
}

// NewPolicy reads entries of the form NAME=NAMESPACE, and the further annotations that any route may have.
func NewPolicy(entries, annotations []string) (Policy, error) {
	policy := Policy{owners: map[string]string{}, annotations: annotations}
	for _, entry := range entries {
		pattern, namespace, _ := strings.Cut(entry, "=")
		pattern, namespace = strings.ToLower(strings.TrimSpace(pattern)), strings.TrimSpace(namespace)
		switch {
		case pattern != everyName && len(validation.IsDNS1123Subdomain(strings.TrimPrefix(pattern, "*."))) > 0:
			return Policy{}, fmt.Errorf("%q does not start with a host name; write it like *.example.com=storage", entry)
		case namespace != everyone && len(validation.IsDNS1123Label(namespace)) > 0:
			return Policy{}, fmt.Errorf("%q does not end with a namespace; write it like *.example.com=storage", entry)
		case policy.owners[pattern] != "":
			return Policy{}, fmt.Errorf("%s is listed twice; give it to one namespace", pattern)
		}
		policy.owners[pattern] = namespace
	}
	return policy, nil
}

// Gives reports whether a name is a namespace's. A wildcard is so only if no name below it is another's.
func (p Policy) Gives(namespace, name string) bool {
	isOurs := func(pattern string) bool { return p.owners[pattern] == namespace || p.owners[pattern] == everyone }
	closest := ""
	for pattern := range p.owners {
		if Covers(name, pattern) && !isOurs(pattern) {
			return false
		}
		if Covers(pattern, name) && (closest == "" || Covers(closest, pattern)) {
			closest = pattern
		}
	}
	return closest != "" && isOurs(closest)
}

// harmlessAnnotations neither add a name to a route nor change where it leads.
// Many others do, such as server-alias, the snippets, Traefik's middlewares and external-dns's hostname.
var harmlessAnnotations = []string{
	"cert-manager.io/cluster-issuer",
	"cert-manager.io/issuer",
	"cert-manager.io/issuer-group",
	"cert-manager.io/issuer-kind",
	"external-dns.alpha.kubernetes.io/ttl",
	"kubernetes.io/tls-acme",
	"nginx.ingress.kubernetes.io/force-ssl-redirect",
	"nginx.ingress.kubernetes.io/proxy-body-size",
	"nginx.ingress.kubernetes.io/proxy-buffering",
	"nginx.ingress.kubernetes.io/proxy-read-timeout",
	"nginx.ingress.kubernetes.io/proxy-request-buffering",
	"nginx.ingress.kubernetes.io/proxy-send-timeout",
	"nginx.ingress.kubernetes.io/ssl-redirect",
	"nginx.ingress.kubernetes.io/whitelist-source-range",
	"traefik.ingress.kubernetes.io/router.entrypoints",
	"traefik.ingress.kubernetes.io/router.tls",
	"traefik.ingress.kubernetes.io/router.tls.certresolver",
}

// RefusedAnnotations returns, in order, the keys that a namespace may not put on a route.
// A namespace that has every name can take nobody's, so it may use any annotation.
func (p Policy) RefusedAnnotations(namespace string, annotations map[string]string) []string {
	if p.Gives(namespace, everyName) {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(annotations)), func(key string) bool {
		return slices.Contains(harmlessAnnotations, key) || slices.Contains(p.annotations, key)
	})
}
