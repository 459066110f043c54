package agent

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/manifest"
)

// parallelApps is how many are written at once.
const parallelApps = 8

// job is all that the hub asks about one name, and what becomes of it.
type job struct {
	name      string
	given     *wire.App
	tombstone *wire.Tombstone
	commands  []wire.Command
	// blocked is why the app is not taken in. remark is any other refusal.
	blocked, remark error
	receipts        []receipt
}

// takeIn acts on orders. current says that the session's assignment is the hub's present one, and sent is when the report was.
func (s *session) takeIn(ctx context.Context, orders *wire.Orders, current bool, sent time.Time) error {
	if !current && len(orders.Tombstones) == 0 {
		return nil
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	p, err := s.begin(ctx, s.assignment)
	if err != nil {
		return err
	}
	jobs := p.jobs(orders, current)
	var prepared map[string]error
	if current {
		prepared = p.prepare(ctx, jobs)
	}
	var group errgroup.Group
	group.SetLimit(parallelApps)
	for _, j := range jobs {
		j.receipts = s.findings.receipts[j.name]
		group.Go(func() error { p.do(ctx, j, sent); return nil })
	}
	_ = group.Wait()
	s.findings = s.findings.after(p.world, jobs, current)
	if current {
		p.world = s.look(s.assignment)
		p.sweep(ctx, prepared)
	}
	return p.failure
}

func (w *world) jobs(orders *wire.Orders, current bool) map[string]*job {
	jobs := map[string]*job{}
	of := func(name string) *job {
		if jobs[name] == nil {
			jobs[name] = &job{name: name}
		}
		return jobs[name]
	}
	for i, tombstone := range orders.Tombstones {
		// Of two for one name, only one can be for the app that is here.
		if j := of(tombstone.App); j.tombstone == nil || w.apps[j.name] != nil && buries(tombstone, w.apps[j.name]) {
			j.tombstone = &orders.Tombstones[i]
		}
	}
	if !current {
		return jobs
	}
	for _, command := range orders.Commands {
		of(command.App).commands = append(of(command.App).commands, command)
	}
	for name, given := range w.assignment.apps {
		j, app := of(name), w.apps[name]
		switch j.given = given; {
		case j.tombstone != nil && (j.tombstone.UID == given.UID || app != nil && buries(*j.tombstone, app)):
			// It must not be made again, nor may a later app of its name save it.
			j.given = nil
			if app != nil && w.assignment.of(app) != nil {
				j.given = &wire.App{Name: name, UID: given.UID, Frozen: true, Pause: given.Pause}
			}
		case given.Frozen:
			j.blocked = w.unpaused(given.Pause)
		default:
			j.blocked = w.admit(given)
		}
	}
	return jobs
}

// after returns the findings once some jobs are done.
func (f findings) after(w *world, jobs map[string]*job, current bool) findings {
	next := findings{refusals: map[string]string{}, receipts: map[string][]receipt{}, buried: map[string]wire.Tombstone{}}
	if !current {
		maps.Copy(next.refusals, f.refusals)
	}
	for name, receipts := range f.receipts {
		if w.apps[name] != nil {
			next.receipts[name] = receipts
		}
	}
	for name, j := range jobs {
		if err := cmp.Or(j.blocked, j.remark); err != nil {
			next.refusals[name] = control.Shorten(err.Error(), 1024)
		}
		if len(j.receipts) > 0 {
			next.receipts[name] = j.receipts
		}
		if j.tombstone != nil {
			next.buried[name] = *j.tombstone
		}
	}
	return next
}

// prepare stores the policies, then the projects and then the credentials that apps need, and blocks the jobs for which it fails.
// It returns the local names of the projects, each with its error.
func (p *pass) prepare(ctx context.Context, jobs map[string]*job) map[string]error {
	prepared := map[string]error{}
	for _, j := range jobs {
		if j.given != nil && !j.given.Frozen && j.blocked == nil {
			prepared[localSpec(j.given).Project] = nil
		}
	}
	for _, given := range p.assignment.Projects {
		name := localName(given.Name)
		if _, needed := prepared[name]; p.projects[name] != nil && (needed || made(p.projects[name]) && p.inUse(name)) {
			// No policy may come to bind a project that is not the hub's.
			prepared[name] = claim("AppProject", p.projects[name].ObjectMeta.DeepCopy(), given.Name)
		} else if p.projects[name] == nil && p.inUse(name) {
			prepared[name] = nil
		}
	}
	p.preparePolicies(ctx, prepared)
	for name, err := range prepared {
		if err == nil {
			prepared[name] = p.keepProject(ctx, name, func(project *argo.AppProject) error { return p.setProject(project, *p.assignment.project(name)) })
		}
	}
	for _, project := range p.plane.StoredProjects() {
		p.projects[project.Name] = project
	}
	for _, c := range p.assignment.Credentials {
		project, name := localName(c.Project), localName(credentialName(c))
		if err, needed := prepared[project]; !needed || err != nil || !p.mayKeep(p.credentialData(c)) {
			continue
		}
		seen := p.plane.WholeSecret(name)
		if seen != nil && !made(seen) {
			// The view has no marks of a Secret that has lost its label.
			seen = nil
		}
		_, prepared[project] = keep(ctx, p, p.plane.Stores.Secrets, "Secret", seen, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}},
			func(secret *corev1.Secret) error { return p.setCredential(secret, c) })
	}
	for _, j := range jobs {
		if j.given != nil && !j.given.Frozen && j.blocked == nil {
			j.blocked = prepared[localSpec(j.given).Project]
		}
	}
	return prepared
}

