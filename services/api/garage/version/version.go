// Package version knows Garage's releases: what each one added, and what is wrong with it.
package version

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Version is a release of Garage. A pre-release counts as the release that it leads to.
type Version struct{ Major, Minor, Patch int }

// numbers allows one digit for the major version, so that a date is not taken for a version.
var numbers = regexp.MustCompile(`^(?:cargo:|git:)?v?(\d)\.(\d{1,3})(?:\.(\d{1,3}))?(?:$|[^.\d])`)

// Reported reads a version as a node reports it, such as v2.3.0 or cargo:2.3.0. A git hash tells no version.
func Reported(text string) (Version, bool) {
	match := numbers.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return Version{}, false
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // An absent patch level reads as 0.
		return n
	}
	return Version{number(match[1]), number(match[2]), number(match[3])}, true
}

// String returns the version like 2.3.0.
func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch) }

// Before reports whether v is older than other.
func (v Version) Before(other Version) bool {
	return cmp.Or(cmp.Compare(v.Major, other.Major), cmp.Compare(v.Minor, other.Minor), cmp.Compare(v.Patch, other.Patch)) < 0
}

// Supported reports whether Pitcrew speaks the version's Admin API.
func (v Version) Supported() bool { return v.Major == Default.Major }

// RiskOfChangeTo says why nodes that run v should not be replaced one by one with next. It is empty if they may be.
func (v Version) RiskOfChangeTo(next Version) string {
	switch {
	case v.Major != next.Major:
		return fmt.Sprintf("nodes of Garage %s and %s cannot talk to each other, and may not read each other's files", v, next)
	case next.Minor < v.Minor:
		return fmt.Sprintf("Garage does not promise that %s can read what %s has written", next, v)
	}
	return ""
}
