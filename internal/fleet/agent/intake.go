package agent

import (
	"cmp"
	"context"
	"maps"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/words"
)

// parallelApps is how many are written at once.
const parallelApps = 8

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
			next.refusals[name] = words.Shorten(err.Error(), 1024)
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
