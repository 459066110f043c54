// Package settings turns ConfigMaps and Secrets into typed values. It reads
// nothing itself: the caller watches them and parses again when they change.
package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rollout"
	"github.com/moorcd/moor/internal/signature"
)

// The ConfigMaps in the control namespace that hold settings.
const (
	ArgoCDConfigMap = "argocd-cm"
	ParamsConfigMap = "argocd-cmd-params-cm"
	MoorConfigMap   = "moor-cm"
	// NotificationsConfigMap is not part of Settings: a fault in it stops only notifications.
	NotificationsConfigMap = "argocd-notifications-cm"
)

// The Secrets in the control namespace that have fixed names.
const (
	ArgoCDSecret        = "argocd-secret"
	ServerTLSSecret     = "argocd-server-tls"
	NotificationsSecret = "argocd-notifications-secret"
	// CredentialsSecret is Moor's record of when the others were changed.
	CredentialsSecret = "moor-credentials"
)

// Settings are the values of all three ConfigMaps. Nobody changes them after Parse.
type Settings struct {
	// Reconciliation is the time between two polls of an app's sources. Zero turns polling off.
	Reconciliation time.Duration
	// ReconciliationJitter is the most that is added to Reconciliation at random.
	ReconciliationJitter time.Duration
	Tracking             manifest.Tracking
	Limits               Limits
	MassDeletion         MassDeletion
	Serving              Serving
	Upgrades             Upgrades
	Agent                Agent
	// ExpiryWarning is how long before a certificate's end Moor warns of it. Zero turns that off.
	ExpiryWarning time.Duration
	// KustomizeBuildOptions are flags, as for kustomize build.
	KustomizeBuildOptions string
	// ValuesFileSchemes are the URL schemes that Helm value files may have.
	ValuesFileSchemes []string
	// AllowedSigners name the SSH keys that projects may accept signatures from.
	AllowedSigners signature.AllowedSigners
	// ApplicationNamespaces may hold Applications, beside the control namespace.
	ApplicationNamespaces Namespaces
	ApplicationSets       ApplicationSets
	// OnlyNamespaces, if there are any, are all that Moor has rights in beside the control namespace. They are sorted.
	OnlyNamespaces []string
	// SensitiveAnnotations are those of a Secret that are masked like its data.
	SensitiveAnnotations []string
	// Impersonation makes syncs use the service accounts that projects name. Unless
	// ImpersonationOptional is set too, an app for which none is named cannot sync.
	Impersonation, ImpersonationOptional bool
	// InClusterEnabled lets apps deploy to the cluster that Moor runs against.
	InClusterEnabled bool
	// RevisionNeedsOverride makes a sync to another revision than the app's take the right to override.
	RevisionNeedsOverride bool
	// ReplaceRefused keeps a sync that is asked for through the API from having the option Replace=true.
	ReplaceRefused bool
	// RespectRBAC says that kinds which Moor may not list are to be passed over.
	RespectRBAC bool
	Customizations
	// Unread lists, for each of Argo CD's ConfigMaps, the keys that are set and that Moor does not read.
	Unread map[string][]string

	exclusions, inclusions []filter
	globalProjects         []globalProject
}

// Limits keep one app or request from starving the others. All are positive.
type Limits struct {
	// FileBytes bounds one file of a source.
	FileBytes int64
	// OutputBytes and Objects bound what one app renders.
	OutputBytes int64
	Objects     int
	// StoreBytes bounds the local copy of one repository.
	StoreBytes int64
	// ArtifactBytes bounds an unpacked chart or OCI artifact.
	ArtifactBytes int64
	// RenderTime and RenderMemory bound one render.
	RenderTime   time.Duration
	RenderMemory int64
	// WebhookBytes bounds the body of a webhook.
	WebhookBytes int64
	// RequestBytes bounds the body of an API call.
	RequestBytes int64
}

// MassDeletion says when an automatic sync waits for approval: when it would
// delete more than Objects objects and more than Percent of the app.
type MassDeletion struct {
	Objects int
	Percent int
}

// Defaults returns the settings that hold without any ConfigMap.
func Defaults() *Settings {
	return &Settings{
		Reconciliation:       120 * time.Second,
		ReconciliationJitter: 60 * time.Second,
		Tracking:             manifest.Tracking{Method: manifest.TrackByAnnotation, LabelKey: manifest.DefaultInstanceLabel},
		Limits: Limits{
			FileBytes: 32 << 20, OutputBytes: 128 << 20, Objects: 10_000, StoreBytes: 10 << 30, ArtifactBytes: 512 << 20,
			RenderTime: 90 * time.Second, RenderMemory: 1 << 30, WebhookBytes: 50 << 20, RequestBytes: 16 << 20,
		},
		MassDeletion:      MassDeletion{Objects: 10, Percent: 50},
		Upgrades:          Upgrades{Plan: rollout.Plan{Pause: time.Hour, AtOnce: 10}},
		ExpiryWarning:     28 * 24 * time.Hour,
		ValuesFileSchemes: []string{"https", "http"},
		ApplicationSets:   defaultApplicationSets(),
		InClusterEnabled:  true,
		Serving:           defaultServing(),
		Agent:             defaultAgent(),
		exclusions:        defaultExclusions(),
	}
}

