// Package version says which build of Moor this is.
package version

import (
	"cmp"
	"runtime/debug"
	"strings"
	"sync"
)

// ArgoCD is the version of Argo CD whose API Moor serves.
const ArgoCD = "v3.5.1"

var build = sync.OnceValue(func() *debug.BuildInfo {
	info, _ := debug.ReadBuildInfo()
	return cmp.Or(info, &debug.BuildInfo{})
})

// stamp is set by the linker, when a release is given a version.
var stamp string

// Moor returns the version that the program was stamped with, or else that of its build.
func Moor() string { return cmp.Or(stamp, OfBuild(build())) }

// OfBuild returns the version that the Go toolchain took from the tag or commit, or v0.0.0-dev if it knew none.
func OfBuild(info *debug.BuildInfo) string {
	if v := info.Main.Version; strings.HasPrefix(v, "v") {
		return v
	}
	return "v0.0.0-dev"
}

// Of returns the version of a module that is linked in, or "".
func Of(module string) string {
	for _, dep := range build().Deps {
		if dep.Path == module {
			return dep.Version
		}
	}
	return ""
}

// Setting returns a fact of the build, such as vcs.revision, or "".
func Setting(key string) string {
	for _, setting := range build().Settings {
		if setting.Key == key {
			return setting.Value
		}
	}
	return ""
}
