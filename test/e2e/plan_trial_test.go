package e2e

import "testing"

func TestPlanSaysWhatItsDryRunsFound(t *testing.T) {
	s := begin(t)
	d := s.desk()
	d.write(files{"app.yaml": s.application()})
	s.commit(app(configMap("a")))
	s.check(d.document(exitChanged, "plan -f app.yaml").Apps[0].Steps[0].Verified, "a valid creation is not verified")
	s.commit(app(configMap("b", "misspelt: true")))
	d.moor(exitError, "plan -f app.yaml", "misspelt", "would fail")
}
