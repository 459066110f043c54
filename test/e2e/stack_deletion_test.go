package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/test/gitserver"
)

func TestStackGatesDeletionsThatItsPreviewDoesNotShow(t *testing.T) {
	in := begin(t).withStack()
	in.provision(in.pulumiYAML(resources(fileResource("a", "name: first, content: one"))))

	in.Log("the old copy that a failed replacement has left")
	in.tamper("first.fail", "")
	in.pushProgram(in.pulumiYAML(resources(fileResource("a", "name: second, content: one"))))
	in.approvePlan("it would be replaced")
	in.stands(in.reaches(moor.StackNeedsApproval, "it would be deleted", "the disk refuses to delete it"), stackOutOfSync, stackDegraded)
	in.cloudHas("first", "one", "second", "one")
	in.tamper("first.fail", noFile)
	in.applied(in.approvePlan())
	in.cloudHas("first", noFile, "second", "one")

	in.Log("a resource whose place an imported one takes")
	in.tamper("third", "theirs")
	in.pushProgram(in.pulumiYAML(resources("a: {type: 'files:File', properties: {name: third, content: ours}, options: {import: third}}")))
	in.reaches(moor.StackNeedsApproval, "it would be replaced")
	in.cloudHas("second", "one", "third", "theirs")

	in.Log("one whose place is taken by one that is only read")
	in.pushProgram(in.pulumiYAML(resources("a: {type: 'files:File', get: {id: third}}")))
	in.reaches(moor.StackNeedsApproval, "it would be replaced")
	in.cloudHas("second", "one", "third", "theirs")
}

func TestStackShowsAndMakesTheChangesThatPulumiDoesNotPrint(t *testing.T) {
	in := begin(t).withStack()
	in.provision(in.pulumiYAML(resources(fileResource("a", "name: first, content: one"), fileResource("b", "name: '${a.name}-b', content: one"))))

	in.Log("a setting of a default provider")
	in.respec("approval: Always, config: {'files:region': north}")
	in.reaches(moor.StackNeedsApproval)
	in.cli(exitChanged, "plan", "", "pulumi:providers:files", "region")
	in.applied(in.approvePlan())

	in.Log("a dependent that goes with a resource which is deleted before it is replaced")
	in.pushProgram(in.pulumiYAML(resources("a: {type: 'files:File', properties: {name: second, content: one}, options: {deleteBeforeReplace: true}}")))
	in.reaches(moor.StackNeedsApproval)
	in.cli(exitChanged, "plan", "", "1 to delete")
	in.applied(in.approvePlan())
	in.cloudHas("first", noFile, "first-b", noFile, "second", "one")

	in.Log("a resource that is given up")
	in.pushProgram(in.pulumiYAML(resources("a: {type: 'files:File', get: {id: second}}")))
	in.applied(in.approvePlan())
	in.respec("deletionPolicy: Destroy, approval: Destructive")
	in.remove(in.stackRef())
	in.goes(in.stackRef())
	in.cloudHas("second", "one")
}

func TestStackDestroysNothingForARenameAndBelievesNoLostState(t *testing.T) {
	in := begin(t).withStack()
	const destroy = "deletionPolicy: Destroy"
	program := in.pulumiYAML(resources(fileResource("a", "name: a, content: one")))
	in.provision(program, destroy)

	moved := in.other("moved")
	in.commit(files{"infra/Pulumi.yaml": gitserver.Delete, "moved/Pulumi.yaml": program["infra/Pulumi.yaml"]})
	in.add(moved.manifest(destroy, "outputs: [{kind: ConfigMap, name: out}]"))
	moved.reaches(moor.StackFailed, "the Stack _name_ has the same program")
	in.remove(in.stackRef())
	in.goes(in.stackRef())
	moved.reaches(moor.StackReady)
	in.cloudHas("a", "one")

	in.must(os.RemoveAll(strings.TrimPrefix(in.backend, "file://") + "/.pulumi/stacks"))
	in.remove(moved.stackRef())
	moved.reaches(moor.StackFailed, "the state had 1 resources", "Retain")
	moved.respec("deletionPolicy: Retain")
	in.goes(moved.stackRef())
	in.exist("ConfigMap/out")
}
