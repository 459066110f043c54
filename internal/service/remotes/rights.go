package remotes

import (
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

// Object returns the name by which rules know a repository or a cluster.
func Object(project, address string) string {
	if project == "" {
		return address
	}
	return project + "/" + address
}

// Require is Caller.Require for an address that may hold a login.
func Require(c *api.Caller, resource access.Resource, action, project, address string) error {
	if c.May(resource, action, Object(project, address)) {
		return nil
	}
	return rpc.Errorf(rpc.PermissionDenied, "permission denied: %s, %s, %s, sub: %s", resource, action, Object(project, manifest.RedactURL(address)), c.Subject)
}

// MayAll reports whether a rule gives an action on every object, whatever its project and address.
func MayAll(may access.Rights, resource access.Resource, action string) bool {
	return may(resource, action, "*") || may(resource, action, "*/*")
}

// CheckProject refuses what is not a project's name, such as one with a slash, which would pass for another's object.
func CheckProject(name string) error {
	if name != "" && len(validation.IsDNS1123Subdomain(name)) > 0 {
		return rpc.Errorf(rpc.InvalidArgument, "%q cannot be the name of a project", name)
	}
	return nil
}
