package agent

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/source/helm"
)

// credentialName stands for a credential's project and repository, and for nothing that is secret.
func credentialName(c wire.Credential) string {
	return "repo-" + wire.Digest([]string{c.Project, string(c.Data["url"]), string(c.Data["type"])})[:20]
}

// credentialData returns what is stored of a credential.
func (w *world) credentialData(c wire.Credential) map[string][]byte {
	data := map[string][]byte{}
	maps.Copy(data, c.Data)
	// It would present the cluster's own identity to an address of the hub's choice.
	delete(data, "useAzureWorkloadIdentity")
	data["project"] = []byte(localName(c.Project))
	for i := 0; w.attached && i < len(w.assignment.Apps); i++ {
		spec := w.assignment.Apps[i].Spec
		// Argo CD looks for the login of a chart in a registry under the source's URL, and Moor under the chart's.
		if source := sourceFor(spec, string(c.Data["url"])); source != nil && !settings.SameRepository(source.RepoURL, string(c.Data["url"])) {
			data["url"], data["enableOCI"] = []byte(source.RepoURL), []byte("true")
		}
	}
	return data
}

// sourceFor returns the source of a spec that a credential with some URL is for, or nil.
func sourceFor(spec argo.ApplicationSpec, url string) *argo.ApplicationSource {
	sources := spec.AllSources()
	for i, target := range pipeline.Targets(&argo.Application{Spec: spec})[1:] {
		if settings.SameRepository(target.Address, url) || settings.SameRepository(sources[i].RepoURL, url) {
			return &sources[i]
		}
	}
	return nil
}

func (w *world) setCredential(secret *corev1.Secret, c wire.Credential) error {
	if err := claim("Secret", &secret.ObjectMeta, credentialName(c)); err != nil {
		return err
	}
	metav1.SetMetaDataLabel(&secret.ObjectMeta, settings.SecretTypeLabel, settings.RepositorySecret)
	secret.Data = w.credentialData(c)
	return nil
}

// mayKeep reports whether the allow-list lets a Secret of the hub with some data be here.
func (w *world) mayKeep(data map[string][]byte) bool {
	repository, hasLogin := settings.Secret{Data: data}.Repository()
	project := w.projects[string(data["project"])]
	if !w.allowed().Credentials || project == nil || !made(project) {
		return false
	}
	// A Secret adds its repository to its project, so it must add nothing. That of a chart in a registry is below the source's.
	urls, limits := []string{repository.URL}, limitsOf(w.narrowed(noted[wire.Project](project, assignedNote).Spec))
	if end := strings.LastIndex(repository.URL, "/"); end > 0 && string(data["type"]) == "helm" && helm.IsRegistry(repository.URL) {
		urls = append(urls, repository.URL[:end])
	}
	if w.allowed().LimitsRepositories() && !slices.ContainsFunc(urls, func(url string) bool { return w.allowed().MayFetch(url) == nil && limits.Source(url) == nil }) {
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
		if sourceFor(app.Spec, string(secret.Data["url"])) != nil {
			return true
		}
	}
	return false
}
