package hostname

import (
	"flag"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
)

// TestMain seeds rapid. Its flags still override these values.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.checks": "500", "rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

// cluster and site describe an object called NAMESPACE/NAME. All are of one age, unless a test changes that.
func cluster(t *testing.T, name, spec string) Cluster {
	c := new(v1beta2.GarageCluster)
	require.NoError(t, yaml.UnmarshalStrict([]byte("spec: {storage: {}, "+spec+"}"), c))
	c.Namespace, c.Name, _ = strings.Cut(name, "/")
	return ClusterOf(c)
}

func site(t *testing.T, name, alias, exposure string) Site {
	b := new(v1beta1.GarageBucket)
	const bucket = "{spec: {clusterRef: {name: garage, namespace: storage}, globalAlias: wish, websiteExposure: {%s}}, " +
		"status: {bucketId: id, globalAlias: '%s'}}"
	require.NoError(t, yaml.UnmarshalStrict(fmt.Appendf(nil, bucket, exposure, alias), b))
	b.Namespace, b.Name, _ = strings.Cut(name, "/")
	return SiteOf(b)
}

func outcome(v Verdict) string {
	words := slices.Clone(v.Granted)
	for _, refusal := range v.Refused {
		words = append(words, refusal.Fault.Reason)
	}
	return strings.Join(words, " ")
}

func TestWhatAGuestGets(t *testing.T) {
	const notAllowed, taken = "HostnameNotAllowed", "HostnameTaken"
	policy := policyOf(t, "*.test=storage", "shop.test=team", "*.guest.example=guest")
	for rule, tc := range map[string]struct {
		alias, exposure string
		// cluster adds to the spec of the guest's cluster, and second is the spec of a newer one beside it.
		cluster, second string
		want            string
	}{
		"its canonical name":       {alias: "blog", want: "blog.test"},
		"the same in capitals":     {alias: "blog", exposure: "hostnames: [Blog.TEST]", want: "blog.test"},
		"a name that it was given": {alias: "blog", exposure: "hostnames: [a.guest.example]", want: "a.guest.example"},
		"no name but its own under the root domain": {
			alias: "blog", exposure: "hostnames: [blog.test, news.test]", want: "blog.test " + notAllowed,
		},
		"no name that nobody was given":                {alias: "blog", exposure: "hostnames: [bank.example]", want: notAllowed},
		"not by making that name its alias":            {alias: "bank.example", exposure: "hostnames: [bank.example]", want: notAllowed},
		"not a third namespace's, by alias":            {alias: "shop", want: notAllowed},
		"nor in capitals":                              {alias: "blog", exposure: "hostnames: [SHOP.test]", want: notAllowed},
		"nothing for an alias that it only wishes for": {exposure: "hostnames: [wish.test]", want: notAllowed},
		"no borrowed name for a backend of its own":    {alias: "blog", exposure: "backendRef: {name: mine}", want: notAllowed},
		"but for one of the cluster's namespace": {
			alias: "blog", exposure: "backendRef: {name: cache, namespace: storage}", want: "blog.test",
		},
		"not the name of a website of the lender": {alias: "www", want: taken},
		"not S3's name":              {alias: "store", cluster: "s3Api: {exposure: {hostnames: [STORE.test]}}", want: taken},
		"not one under its wildcard": {alias: "a.s3", cluster: "s3Api: {exposure: {hostnames: ['*.s3.test']}}", want: taken},
		"not the web UI's":           {alias: "admin", cluster: "admin: {webUI: {hostname: Admin.test}}", want: taken},
		"not another cluster's":      {alias: "admin", second: "admin: {webUI: {hostname: admin.test}}", want: taken},
		"not a public endpoint":      {alias: "store", cluster: "s3Api: {publicEndpoint: 'https://Store.test:8443'}", want: taken},
		"not S3's root domain":       {alias: "store", cluster: "s3Api: {rootDomain: .store.test}", want: taken},
		"not a name under that":      {alias: "a.store", cluster: "s3Api: {rootDomain: .store.test}", want: taken},
		"not a name under another cluster's closer root domain": {
			alias: "blog.web", second: "webApi: {rootDomain: web.test}", want: taken,
		},
		"a newer cluster with the same root domain takes nothing": {
			alias: "blog", second: "webApi: {rootDomain: test}", want: "blog.test",
		},
	} {
		t.Run(rule, func(t *testing.T) {
			lender := cluster(t, "storage/garage", "webApi: {rootDomain: .test}, "+tc.cluster)
			guest := site(t, "guest/site", tc.alias, tc.exposure)
			lender.Created, guest.Created = lender.Created-1, guest.Created-2 // The guest came first.
			world := World{
				Clusters: []Cluster{lender, cluster(t, "storage/second", tc.second)},
				Sites:    []Site{guest, site(t, "storage/home", "home", "hostnames: [www.test]")},
			}
			assert.Equal(t, tc.want, outcome(policy.Decide(guest.Claim(lender), world)))
		})
	}
}