// Parse reads the data of argocd-cm, argocd-cmd-params-cm and moor-cm, any of which may
// be nil. The error names the ConfigMap and key of every bad value. An unknown key is
// an error in moor-cm only, since the others are also read by other programs.
func Parse(argocdCM, paramsCM, moorCM map[string]string) (*Settings, error) {
	s := Defaults()
	argocd, params, moor := newReader(ArgoCDConfigMap, argocdCM), newReader(ParamsConfigMap, paramsCM), newReader(MoorConfigMap, moorCM)
	s.readArgoCD(argocd)
	s.readParams(params)
	s.Serving.read(argocd, params)
	s.readMoor(moor)
	leaveToSignIn(argocd, params)
	leaveToBanner(argocd)
	if err := errors.Join(slices.Concat(argocd.errs, params.errs, moor.errs)...); err != nil {
		return nil, err
	}
	s.Unread = map[string][]string{ArgoCDConfigMap: argocd.unread(), ParamsConfigMap: params.unread()}
	return s, nil
}

func (s *Settings) readArgoCD(r *reader) {
	read(r, "timeout.reconciliation", &s.Reconciliation, duration)
	// Whoever asks for a poll every 10 s does not expect to wait for 70.
	s.ReconciliationJitter = min(s.ReconciliationJitter, s.Reconciliation/2)
	read(r, "timeout.reconciliation.jitter", &s.ReconciliationJitter, duration)
	read(r, "application.resourceTrackingMethod", &s.Tracking.Method, trackingMethod)
	read(r, "application.instanceLabelKey", &s.Tracking.LabelKey, labelKey)
	read(r, "installationID", &s.Tracking.InstallationID, text)
	read(r, "kustomize.buildOptions", &s.KustomizeBuildOptions, text)
	if _, replaced := r.data["helm.valuesFileSchemes"]; replaced {
		s.ValuesFileSchemes = nil
	}
	read(r, "helm.valuesFileSchemes", &s.ValuesFileSchemes, list)
	read(r, "webhook.maxPayloadSizeMB", &s.Limits.WebhookBytes, mebibytes)
	if _, replaced := r.data["resource.exclusions"]; replaced {
		s.exclusions = nil
	}
	read(r, "resource.exclusions", &s.exclusions, filters)
	read(r, "resource.inclusions", &s.inclusions, filters)
	enforced := true
	read(r, "resource.sensitive.mask.annotations", &s.SensitiveAnnotations, list)
	read(r, "application.sync.impersonation.enabled", &s.Impersonation, boolean)
	read(r, "application.sync.impersonation.enforced", &enforced, boolean)
	s.ImpersonationOptional = !enforced
	read(r, "application.sync.requireOverridePrivilegeForRevisionSync", &s.RevisionNeedsOverride, boolean)
	read(r, "cluster.inClusterEnabled", &s.InClusterEnabled, boolean)
	read(r, "resource.respectRBAC", &s.RespectRBAC, respectRBAC)
	read(r, "globalProjects", &s.globalProjects, globalProjects)
	s.Customizations = readCustomizations(r)
}

func (s *Settings) readParams(r *reader) {
	read(r, "application.namespaces", &s.ApplicationNamespaces, namespaceList)
	replace := true
	read(r, "server.sync.replace.allowed", &replace, boolean)
	s.ReplaceRefused = !replace
	s.ApplicationSets.read(r)
}

func (s *Settings) readMoor(r *reader) {
	read(r, "limits.fileSize", &s.Limits.FileBytes, size)
	read(r, "limits.outputSize", &s.Limits.OutputBytes, size)
	read(r, "limits.objects", &s.Limits.Objects, between(1, maxCount))
	read(r, "limits.storeSize", &s.Limits.StoreBytes, size)
	read(r, "limits.artifactSize", &s.Limits.ArtifactBytes, size)
	read(r, "limits.renderTime", &s.Limits.RenderTime, positiveDuration)
	read(r, "limits.renderMemory", &s.Limits.RenderMemory, size)
	read(r, "limits.requestSize", &s.Limits.RequestBytes, size)
	read(r, "certificates.warnBefore", &s.ExpiryWarning, duration)
	read(r, "git.allowedSigners", &s.AllowedSigners, signature.ParseAllowedSigners)
	s.Upgrades.read(r)
	read(r, "massDeletion.objects", &s.MassDeletion.Objects, between(0, maxCount))
	read(r, "massDeletion.percent", &s.MassDeletion.Percent, percent)
	s.Agent.read(r)
	for _, key := range r.unread() {
		r.fail(key, fmt.Errorf("unknown key; the keys are %s", strings.Join(r.known, ", ")))
	}
}

func respectRBAC(value string) (bool, error) {
	if value != "normal" && value != "strict" {
		return false, fmt.Errorf("%q is not normal or strict", value)
	}
	return true, nil
}

func trackingMethod(value string) (manifest.TrackingMethod, error) {
	switch method := manifest.TrackingMethod(value); method {
	case manifest.TrackByAnnotation, manifest.TrackByLabel, manifest.TrackByBoth:
		return method, nil
	}
	return "", fmt.Errorf("%q is not annotation, label or annotation+label", value)
}

func labelKey(value string) (string, error) {
	if len(validation.IsQualifiedName(value)) > 0 {
		return "", fmt.Errorf("%q is not a valid label key", value)
	}
	return value, nil
}
