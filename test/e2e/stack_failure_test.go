package e2e

import (
	"fmt"
	"regexp"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
)

func TestStackUpdateOutlastsMoorAndANewerCommit(t *testing.T) {
	in := beginAlone(t, "{}").withStack()
	program := func(content string) files {
		return in.pulumiYAML(resources(fileResource("a", "name: a, content: "+content)))
	}
	in.tamper("a.hold", "")
	first := in.commit(program("one"))
	in.add(in.manifest())
	in.eventually("the update is under way", func() bool { return in.file("a.held") != noFile })
	run := in.reaches(moor.StackUpdating).Run

	in.restart()
	in.pushProgram(program("two"))
	adopted := in.stack().Status.Run
	in.check(adopted != nil && adopted.Job == run.Job && adopted.Revision == first, "the run was %+v, and is %+v", run, adopted)
	in.restart(func() {
		in.tamper("a.hold", noFile)
		in.gets("Job/"+run.Job, "{.status.succeeded}", "1")
		in.cloudHas("a", "one")
	})
	in.reaches(moor.StackReady)
	in.cloudHas("a", "two")
	in.check(in.jobsRun() == "preview apply preview apply", "the Jobs were %q", in.jobsRun())
}

func TestStackReportsAFailedUpdateWithoutItsSecrets(t *testing.T) {
	in := begin(t).withStack()
	const computed = "made-by-the-program-4c1d"
	*in.hidden = append(*in.hidden, computed)
	in.tamper("b.fail", "")
	in.commit(in.pulumiYAML(passwordSetting, "variables: {own: {'fn::secret': "+computed+"}}", resources(
		fileResource("a", "name: a, password: '${password}'"),
		"b: {type: 'files:File', properties: {name: b, content: '${own}'}, options: {dependsOn: ['${a}']}}")))
	in.add(in.manifest(withPassword))
	status := in.reaches(moor.StackNeedsApproval, "is not repeated unasked", "files:index:File b", `the disk refuses "(hidden)"`)
	in.stands(status, stackOutOfSync, stackDegraded)
	in.cloudHas("a", planMarker, "b", noFile)
	in.cli(exitChanged, "plan", "-o json", "(hidden)")
	in.cli(exitChanged, "wait", "")
	in.exist("Job/" + status.LastUpdate.Job)
	in.tamper("b.fail", noFile)
	in.stands(in.applied(in.approvePlan()), stackSynced, stackHealthy)
	in.cloudHas("b", computed)

	// A new value in the Secret is a change, and one that a plan shows only as such.
	const rotated = "rotated-77e0b1aa"
	*in.hidden = append(*in.hidden, rotated)
	in.edit("Secret/pulumi", "stringData: {password: "+rotated+"}")
	in.respec("approval: Always")
	in.reaches(moor.StackNeedsApproval, "spec.approval is Always")
	in.cli(exitChanged, "plan", "", "spec.password", "(hidden, changed)")

	in.pushProgram(in.pulumiYAML(resources(fileResource("a", "content: '${missing}'"))))
	in.stands(in.reaches(moor.StackFailed, `Error: resource, variable, or config value "missing" not found`), stackOutOfSync, stackDegraded)
}