func TestATenantsOwnClusterGainsItNothing(t *testing.T) {
	policy := policyOf(t, "*.test=storage", "*.example=tenant", "shop.example=storage")
	own := cluster(t, "tenant/garage", "webApi: {rootDomain: .test}, admin: {webUI: {hostname: blog.test}}, "+
		"s3Api: {exposure: {hostnames: ['*.test', '*.example', s3.example]}}")
	page := site(t, "tenant/page", "blog", "")
	page.Cluster = own.NamespacedName
	world := World{Clusters: []Cluster{own}, Sites: []Site{page}}
	assert.Equal(t, "s3.example HostnameNotAllowed HostnameNotAllowed", outcome(policy.Decide(own.Claim(S3), world)))
	assert.Equal(t, "HostnameNotAllowed", outcome(policy.Decide(own.Claim(WebUI), world)))
	assert.Equal(t, "HostnameNotAllowed", outcome(policy.Decide(page.Claim(own), world)))

	page.Namespace = "storage"
	assert.Equal(t, "HostnameNotAllowed", outcome(policy.Decide(page.Claim(own), world)),
		"its root domain does not choose among the names of its guest")
}

func TestWhoGoesFirstWhereNamesAreOpen(t *testing.T) {
	policy := policyOf(t, "*=*")
	garage := cluster(t, "storage/garage", "s3Api: {exposure: {hostnames: [s3.test]}}")
	older, newer := site(t, "z/site", "one", "hostnames: [s3.test, www.test]"), site(t, "a/site", "two", "hostnames: [www.test]")
	older.Created--
	world := World{Clusters: []Cluster{garage}, Sites: []Site{older, newer}}
	assert.Equal(t, "s3.test", outcome(policy.Decide(garage.Claim(S3), world)))
	assert.Equal(t, "www.test HostnameTaken", outcome(policy.Decide(older.Claim(garage), world)))

	refused := policy.Decide(newer.Claim(garage), world).Refused
	require.Len(t, refused, 1)
	assert.Equal(t, older.NamespacedName, refused[0].Site)
	assert.EqualError(t, refused[0].Fault, "the host name www.test is in use by another namespace; choose another name")
}

// drawWorld returns clusters and websites of three namespaces, of any age, that compete for a few names.
func drawWorld(t *rapid.T) World {
	exact := []string{"www.test", "s3.test", "a.s3.test", "shop.test", "www.web.test", "www.tenant.test", "bank.example"}
	names := func(label string, from []string) []string {
		return rapid.SliceOfNDistinct(rapid.SampledFrom(from), 0, 2, rapid.ID).Draw(t, label)
	}
	object := func(namespace, name string) Object {
		return Object{types.NamespacedName{Namespace: namespace, Name: name}, rapid.Int64Range(0, 2).Draw(t, "age")}
	}
	var world World
	namespaces := []string{"storage", "team", "tenant"}
	for i, namespace := range append([]string{"storage"}, namespaces...) {
		world.Clusters = append(world.Clusters, Cluster{
			Object:  object(namespace, fmt.Sprint("cluster", i)),
			S3:      names("s3", append([]string{"*.test", "*.s3.test", "*.web.test"}, exact...)),
			WebUI:   names("ui", exact),
			WebRoot: rapid.SampledFrom([]string{".test", ".web.test", ".example"}).Draw(t, "root"),
		})
	}
	for i, alias := range []string{"www", "s3", "a.s3", "shop", "www.web", "www.tenant", "bank"} {
		// An alias is unique within one Garage.
		for j, cluster := range world.Clusters {
			if rapid.Bool().Draw(t, "exists") {
				world.Sites = append(world.Sites, Site{
					Object:  object(rapid.SampledFrom(namespaces).Draw(t, "namespace"), fmt.Sprint("site", i, "-", j)),
					Cluster: cluster.NamespacedName, Alias: alias, Hostnames: names("hostnames", exact),
				})
			}
		}
	}
	return world
}

func TestNoNameIsServedTwiceAndATenantTakesNoneAway(t *testing.T) {
	policy := policyOf(t, "*.test=storage", "shop.test=team", "*.tenant.test=tenant")
	rapid.Check(t, func(t *rapid.T) {
		world := drawWorld(t)
		withoutTenant := World{
			Clusters: slices.DeleteFunc(slices.Clone(world.Clusters), func(c Cluster) bool { return c.Namespace == "tenant" }),
			Sites:    slices.DeleteFunc(slices.Clone(world.Sites), func(s Site) bool { return s.Namespace == "tenant" }),
		}
		var served []string
		for _, claim := range world.claims() {
			granted := policy.Decide(claim, world).Granted
			for _, name := range granted {
				require.False(t, slices.ContainsFunc(served, func(other string) bool { return overlap(other, name) }), name)
				require.NotEqual(t, "bank.example", name)
			}
			served = append(served, granted...)
			if claim.Namespace != "tenant" && claim.lender.Namespace != "tenant" {
				require.Equal(t, policy.Decide(claim, withoutTenant).Granted, granted, "%+v", claim)
			}
		}
	})
}
