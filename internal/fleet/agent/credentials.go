package agent

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/settings"
)

// credentialName stands for a credential's project and repository, and for nothing that is secret.
func credentialName(c wire.Credential) string {
	return "repo-" + wire.Digest([]string{c.Project, string(c.Data["url"]), string(c.Data["type"])})[:20]
}

// credentialData returns what is stored of a credential.
func credentialData(c wire.Credential) map[string][]byte {
	data := map[string][]byte{}
	maps.Copy(data, c.Data)
	// It would present the cluster's own identity to an address of the hub's choice.
	delete(data, "useAzureWorkloadIdentity")
	data["project"] = []byte(localName(c.Project))
	return data
}

func setCredential(secret *corev1.Secret, c wire.Credential) error {
	if err := claim("Secret", &secret.ObjectMeta, credentialName(c)); err != nil {
		return err
	}
	metav1.SetMetaDataLabel(&secret.ObjectMeta, settings.SecretTypeLabel, settings.RepositorySecret)
	secret.Data = credentialData(c)
	return nil
}

// mayKeep reports whether the allow-list lets a Secret of the hub with some data be here.
func (w *world) mayKeep(data map[string][]byte) bool {
	repository, hasLogin := settings.Secret{Data: data}.Repository()
	project := w.projects[string(data["project"])]
	// A Secret adds its repository to its project, so it must add nothing.
	if !w.allowed().Credentials || w.allowed().MayFetch(repository.URL) != nil || project == nil || !made(project) {
		return false
	}
	if w.allowed().LimitsRepositories() && limitsOf(w.narrowed(noted[wire.Project](project, assignedNote).Spec)).Source(repository.URL) != nil {
		return false
	}
	// One with no login would send this cluster's own through the hub's proxy, or hide it.
	return hasLogin || len(w.config.Repositories.SecretsFor(cmp.Or(string(data["type"]), "git"), repository.URL, "")) == 0
}

// stillShared reports whether a Secret of the hub is to stay. One that the assignment lacks stays for an app that it does not speak for.
func (w *world) stillShared(secret *corev1.Secret) bool {
	a := &w.assignment
	if a.Withheld {
		return false
	}
	if slices.ContainsFunc(a.Credentials, func(c wire.Credential) bool { return credentialName(c) == moor.GivenName(secret) }) {
		return true
	}
	for _, app := range w.apps {
		_, assigned := FromHub(app)
		if given := a.of(app); !assigned || app.Spec.Project != string(secret.Data["project"]) ||
			given != nil && !given.Frozen && fingerprint(localSpec(given)) == fingerprint(app.Spec) {
			continue
		}
		if slices.ContainsFunc(app.Spec.AllSources(), func(s argo.ApplicationSource) bool {
			return settings.SameRepository(s.RepoURL, string(secret.Data["url"]))
		}) {
			return true
		}
	}
	return false
}
