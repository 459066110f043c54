package projects

import (
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/service/api"
)

// Rights returns the function that says what an identity may do.
func Rights(*api.Env) func(auth.Identity) access.Rights {
	return func(auth.Identity) access.Rights {
		return func(access.Resource, string, string) bool { return false }
	}
}
