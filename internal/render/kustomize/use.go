package kustomize

import (
	"iter"
	"runtime"
	"strings"
)

// use is what Kustomize reads a file for.
type use int

const (
	// parsed is a patch or other YAML.
	parsed use = iota
	// resource is a file of objects, or of plugins' configurations.
	resource
	kustomization
	// environment is a generator's file of NAME=value lines.
	environment
	// embedded is a generator's file, whose exact bytes become a value.
	embedded
	// These are the same for a Secret's generator.
	secretEnvironment
	secretEmbedded
)

type read struct {
	file string
	text []byte
	use  use
}

// currentUse tells from the call stack why a file is being read. Kustomize
// offers no other sign, and names are none: one file may be both a resource and
// a ConfigMap's content, and a link can give a kustomization any name. Tests
// cover each case, so a library that renames these functions fails them.
func currentUse() use {
	plain, secret := parsed, parsed
	for function := range callers() {
		switch function {
		case "internal/target.LoadKustFile":
			return kustomization
		case "internal/target.(*KustTarget).accumulateFile":
			return resource
		case "kv.(*loader).keyValuesFromEnvFiles":
			plain, secret = environment, secretEnvironment
		case "kv.(*loader).keyValuesFromFileSources":
			plain, secret = embedded, secretEmbedded
		case "internal/generators.MakeSecret":
			return secret
		case "internal/target.(*KustTarget).accumulateTarget":
			return plain
		}
	}
	return plain
}

// currentDepth tells in the same way how many kustomizations enclose the one that is being read.
func currentDepth() int {
	depth := 0
	for function := range callers() {
		if function == "internal/target.(*KustTarget).accumulateDirectory" {
			depth++
		}
	}
	return depth
}

// callers yields the functions on the stack, innermost first, with Kustomize's named from its module.
func callers() iter.Seq[string] {
	return func(yield func(string) bool) {
		stack := make([]uintptr, 64)
		for runtime.Callers(0, stack) == len(stack) {
			stack = make([]uintptr, 2*len(stack))
		}
		frames := runtime.CallersFrames(stack[:runtime.Callers(0, stack)])
		for more := true; more; {
			var frame runtime.Frame
			frame, more = frames.Next()
			if !yield(strings.TrimPrefix(frame.Function, "sigs.k8s.io/kustomize/api/")) {
				return
			}
		}
	}
}
