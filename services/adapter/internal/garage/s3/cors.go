package s3

import (
	"slices"
	"strings"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
)

// CORSRule is a CORS rule.
type CORSRule struct {
	ID            string `xml:"ID,omitempty"`
	MaxAgeSeconds *int32 `xml:",omitempty"`
	AllowedOrigin []string
	AllowedMethod []string
	AllowedHeader []string
	ExposeHeader  []string
}

const anything = "*"

// CORSRules returns a spec's rules in the form in which Garage's answers satisfy a browser.
//
// Garage repeats a rule's lists in its answer as they are. A browser accepts only one origin there, so each origin
// gets a rule of its own.
func CORSRules(spec *v1beta1.CORS) (rules []CORSRule) {
	if spec == nil {
		return nil
	}
	for _, r := range spec.Rules {
		rule := CORSRule{
			ID: r.ID, MaxAgeSeconds: r.MaxAgeSeconds, AllowedMethod: r.AllowedMethods,
			AllowedHeader: allowedHeaders(r.AllowedHeaders), ExposeHeader: r.ExposeHeaders,
		}
		if hasWildcard(r.ExposeHeaders) {
			rule.ExposeHeader = []string{anything}
		}
		for _, origin := range origins(r.AllowedOrigins) {
			rule.AllowedOrigin = []string{origin}
			rules = append(rules, rule)
		}
	}
	return rules
}

func origins(written []string) []string {
	if slices.Contains(written, anything) {
		return []string{anything}
	}
	return distinct(written, asBrowsersSend)
}

// asBrowsersSend spells an origin with no final slash and, if it is a web page's, in lower case with no default port.
func asBrowsersSend(origin string) string {
	origin = strings.TrimSuffix(origin, "/")
	switch lower := strings.ToLower(origin); {
	case strings.HasPrefix(lower, "http://"):
		return strings.TrimSuffix(lower, ":80")
	case strings.HasPrefix(lower, "https://"):
		return strings.TrimSuffix(lower, ":443")
	}
	return origin
}

// allowedHeaders spells names in lower case, as browsers ask for them, since Garage compares them exactly.
// A browser knows no wildcard but a lone *, and by the Fetch standard that one does not cover Authorization.
func allowedHeaders(written []string) []string {
	if hasWildcard(written) {
		return []string{anything, "authorization"}
	}
	return distinct(written, strings.ToLower)
}

func hasWildcard(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, anything) })
}

// distinct respells each entry, and returns the results in order without repeats.
func distinct(entries []string, respell func(string) string) (found []string) {
	seen := map[string]bool{}
	for _, entry := range entries {
		if entry = respell(entry); !seen[entry] {
			seen[entry], found = true, append(found, entry)
		}
	}
	return found
}
