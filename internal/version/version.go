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

// Moor returns the version that the Go toolchain took from the tag or commit, or v0.0.0-dev if it knew none.
func Moor() string {
	if v := build().Main.Version; strings.HasPrefix(v, "v") {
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
