package settings

import "github.com/moorcd/moor/internal/auth"

// leaveToSignIn notes the keys that auth.Parse reads. They are not part of Settings, so that a fault in one never stops syncing.
func leaveToSignIn(readers ...*reader) {
	for _, r := range readers {
		for key := range r.data {
			if auth.Reads(r.name, key) {
				r.known = append(r.known, key)
			}
		}
	}
}
