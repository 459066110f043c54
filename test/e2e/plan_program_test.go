package e2e

import (
	"strings"
	"testing"
)

func TestPlanHidesASecretThatAProgramHasDropped(t *testing.T) {
	s := begin(t)
	s.deploy(moorTS("app", `[cm("a", "key=" + m.secret("`+planMarker+`")), cm("b", "former")]`))
	s.change(manual)
	d := s.desk()
	d.write(files{"app.yaml": s.application(manual)})
	hides := func(words ...string) {
		s.Helper()
		said := d.moor(exitChanged, "plan -f app.yaml", words...)
		s.check(!strings.Contains(said, planMarker), "the plan shows the secret:\n%s", said)
	}
	s.commit(moorTS("app", `[cm("a", "none"), cm("b", "latter")]`))
	hides("key=(hidden)", "former")

	// With no record of a sync, any value that goes may be a secret.
	s.remove(s.ref())
	s.goes(s.ref())
	s.commit(moorTS("app", `[cm("a", undefined), cm("b", "latter")]`))
	hides("(hidden)", "former")
}

func TestPlanBaseFindsAReaderOfOutputsInAnotherRepository(t *testing.T) {
	s := beginAlone(t, "{}")
	offering := func(host string) files {
		return moorTS("app", `{ m.output("host", "`+host+`"); return cm("db", ""); }`)
	}
	s.deploy(offering("one"))
	far := s.newRepo("-far")
	s.commitTo(far, "main", moorTS("reader", `cm("read", m.outputsOf("_name_").get("host"))`).and(moorTS("idle", `cm("idle", "")`)))
	for _, name := range []string{"reader", "idle"} {
		other := s.sibling(name)
		other.create("source: {repoURL: '" + far.URL + "', path: " + name + "}")
		other.synced()
	}
	d := s.clone()
	d.write(offering("two"))
	apps := d.document(exitChanged, "plan --base origin/main -n _control_").Apps
	s.check(len(apps) == 1 && apps[0].Name == s.name+"-reader" && apps[0].Counts.Update == 1, "the plan is of %+v", apps)
}
