package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	releasecommon "helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/version"
)

// namespacesKey is a value of the chart, and a key of its ConfigMap.
const namespacesKey = "namespaces"

// Target is an installation, which need not exist.
type Target struct {
	Config    *rest.Config
	Namespace string
	// Release, if empty, is the one that the namespace has, or else DefaultRelease.
	Release string
}

// Request asks for an installation or an upgrade.
type Request struct {
	Target
	Values Values
	// Upgrade needs a release, and lays Values over its earlier ones unless Reset is set. Without it there must be none.
	Upgrade, Reset bool
	// Downgrade allows an older image or chart.
	Downgrade bool
	// TakeOver ends attach mode, and stops Argo CD's controllers.
	TakeOver bool
}

// CheckRelease says why a release cannot have a name, or nil.
func CheckRelease(name string) error {
	if chartutil.ValidateReleaseName(name) != nil {
		return fmt.Errorf("%q cannot be the name of a release, which has at most 53 lower-case letters, digits, dashes and dots", name)
	}
	return nil
}

// open returns an empty plan that knows the target's history.
func (t Target) open(ctx context.Context, verb string) (*Plan, owner, error) {
	c, err := connect(ctx, t.Config)
	if err != nil {
		return nil, owner{}, err
	}
	p, o := &Plan{cluster: c}, owner{namespace: t.Namespace}
	if p.earlier, o.name, err = c.history(ctx, t.Namespace, t.Release); err != nil {
		return nil, o, err
	}
	p.Heading = fmt.Sprintf("%s the release %s in namespace %s of %s", verb, o.name, o.namespace, manifest.RedactURL(t.Config.Host))
	return p, o, p.earlier.idle(time.Now())
}

// drafting is a plan of an installation or an upgrade that is being made.
type drafting struct {
	*Plan
	request Request
	owner   owner
	// deployed is nil in an installation.
	deployed *record
	values   Values
}

// Prepare plans an installation or an upgrade. An error means that nothing may be applied.
func Prepare(ctx context.Context, request Request) (*Plan, error) {
	p, o, err := request.open(ctx, map[bool]string{false: "Install", true: "Upgrade"}[request.Upgrade])
	if err != nil {
		return nil, err
	}
	p.again = func(ctx context.Context) (*Plan, error) { return Prepare(ctx, request) }
	d := &drafting{Plan: p, request: request, owner: o, deployed: p.earlier.deployed()}
	if err := d.draft(ctx); err != nil {
		return nil, p.hide(err)
	}
	return p, nil
}

func (d *drafting) draft(ctx context.Context) error {
	if err := d.settleValues(); err != nil {
		return err
	}
	if err := d.settleIdentity(ctx); err != nil {
		return err
	}
	if err := d.inheritNamespaces(ctx); err != nil {
		return err
	}
	out, err := d.renderWithImage(ctx)
	if err != nil {
		return err
	}
	if err := d.addNamespace(ctx); err != nil {
		return err
	}
	if err := d.addKinds(ctx); err != nil {
		return err
	}
	if err := d.meetArgoCD(ctx); err != nil {
		return err
	}
	if err := d.addObjects(ctx, d.owner, out.objects); err != nil {
		return err
	}
	gone := slices.DeleteFunc(d.earlier.standing().objects(), func(old *manifest.Object) bool {
		return slices.ContainsFunc(out.objects, func(o *manifest.Object) bool { return o.Key == old.Key })
	})
	if err := d.addDeletions(ctx, d.owner, gone); err != nil {
		return err
	}
	if d.workload = workloadIn(out.objects); d.deployed == nil || d.Changes() || len(d.earlier.standing()) > 1 || !d.values.equal(d.deployed.Config) {
		d.next = d.record(out)
	}
	return nil
}