func TestStackWaitsForThePodOfADeletedJobAndQuotesNothingUnchecked(t *testing.T) {
	in := begin(t).withStack()
	const computed = "read-by-the-program-9b3e"
	*in.hidden = append(*in.hidden, computed)
	in.tamper("outside", computed)
	in.tamper("b.hold", "")
	in.commit(in.pulumiYAML(fmt.Sprintf("variables: {outside: {'fn::secret': {'fn::readFile': %s/outside}}}", in.cloud),
		resources(fileResource("b", "name: b, content: '${outside}'"))))
	in.add(in.manifest())
	in.eventually("the update is under way", func() bool { return in.file("b.held") != noFile })
	// Without the UID, Moor would take the Job for one that was never created.
	job := in.stackUntil("its Job is on record", func(status *moor.StackStatus) bool {
		return status.Phase == moor.StackUpdating && status.Run != nil && status.Run.UID != ""
	}).Run.Job
	in.must(in.resource("Job", "").Delete(in.Context(), job, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationOrphan)}))
	in.reaches(moor.StackUpdating, "it is deleted, and its pod")
	in.check(in.jobsRun() == "preview apply", "the Jobs were %q", in.jobsRun())
	in.tamper("b.hold", noFile)
	in.reaches(moor.StackReady)

	// With no preview afterwards, the runner cannot learn the secret that the provider's error quotes.
	in.tamper("outside", computed+"-again")
	in.tamper("b.hold", "")
	in.tamper("b.fail", "")
	in.tamper("b.held", noFile)
	in.pushProgram(files{"infra/note.txt": "run again"})
	in.eventually("the update is under way", func() bool { return in.file("b.held") != noFile })
	in.tamper("outside", noFile)
	in.tamper("b.hold", noFile)
	in.reaches(moor.StackFailed, "it has failed, at files:index:File b", "Its messages are withheld")
}

var advice = regexp.MustCompile(`PULUMI_BACKEND_URL=.*`)

func TestStackReportsPendingOperationsAndALockAndClearsNeither(t *testing.T) {
	in := begin(t).withStack()
	in.tamper("a.hold", "")
	in.commit(in.pulumiYAML(resources(fileResource("a", "name: a, content: one"))))
	in.add(in.manifest())
	in.eventually("the update is under way", func() bool { return in.file("a.held") != noFile })
	in.runner.Kill()
	pending := in.reaches(moor.StackFailed, "cut off while creating files:index:File a", "pulumi refresh --stack dev", "the code 137")
	in.tamper("a.hold", noFile)

	// The lock that the run has left stands in the way of that, too.
	in.byHand("! " + advice.FindString(pending.Message) + " --yes --clear-pending-creates --skip-preview")
	in.byHand(fmt.Sprintf("export PULUMI_BACKEND_URL=%[1]s locks=%[2]s/.pulumi/locks; mv $locks $locks.kept && %[3]s --yes --clear-pending-creates && rm -rf $locks && mv $locks.kept $locks",
		in.backend, in.backend[len("file://"):], advice.FindString(pending.Message)))
	in.cli(exitSame, "refresh", "")
	digest := in.approvePlan("is not repeated unasked")
	locked := in.reaches(moor.StackFailed, "currently locked", "pulumi cancel --stack dev")
	in.cloudHas("a", noFile)

	// That update has changed nothing, so its approval stands.
	in.byHand(advice.FindString(locked.Message) + " --yes")
	in.cli(exitSame, "refresh", "")
	in.applied(digest)
	in.cloudHas("a", "one")
}

func TestStackIsHeldToItsPreview(t *testing.T) {
	in := begin(t).withStack()
	in.add(thing("v1", "ServiceAccount", "reader"))
	// The program reads what is in no commit, so its update can differ from its preview.
	in.tamper("outside", "previewed")
	in.commit(in.pulumiYAML(fmt.Sprintf("variables: {outside: {'fn::readFile': %s/outside}}", in.cloud), resources(fileResource("auto", "content: '${outside}'"))))
	in.add(in.manifest("approval: Always", fmt.Sprintf("runner: {preview: {serviceAccountName: reader, env: [{name: FILES_ROOT, value: %s}, "+
		"{name: PULUMI_CONFIG_PASSPHRASE, secret: {name: pulumi, key: passphrase}}]}}", in.cloud)))
	in.reaches(moor.StackNeedsApproval)
	in.check(in.jobsRun() == "preview init preview", "the Jobs were %q", in.jobsRun())
	in.tamper("outside", "swapped")
	in.approvePlan()
	in.reaches(moor.StackNeedsApproval, "violates plan", "set spec.apply to Compare")

	in.respec("apply: Compare")
	in.tamper("outside", "swapped again")
	in.approvePlan()
	in.reaches(moor.StackFailed, "a second preview has other steps")
	in.check(in.stack().Status.Resources == 0, "a resource was made")

	// The name that the provider makes up differs in each preview, and is no difference.
	in.cli(exitSame, "refresh", "")
	status := in.applied(in.approvePlan())
	in.check(status.Resources == 1, "there are %d resources", status.Resources)
}

