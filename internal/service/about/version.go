// Package about answers what the server is.
package about

import (
	"context"
	"runtime"
	"strings"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/version"
)

// Handlers returns the handlers of the version service.
func Handlers() []api.Handler { return []api.Handler{api.Unary(rpc.GetVersion, getVersion)} }

func getVersion(_ context.Context, c *api.Caller, _ *rpc.Empty) (*rpc.VersionMessage, error) {
	own := version.Moor()
	v := &rpc.VersionMessage{Version: version.ArgoCD + "+moor." + strings.ReplaceAll(own, "+", "."), MoorVersion: own}
	if c.Subject == "" && !c.Local {
		return v, nil
	}
	v.BuildDate, v.GitCommit = version.Setting("vcs.time"), version.Setting("vcs.revision")
	v.GitTreeState = map[string]string{"true": "dirty", "false": "clean"}[version.Setting("vcs.modified")]
	v.GoVersion, v.Compiler, v.Platform = runtime.Version(), runtime.Compiler, runtime.GOOS+"/"+runtime.GOARCH
	v.KustomizeVersion, v.HelmVersion = version.Of("sigs.k8s.io/kustomize/api"), version.Of("helm.sh/helm/v4")
	v.KubectlVersion, v.JsonnetVersion = version.Of("k8s.io/client-go"), version.Of("github.com/google/go-jsonnet")
	return v, nil
}
