package service

import (
	"cmp"
	"context"
	"sync"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authentication "k8s.io/client-go/kubernetes/typed/authentication/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/rpc"
)

// Conn serves the API in this process, to the user of the kubeconfig. The session must have been opened with Options.API.
func (s *Session) Conn(ctx context.Context) rpc.Conn {
	return s.api.Local(sync.OnceValue(func() string { return cmp.Or(WhoAmI(ctx, s.Plane), "unknown") }))
}

// Vacant reports whether the control namespace has no app, nor the default project that a controller would have stored.
func (s *Session) Vacant() bool {
	project, err := s.Plane.ProjectFor(argo.DefaultAppProjectName, s.Plane.Namespace)
	return err == nil && project.UID == "" && len(s.Plane.Apps.List()) == 0
}

// WhoAmI returns the user of the kubeconfig, or "" if the cluster will not say.
func WhoAmI(ctx context.Context, plane *control.Plane) string {
	client, err := authentication.NewForConfig(plane.Config)
	if err != nil {
		return ""
	}
	review, err := client.SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		return ""
	}
	return review.Status.UserInfo.Username
}
