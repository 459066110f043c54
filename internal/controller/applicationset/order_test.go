package applicationset

import (
	"fmt"
	"testing"
)

func TestDependenciesAreWrittenFirst(t *testing.T) {
	generated := apps(generatedApp("api", needing("foreign")), generatedApp("db", edited), generatedApp("a-web", needing("api"), edited), generatedApp("loop", needing("loop")))
	changes := mustDecide(t, setWith(), generated, among(liveApp("db"), liveApp("a-web"), generatedApp("foreign", needing("db"))))
	var got [][]string
	for _, r := range changes.rounds() {
		var names []string
		for _, app := range r.create {
			names = append(names, app.Name)
		}
		for _, u := range r.update {
			names = append(names, u.Live.Name)
		}
		got = append(got, names)
	}
	if want := "[[loop db] [api] [a-web]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
