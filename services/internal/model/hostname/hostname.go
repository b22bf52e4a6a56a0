// Package hostname decides which host names a route may serve. It does no I/O.
//
// Nothing in a tenant's own objects can prove that a name is theirs, and neither can arriving first.
// So an administrator gives names to namespaces, in a [Policy], and every decision starts from that.
package hostname

import "strings"

// Covers reports whether every request for name also matches pattern. Either may be a wildcard, such as
// *.example.com, which stands for any number of labels as it does in the Gateway API. The pattern * covers everything.
func Covers(pattern, name string) bool {
	if suffix, wild := strings.CutPrefix(pattern, "*"); wild {
		return strings.HasSuffix(name, suffix)
	}
	return pattern == name
}

func overlap(a, b string) bool { return Covers(a, b) || Covers(b, a) }

// Canonical returns the name of a bucket's website under a root domain.
func Canonical(alias, rootDomain string) string { return alias + "." + apex(rootDomain) }

func apex(rootDomain string) string { return strings.ToLower(strings.TrimLeft(rootDomain, ".")) }

// AliasOf returns the alias that Garage looks up for a request to a host.
//
// Garage strips the root domain if it can, and otherwise takes the whole host. It first turns the host into
// lower-case Unicode, so a root domain with a capital or with Punycode never matches.
func AliasOf(host, rootDomain string) string {
	suffix := "." + strings.TrimLeft(rootDomain, ".")
	if strings.Contains(suffix, ".xn--") {
		return host
	}
	return strings.TrimSuffix(host, suffix)
}

// Reaching returns a host for which Garage serves the bucket with an alias.
func Reaching(alias, rootDomain string) string {
	if canonical := Canonical(alias, rootDomain); AliasOf(canonical, rootDomain) == alias {
		return canonical
	}
	return alias
}
