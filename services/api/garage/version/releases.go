package version

import "slices"

// Default is the version that a new cluster gets.
var Default = Version{2, 6, 0}

// Feature is something that older versions lack.
type Feature string

// The features on which Pitcrew's settings depend.
const (
	ConcurrentReadLimit  Feature = "a limit on concurrent block reads"
	ConcurrentWriteLimit Feature = "a limit on concurrent block writes"
	ConsulCatalogToken   Feature = "a token for Consul's catalog API"
	FreeFormKeys         Feature = "imported keys of any form"
	PublicEndpoints      Feature = "public endpoints"
	WebUI                Feature = "the web interface"
)

type release struct {
	Version
	// digest is that of the makers' image, where it is known.
	digest string
	adds   []Feature
	// mends lists the faults that older versions have, each as a clause.
	mends                []string
	crashesWithDiscovery bool
}

// releases is the one table of Garage's versions, oldest first. Only 2.2.0 has been run.
// The rest is from Garage's history and announcements, and from what garage-operator's maintainer has found.
var releases = []release{
	{Version: Version{2, 0, 0}},
	{
		Version: Version{2, 1, 0},
		adds:    []Feature{ConcurrentReadLimit},
		mends:   []string{"it stops if its layout cannot be saved"},
	},
	{
		Version: Version{2, 2, 0},
		adds:    []Feature{ConcurrentWriteLimit},
	},
	{
		Version: Version{2, 3, 0},
		digest:  "sha256:866bd13ed2038ba7e7190e840482bc27234c4afaf77be8cfa439ae088c1e4690",
		adds:    []Feature{ConsulCatalogToken, FreeFormKeys},
		mends:   []string{"some write errors go unreported"},

		crashesWithDiscovery: true,
	},
	{
		Version: Version{2, 4, 0},
		digest:  "sha256:715d176efc35384bf72cf6052fd61b74b3e27a1e31a9dfedabe646bd1e92f137",
		mends:   []string{"an empty block can crash it", "its websites' error pages allow cross-site scripting"},

		crashesWithDiscovery: true,
	},
	{
		Version: Version{2, 4, 1},
		digest:  "sha256:9c96caa2612d3411acc5b0e6701fb238dbfba33e533a6d7d3d811a4b12d0d020",
	},
	{
		Version: Version{2, 5, 0},
		digest:  "sha256:677e5b758e4425a325b811c425c026bf35a4bf42f7ddbaa773de3f4fd779a5a5",
		adds:    []Feature{PublicEndpoints},
	},
	{
		Version: Version{2, 6, 0},
		digest:  "sha256:4b5a318fc9fe2fbec5d3af590eeafe05d83492e6411266fa0b9e215c20264013",
		adds:    []Feature{WebUI},
	},
}

// Since returns the first version that has the feature.
func (f Feature) Since() Version {
	return find(func(r release) bool { return slices.Contains(r.adds, f) }).Version
}

// Has reports whether the version has a feature.
func (v Version) Has(feature Feature) bool { return !v.Before(feature.Since()) }

// CrashesWithDiscovery reports whether the version stops at its start when Kubernetes or Consul discovery is on.
func (v Version) CrashesWithDiscovery() bool { return v.release().crashesWithDiscovery }

// KnownFaults lists what later versions have mended, each as a clause.
func (v Version) KnownFaults() []string {
	var faults []string
	for _, later := range releases {
		if v.Before(later.Version) {
			faults = append(faults, later.mends...)
		}
	}
	return faults
}

func (v Version) release() release { return find(func(r release) bool { return r.Version == v }) }

// find returns the first release that matches, or the zero value.
func find(matches func(release) bool) release {
	if i := slices.IndexFunc(releases, matches); i >= 0 {
		return releases[i]
	}
	return release{}
}
