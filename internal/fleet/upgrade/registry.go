package upgrade

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/signature/image"
)

const registryPatience = time.Minute

// errLater marks a failure that may pass by itself.
var errLater = errors.New("will try again")

// buildOf returns the build in an image that one of the agent's keys has signed. It logs in as the pod does, or else with a repository Secret.
func (a *Agent) buildOf(ctx context.Context, text string, pullSecrets []corev1.LocalObjectReference) (none image.Build, _ error) {
	ctx, cancel := context.WithTimeout(ctx, registryPatience)
	defer cancel()
	reference, err := name.NewDigest(text)
	if err != nil {
		return none, fmt.Errorf("the image of the Deployment: %w", err)
	}
	current := a.plane.Current()
	access := current.Repositories.Access("oci", "oci://"+reference.Context().Name(), "")
	through, err := access.Transport()
	if err != nil {
		return none, err
	}
	login := authn.AuthConfig{Username: access.Username, Password: access.Password, RegistryToken: access.BearerToken}
	for _, pullSecret := range pullSecrets {
		secret, err := a.plane.Stores.Secrets.Get(ctx, types.NamespacedName{Name: pullSecret.Name})
		if apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return none, fmt.Errorf("read Secret %s: %w; %w", pullSecret.Name, err, errLater)
		}
		if found, has := loginFor(secret.Data[corev1.DockerConfigJsonKey], reference.Context()); has {
			login = found
			break
		}
	}
	access.Username, access.Password = login.Username, login.Password
	checked := &wary{next: through, plain: access.PlainHTTP}
	build, err := image.Verify(ctx, reference.Name(), current.Settings.Upgrades.Keys, remote.WithTransport(checked), remote.WithAuth(authn.FromConfig(login)),
		remote.WithRetryBackoff(remote.Backoff{Steps: 1}))
	if err == nil {
		return build, nil
	}
	scrubbed := errors.New(access.Scrub(err.Error()))
	if answer := (*transport.Error)(nil); errors.As(err, &answer) && (answer.StatusCode >= 500 || answer.StatusCode == http.StatusTooManyRequests) ||
		checked.silent.Load() || ctx.Err() != nil {
		return none, fmt.Errorf("%w; %w", scrubbed, errLater)
	}
	return none, scrubbed
}

// loginFor returns the entry of a .dockerconfigjson that names most of a repository.
func loginFor(config []byte, repository name.Repository) (login authn.AuthConfig, found bool) {
	var file struct {
		Auths map[string]authn.AuthConfig `json:"auths"`
	}
	if json.Unmarshal(config, &file) != nil {
		return login, false
	}
	best := -1
	for address, entry := range file.Auths {
		host, folder, _ := strings.Cut(strings.Trim(strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "http://"), "/"), "/")
		if folder == "v1" || folder == "v2" {
			folder = ""
		}
		registry, err := name.NewRegistry(host)
		within := folder == "" || strings.HasPrefix(repository.RepositoryStr()+"/", folder+"/")
		if err == nil && host != "" && registry.RegistryStr() == repository.RegistryStr() && within && len(folder) > best {
			login, best = entry, len(folder)
		}
	}
	return login, best >= 0
}

// wary notes whether the last request went unanswered. It also keeps the library from falling back to HTTP, as it would for a private address.
type wary struct {
	next   http.RoundTripper
	plain  bool
	silent atomic.Bool
}

func (w *wary) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" && !w.plain {
		return nil, errors.New("HTTP is not used unless the repository's Secret sets insecureOCIForceHttp")
	}
	response, err := w.next.RoundTrip(request)
	w.silent.Store(err != nil)
	return response, err
}