func (p *pass) preparePolicies(ctx context.Context, prepared map[string]error) {
	stored := map[string]*moor.Policy{}
	for _, policy := range p.plane.StoredPolicies() {
		stored[policy.Name] = policy
	}
	for i := 0; !p.attached && i < len(p.assignment.Policies); i++ {
		given := &p.assignment.Policies[i]
		var bound []string
		for _, project := range given.Projects {
			if err, needed := prepared[localName(project)]; needed && err == nil {
				bound = append(bound, localName(project))
			}
		}
		if len(bound) == 0 {
			continue
		}
		name := localName(given.Name)
		err := refuse("the agent's cluster has no CRD for the policy %s; install it there with: %s", given.Name, control.InstallCRDs)
		if !p.plane.PoliciesAbsent() {
			_, err = keep(ctx, p, p.plane.Stores.Policies, "Policy", stored[name], &moor.Policy{ObjectMeta: metav1.ObjectMeta{Name: name}},
				func(policy *moor.Policy) error { return setPolicy(policy, given, bound) })
		}
		for _, project := range bound {
			prepared[project] = err
		}
	}
}

// sweep removes what the hub has made and no app needs any more. Its failures are in the pass.
func (p *pass) sweep(ctx context.Context, prepared map[string]error) {
	stores := p.plane.Stores
	for _, secret := range p.hubSecrets() {
		project := string(secret.Data["project"])
		if _, needed := prepared[project]; !p.stillShared(secret) || !needed && !p.inUse(project) {
			_ = remove(ctx, p, stores.Secrets, "Secret", secret)
		}
	}
	for _, project := range p.hubProjects() {
		if _, needed := prepared[project.Name]; !needed && !p.inUse(project.Name) && remove(ctx, p, stores.Projects, "AppProject", project) == nil {
			delete(p.projects, project.Name)
		}
	}
	for _, policy := range p.plane.StoredPolicies() {
		if !made(policy) {
			continue
		}
		if bound := p.stillBound(policy, prepared); len(bound) == 0 {
			_ = remove(ctx, p, stores.Policies, "Policy", policy)
		} else {
			_, _ = keep(ctx, p, stores.Policies, "Policy", policy, nil, func(policy *moor.Policy) error {
				policy.Spec.Projects = bound
				return claim("Policy", &policy.ObjectMeta, moor.GivenName(policy))
			})
		}
	}
}

var errAnother = refuse("the app of this name in the agent's cluster is another one")

// do carries out one job: the app, its state, its deletion, its commands.
func (p *pass) do(ctx context.Context, j *job, sent time.Time) {
	app := p.apps[j.name]
	if j.given != nil {
		app = p.assign(ctx, j, app)
	}
	if j.tombstone != nil && app != nil && buries(*j.tombstone, app) {
		j.remark = cmp.Or(p.bury(ctx, app, *j.tombstone), j.remark)
	}
	for _, c := range j.commands {
		if slices.ContainsFunc(j.receipts, func(r receipt) bool { return r.ID == c.ID }) {
			continue
		}
		err := p.command(ctx, j, c, sent.Add(c.Within))
		if err == nil {
			j.receipts = withReceipt(j.receipts, receipt{wire.Outcome{ID: c.ID}, c.Refresh != ""}, j.commands)
		} else if errors.As(err, &refusal{}) {
			j.receipts = withReceipt(j.receipts, receipt{Outcome: wire.Outcome{ID: c.ID, Refusal: err.Error()}}, j.commands)
		}
	}
}

