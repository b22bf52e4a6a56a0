// Package version tells which build this is.
package version

import "runtime/debug"

var stamp string // Set by the linker; see the Makefile.

// String returns the release or commit that the binary was built from.
func String() string {
	if stamp != "" {
		return stamp
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