func (d *drafting) settleValues() error {
	c, err := loadChart()
	if err != nil {
		return err
	}
	var earlier Values
	switch request := d.request; {
	case !request.Upgrade && d.deployed != nil:
		return fmt.Errorf("namespace %s has the release %s already; change it with moor upgrade", d.owner.namespace, d.owner.name)
	case request.Upgrade && d.deployed == nil:
		return fmt.Errorf("namespace %s has no release of Moor that moor install or helm has completed; name another with --namespace, or run moor install", d.owner.namespace)
	case request.Upgrade && !request.Downgrade && newerThan(d.deployed.Chart.Metadata, c.Metadata) != "":
		return fmt.Errorf("%s; use that version, or add --allow-downgrade", newerThan(d.deployed.Chart.Metadata, c.Metadata))
	case request.Upgrade && !request.Reset:
		earlier = d.deployed.Config
	}
	d.values = d.request.Values.over(earlier, c.Values)
	wasAttached := d.deployed != nil && Values(d.deployed.Config).attached()
	// The chart widens Moor's rights only for a value that says so, and not for one that is missing.
	if d.request.TakeOver && (wasAttached || d.values.attached()) {
		d.values.Set(false, "agent", "attach")
	}
	if list, given := d.request.Values[namespacesKey]; given && list == nil {
		d.values[namespacesKey] = []any{}
	}
	d.secrets = d.values.secrets()
	if wasAttached && !d.values.attached() && !d.request.TakeOver {
		return errors.New("these values would end attach mode; do that with moor upgrade --take-over, which checks first and stops Argo CD")
	}
	return nil
}

// inheritNamespaces makes a value of the namespaces that an uninstalled Moor was limited to, so that upgrades keep them.
func (d *drafting) inheritNamespaces(ctx context.Context) error {
	if d.request.Upgrade || d.values[namespacesKey] != nil {
		return nil
	}
	kept, err := d.cluster.get(ctx, configMapKind, d.owner.namespace, settings.InstallationConfigMap)
	if kept == nil {
		return err
	}
	names := strings.Fields(strings.ReplaceAll(textsIn(kept.Object, "data")[namespacesKey], ",", " "))
	if len(names) == 0 {
		return nil
	}
	var list []any
	for _, name := range names {
		list = append(list, name)
	}
	d.values[namespacesKey] = list
	d.Notes = append(d.Notes, "like the last Moor of this namespace, it deploys only to "+strings.Join(names, ", "))
	return nil
}

// newerThan says in what the chart of a release is newer than this build's, or "".
func newerThan(recorded, own *chart.Metadata) string {
	if order, _ := version.Compare(recorded.Version, own.Version); order > 0 {
		return fmt.Sprintf("the release has version %s of the chart, and this moor has %s", recorded.Version, own.Version)
	}
	if order, _ := version.Compare(recorded.AppVersion, own.AppVersion); order > 0 {
		return fmt.Sprintf("the release was made by moor %s, and this is %s", recorded.AppVersion, own.AppVersion)
	}
	return ""
}

// renderWithImage renders the chart. Unless the user names an image it keeps the one that runs, which an agent may have changed.
func (d *drafting) renderWithImage(ctx context.Context) (*rendered, error) {
	running, err := d.runningImage(ctx)
	if err != nil {
		return nil, err
	}
	recorded := d.earlier.standing().images()
	moved := running != "" && !slices.Contains(recorded, running)
	follows := moved && !d.request.Values.namesImage()
	if follows {
		d.values.follow(recorded[0], running)
		d.Notes = append(d.Notes, fmt.Sprintf("the image %s is kept, which was set after the last upgrade", running))
	}
	options := common.ReleaseOptions{
		Name: d.owner.name, Namespace: d.owner.namespace, Revision: d.earlier.nextRevision(), IsInstall: !d.request.Upgrade, IsUpgrade: d.request.Upgrade,
	}
	out, err := rendering{options, d.cluster.capabilities, d.cluster.lookup(ctx)}.render(ctx, d.values)
	if err != nil || running == "" {
		return out, err
	}
	next := imageOf(workloadIn(out.objects).Body())
	// To leave an attempt that has failed is no downgrade.
	failed := slices.Contains(recorded[1:], running) && next == recorded[0]
	switch why := goesBack(running, next, d.earlier.images()); {
	case follows && next != running && d.request.Values.get("image", "registry") == nil:
		return nil, fmt.Errorf("the image %s runs now, and image.registry would make that %s; name the image with --image", running, next)
	case why != "" && !failed && !d.request.Downgrade:
		return nil, fmt.Errorf("%s; leave the image out of the values, or add --allow-downgrade", why)
	case moved && next != running:
		d.Warnings = append(d.Warnings, fmt.Sprintf("this replaces the image %s, which was set after the last upgrade", running))
	}
	return out, nil
}