// assign takes in an app as far as it may be, and returns it as it is stored, or nil. A pause counts also for one that is frozen or refused.
func (p *pass) assign(ctx context.Context, j *job, app *argo.Application) *argo.Application {
	given, whole := j.given, !j.given.Frozen && j.blocked == nil
	if !whole && (app == nil || p.assignment.of(app) == nil) {
		return app
	}
	blank := &argo.Application{ObjectMeta: metav1.ObjectMeta{Namespace: p.namespace, Name: j.name}}
	t, state := noted[taken](cmp.Or(app, blank), takenNote), p.plane.State(cmp.Or(app, blank))
	if pause := p.newPause(t, state, given.Pause); pause != nil {
		if err := p.changeState(ctx, cmp.Or(app, blank), func(state *moor.ApplicationStateSpec) { state.Pause = pause }); err != nil {
			j.blocked = err
			return app
		}
		state.Pause = pause
	}
	var approval *moor.Approval
	stored, err := keep(ctx, p, p.plane.Stores.Apps, "Application", app, blank, func(app *argo.Application) error {
		if whole {
			if err := p.setApp(app, given); err != nil {
				return err
			}
			approval, j.remark = p.noteApprovals(app, given.Approval, given.Annotations[manifest.DeletionApproved])
		} else if p.assignment.of(app) == nil {
			return errAnother
		}
		notePause(app, state, given)
		return nil
	})
	if err != nil {
		j.blocked = cmp.Or(j.blocked, err)
		return app
	}
	if whole && fingerprint(stored.Spec) != fingerprint(localSpec(given)) {
		j.blocked = refuse("the agent's cluster has not stored the app's spec as it was sent; its CRD may be older than the hub's, or a webhook may have changed it")
	}
	if given.Frozen {
		return stored
	}
	err = p.changeState(ctx, stored, func(state *moor.ApplicationStateSpec) {
		j.remark, state.Approval = cmp.Or(j.remark, p.release(t, state, given)), cmp.Or(approval, state.Approval)
	})
	j.remark = cmp.Or(err, j.remark)
	return stored
}

// changeState costs nothing if change leaves the view's state as it is. It returns when the view shows the write.
func (p *pass) changeState(ctx context.Context, app *argo.Application, change func(*moor.ApplicationStateSpec)) error {
	done := func(context.Context) (bool, error) {
		seen := p.plane.State(app)
		draft := seen
		change(&draft)
		return wire.Digest(draft) == wire.Digest(seen), nil
	}
	if same, _ := done(ctx); same {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, writeTime)
	defer cancel()
	err := p.fence()
	if err == nil {
		err = p.plane.ChangeState(ctx, app, change)
	}
	if err == nil {
		// The write stands, though the controller may have used up an approval by now.
		_ = wait.PollUntilContextTimeout(ctx, 2*time.Millisecond, time.Second, true, done)
	}
	return p.failed("the state of app "+app.Name, err)
}

// bury deletes an app as a tombstone says, and passes on the approvals that its deletion may wait for.
func (p *pass) bury(ctx context.Context, app *argo.Application, t wire.Tombstone) error {
	var approval *moor.Approval
	var remark error
	app, err := keep(ctx, p, p.plane.Stores.Apps, "Application", app, nil, func(app *argo.Application) error {
		err := p.condemn(app, t)
		if err == nil {
			approval, remark = p.noteApprovals(app, t.Approval, t.DeletionApproved)
		}
		return err
	})
	if err == nil && approval != nil {
		err = p.changeState(ctx, app, func(state *moor.ApplicationStateSpec) { state.Approval = approval })
	}
	if err == nil && app.DeletionTimestamp == nil {
		err = remove(ctx, p, p.plane.Stores.Apps, "Application", app)
	}
	if pause := noted[taken](cmp.Or(app, &argo.Application{}), takenNote).Pause; err == nil && len(t.Finalizers) == 0 {
		// A pause outlives its app, and the next of the name would take the hub's for one that was made here.
		err = p.changeState(ctx, app, func(state *moor.ApplicationStateSpec) {
			if wire.Digest(state.Pause) == pause {
				state.Pause = nil
			}
		})
	}
	return cmp.Or(err, remark)
}

// command reads the app afresh, since only its receipts say whether the command has been carried out.
func (p *pass) command(ctx context.Context, j *job, c wire.Command, expires time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, writeTime)
	defer cancel()
	// A failure of the take-in is no reason to refuse: the command waits for the next.
	if j.blocked != nil && !errors.As(j.blocked, &refusal{}) && c.Operation != nil {
		return j.blocked
	}
	err := p.fence()
	if err == nil {
		_, err = p.plane.Stores.Apps.Change(ctx, types.NamespacedName{Name: j.name}, func(app *argo.Application) error {
			if !carriedOut(app, c.ID) && time.Now().After(expires) {
				return errExpired
			}
			return p.obey(app, c, expires, j.blocked, j.commands)
		})
	}
	if apierrors.IsNotFound(err) {
		return refusing(cmp.Or(j.blocked, errors.New("the agent's cluster has no such app")))
	} else if apierrors.IsInvalid(err) {
		return refusal{err}
	}
	return p.failed("a command for app "+j.name, err)
}
