package hostname

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func policyOf(t require.TestingT, entries ...string) Policy {
	policy, err := NewPolicy(entries, []string{"example.com/note"})
	require.NoError(t, err)
	return policy
}

func TestWhichAliasGarageLooksUp(t *testing.T) {
	for rule, tc := range map[string]struct{ host, root, alias string }{
		"the root domain is stripped":             {"blog.web.test", ".web.test", "blog"},
		"its leading dot is optional":             {"a.b.web.test", "web.test", "a.b"},
		"only whole labels match":                 {"blog.myweb.test", "web.test", "blog.myweb.test"},
		"the root domain itself is an alias":      {"web.test", ".web.test", "web.test"},
		"a root domain in capitals never matches": {"blog.web.test", ".Web.test", "blog.web.test"},
		"nor does one in Punycode":                {"blog.xn--bcher-kva.test", "xn--bcher-kva.test", "blog.xn--bcher-kva.test"},
	} {
		assert.Equal(t, tc.alias, AliasOf(tc.host, tc.root), rule)
		assert.Equal(t, tc.alias, AliasOf(Reaching(tc.alias, tc.root), tc.root), rule)
	}
}

func TestTheMostSpecificEntryGivesAName(t *testing.T) {
	policy := policyOf(t, "*=admin", "*.test=storage", " Shop.Web.test = team", "*.team.test=team", "*.open.test=*")
	for name, want := range map[string][]string{
		"example.org":   {"admin"},
		"test":          {"admin"},
		"a.b.test":      {"storage"},
		"team.test":     {"storage"},
		"myteam.test":   {"storage"},
		"shop.web.test": {"team"},
		"a.team.test":   {"team"},
		"*.team.test":   {"team"},
		"*.s3.test":     {"storage"},
		"a.open.test":   {"admin", "storage", "team"},
		"*.web.test":    nil,
		"*.test":        nil,
	} {
		var have []string
		for _, namespace := range []string{"admin", "storage", "team"} {
			if policy.Gives(namespace, name) {
				have = append(have, namespace)
			}
		}
		assert.Equal(t, want, have, name)
	}
	assert.False(t, Policy{}.Gives("", "a.test"))
}

func TestABadEntryIsNamed(t *testing.T) {
	for says, entries := range map[string][]string{
		`"a.test" does not end with a namespace`:       {"a.test"},
		`"storage=*.test" does not end`:                {"storage=*.test"},
		`"a.*.test=b" does not start with a host name`: {"a.*.test=b"},
		`"*test=b" does not start`:                     {"*test=b"},
		"a.test is listed twice":                       {"a.test=a", "A.test=b"},
	} {
		_, err := NewPolicy(entries, nil)
		assert.ErrorContains(t, err, says)
	}
}

func TestOnlyANamespaceWithEveryNameMayUseAnyAnnotation(t *testing.T) {
	const alias = "nginx.ingress.kubernetes.io/server-alias"
	annotations := map[string]string{alias: "shop.test", "cert-manager.io/issuer": "ca", "example.com/note": "x"}
	assert.Empty(t, policyOf(t, "*=a").RefusedAnnotations("a", annotations))
	assert.Empty(t, policyOf(t, "*=*").RefusedAnnotations("a", annotations))
	assert.Equal(t, []string{alias}, policyOf(t, "*=a").RefusedAnnotations("b", annotations))
	assert.Equal(t, []string{alias}, policyOf(t, "*.test=a").RefusedAnnotations("a", annotations))
	assert.Equal(t, []string{alias}, policyOf(t, "*=*", "shop.test=b").RefusedAnnotations("a", annotations))
}