func (d *drafting) runningImage(ctx context.Context) (string, error) {
	if d.deployed == nil || workloadIn(d.deployed.objects) == nil {
		return "", nil
	}
	workload := workloadIn(d.deployed.objects)
	live, err := d.cluster.get(ctx, workload.GVK(), workload.Namespace, workload.Name)
	if live == nil {
		return "", err
	}
	return imageOf(live.Object), nil
}

// addNamespace creates the control namespace if it is missing. It is not the release's, so that nothing deletes it.
func (d *drafting) addNamespace(ctx context.Context) error {
	c := d.cluster
	live, err := c.get(ctx, namespaceKind, "", d.owner.namespace)
	switch {
	case live != nil && live.GetDeletionTimestamp() != nil:
		return fmt.Errorf("namespace %s is being deleted", d.owner.namespace)
	case live != nil || apierrors.IsForbidden(err):
		return nil
	case err != nil:
		return err
	}
	namespace := &unstructured.Unstructured{}
	namespace.SetGroupVersionKind(namespaceKind)
	namespace.SetName(d.owner.namespace)
	d.first = append(d.first, step{report.Step{Key: keyOf(namespace), Action: report.Create, Verified: true}, func(ctx context.Context) error {
		_, err := c.put(ctx, namespace, helmManager, false)
		return err
	}})
	_, err = c.put(ctx, namespace, helmManager, true)
	return err
}

func (d *drafting) addKinds(ctx context.Context) error {
	switch served := d.cluster.serves(applicationKind); {
	case d.values.attached() && !served:
		return errors.New("there is no Argo CD to attach to: the cluster has no CRD for Applications")
	case d.values.attached():
		d.Notes = append(d.Notes, "in attach mode no CRD is touched")
	case d.values.get("crds", "install") != false:
		if err := d.addDefinitions(ctx); err != nil {
			return errors.Join(err, errors.New("to go on and leave all CRDs as they are, add --set crds.install=false"))
		}
	case !served:
		d.Warnings = append(d.Warnings, "crds.install is false, and Moor does not start until the cluster has its CRDs")
	default:
		d.Notes = append(d.Notes, "crds.install is false, so no CRD is touched")
	}
	return nil
}

func (d *drafting) record(out *rendered) *record {
	info := &release.Info{FirstDeployed: time.Now(), Status: releasecommon.StatusPendingInstall, Description: "Installed by moor install", Notes: out.notes}
	if d.deployed != nil {
		info.FirstDeployed, info.Status, info.Description = d.deployed.Info.FirstDeployed, releasecommon.StatusPendingUpgrade, "Upgraded by moor upgrade"
	} else {
		// What the notes go on to say of CRDs holds only for Helm.
		d.Epilogue, _, _ = strings.Cut(out.notes, "\nHelm ")
	}
	return &record{Release: &release.Release{
		Name: d.owner.name, Namespace: d.owner.namespace, Version: d.earlier.nextRevision(), Info: info,
		Chart: out.chart, Config: d.values, Manifest: out.text, ApplyMethod: string(release.ApplyMethodServerSideApply),
	}}
}
