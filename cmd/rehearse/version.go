package main

import (
	"cmp"
	"runtime/debug"
)

// releaseVersion is set by the linker in a release build.
var releaseVersion string

// version is the release's, else the one that the Go toolchain recorded.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && releaseVersion == "" && build.Main.Version != "" {
		return build.Main.Version
	}
	return cmp.Or(releaseVersion, "(devel)")
}
