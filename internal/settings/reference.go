package settings

import "strings"

// Reference reads a value of the form $key, which means a key of argocd-secret, or $secret:key.
func Reference(value string) (secret, key string, ok bool) {
	reference, ok := strings.CutPrefix(strings.TrimSpace(value), "$")
	secret, key, elsewhere := strings.Cut(reference, ":")
	if !elsewhere {
		secret, key = ArgoCDSecret, reference
	}
	return secret, key, ok
}