func TestStackIsRefusedBeforeAnyRun(t *testing.T) {
	type row struct{ project, spec, want string }
	listing := func(name, patterns string) string {
		return fmt.Sprintf("metadata: {annotations: {moorcd.io/stack-%s: %q}}", name, patterns)
	}
	each(t, map[string]row{
		"image":             {listing("images", "registry.example/*"), "{}", `the image "pulumi:1" is not permitted in project _name_`},
		"preview's account": {listing("accounts", "default"), "runner: {preview: {serviceAccountName: admin}}", `the service account "admin" is not permitted`},
		"Secret":            {listing("secrets", "*, !pulumi"), "{}", `the Secret "pulumi" is not permitted`},
		"backend":           {listing("backends", "s3://team/*"), "backend: 's3://team/../other'", "has a relative part"},
		"namespace":         {"spec: {destinations: [{server: '*', namespace: other}]}", "{}", `namespace "_name_", is not permitted`},
		"repository":        {"spec: {sourceRepos: ['https://git.example/*']}", "{}", "see its sourceRepos"},
		"Jobs":              {"spec: {namespaceResourceBlacklist: [{group: batch, kind: Job}]}", "{}", "batch:Job is not permitted"},
		"control namespace": {"{}", "runner: {namespace: _control_}", "no program runs in the control namespace"},
		"no approval":       {"{}", "approval: Never", "add unapproved-stack-deletions"},
		"lost state":        {"{}", "backend: 'file://~'", "the state would be lost"},
		"path":              {"{}", "source: {path: elsewhere}", `there is no Pulumi.yaml in the folder "elsewhere"`},
		"missing key":       {"{}", "secrets: {x: {name: pulumi, key: other}}", `has no key "other"`},
	}, func(s *story, c row) {
		in := s.withStack(c.project)
		in.commit(in.pulumiYAML())
		in.add(in.manifest(c.spec))
		in.stands(in.stackUntil(c.want, func(status *moor.StackStatus) bool { return in.holdsAll(status.Message, []string{c.want}) }), argo.SyncStatusCodeUnknown, stackDegraded)
		in.wroteNothing()
	})
}

func TestStackTakesNoApprovalFromGitAndNoObjectOfAnother(t *testing.T) {
	in := begin(t).withStack()
	in.add(configMap("taken"))
	stack := in.manifest("approval: Always", "outputs: [{kind: ConfigMap, name: taken}]")
	in.commit(in.pulumiYAML(passwordSetting, "outputs: {password: '${password}'}").and(app(stack.with("spec: {secrets: {password: {name: pulumi, key: password}}}", "spec: {runner: {env: [{name: PULUMI_CONFIG_PASSPHRASE, secret: {name: absent, key: k}}]}}"))))
	in.create(ownProject)
	in.reaches(moor.StackPreviewing, "its pod waits", "absent")

	// A preview that cannot begin gives way to a mended spec.
	stack = stack.with("spec: {" + withPassword + "}")
	in.push(app(stack))
	digest := in.reaches(moor.StackNeedsApproval).Plan.Digest
	in.push(app(stack.annotate("forged", "yes").with(fmt.Sprintf("status: {approval: {digest: '%s', by: eve, at: '2026-01-01T00:00:00Z'}}", digest))))
	in.gets(in.stackRef(), "{.metadata.annotations.forged}", "yes")
	in.check(in.stack().Status.Approval == nil, "Git has given an approval")

	in.approvePlan()
	in.reaches(moor.StackFailed, "ConfigMap _name_/taken exists, and is not this stack's")
	in.has("ConfigMap/taken", value, "v")
	in.push(app(stack.with("spec: {outputs: [{kind: ConfigMap, name: open, keys: {p: password}}]}")))
	in.reaches(moor.StackFailed, `the output "password" is secret`)
	in.absent("ConfigMap/open")
	in.check(len(in.list("Secret", metav1.ListOptions{})) == 1, "the runs have left Secrets")
}
