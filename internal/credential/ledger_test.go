package credential

import (
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/settings"
)

const (
	repository, template, cluster = settings.RepositorySecret, settings.RepoCredsSecret, settings.ClusterSecret

	team   = "https://git.example.com/team"
	byEve  = "Secret s was changed at 2026-03-02T12:02:00Z by eve and has failed since"
	byNone = "Secret s was changed at 2026-03-02T12:02:00Z by an unknown manager and has failed since"
)

var (
	shop = Target{Kind: Git, Address: team + "/shop.git", Project: "default"}
	bank = Target{Kind: Git, Address: team + "/bank.git", Project: "default"}
	prod = Target{Kind: Cluster, Name: "prod", Project: "default"}
)

func login(url, password string) data {
	return data{"url": url, "username": "ci", "password": password}
}

// working returns a scene whose Secret s was there at the first start.
func working(t *testing.T, role string, values data, apps map[Target]bool) *scene {
	s := newScene(t, apps)
	s.write("s", role, "ada", values)
	s.equal(s.observe(), "")
	return s
}

func TestWhoChangedAKey(t *testing.T) {
	type entries = []metav1.ManagedFieldsEntry
	const apply, update = metav1.ManagedFieldsOperationApply, metav1.ManagedFieldsOperationUpdate
	later, now := noon.Add(time.Minute), noon.Add(time.Hour)
	ada := entry("ada", update, noon, "data", "url", "password")
	for name, c := range map[string]struct {
		before, after entries
		want          Stamp
	}{
		"its owner, not who wrote last": {nil, entries{entry("ada", update, later, "data", "url"), entry("eve", update, noon, "data", "password")}, Stamp{noon, "eve"}},
		"a label of the same name":      {nil, entries{ada, entry("eve", update, later, "metadata", "password")}, Stamp{noon, "ada"}},
		"an apply of stringData":        {nil, entries{entry("eve", apply, later, "stringData", "password"), ada}, Stamp{later, "eve"}},
		"in the same second":            {entries{ada}, entries{ada, entry("eve", apply, noon, "stringData", "password")}, Stamp{noon, "eve"}},
		"an apply that drops it":        {entries{entry("eve", apply, noon, "data", "url", "password")}, entries{entry("eve", apply, later, "data", "url")}, Stamp{later, "eve"}},
		"an update that drops it":       {entries{ada}, entries{entry("ada", update, noon, "data", "url")}, Stamp{At: now}},
		"no record":                     {nil, entries{{Manager: "eve"}}, Stamp{At: now}},
	} {
		if got := attribute([]string{"password"}, c.before, c.after, now); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestWhatIsBlamed(t *testing.T) {
	far := data{"name": "prod", "server": "https://prod.example.com"}
	for name, c := range map[string]struct {
		role          string
		before, after data
		target        Target
		want          string
	}{
		"another password":        {repository, login(shop.Address, "a"), login(shop.Address, "b"), shop, byEve},
		"the same data":           {repository, login(shop.Address, "a"), login(shop.Address, "a"), shop, ""},
		"another repository's":    {repository, login(bank.Address, "a"), login(bank.Address, "b"), shop, ""},
		"a template":              {template, login(team, "a"), login(team, "b"), shop, byEve},
		"another address":         {repository, login(shop.Address, "a"), login(bank.Address, "a"), shop, byEve},
		"nonsense":                {repository, login(shop.Address, "a"), data{"x": "y"}, shop, byEve},
		"a key that is removed":   {repository, login(shop.Address, "a"), data{"url": shop.Address}, shop, byNone},
		"a deletion":              {template, login(team, "a"), nil, shop, byNone + " (it was deleted, or lost its label)"},
		"a cluster's other name":  {cluster, far, data{"name": "test", "server": far["server"]}, prod, byEve},
		"a config that is no map": {cluster, far, data{"name": "prod", "server": far["server"], "config": "{"}, prod, byEve},
	} {
		for _, down := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				s := working(t, c.role, c.before, map[Target]bool{c.target: true})
				s.fails(c.target, "")
				if down {
					s.restart()
				}
				if c.after == nil {
					s.remove("s")
				} else {
					s.write("s", c.role, "eve", c.after)
				}
				s.observe()
				s.fails(c.target, c.want)

				s.now = s.now.Add(48 * time.Hour)
				s.restart()
				s.equal(s.observe(), "")
				s.fails(c.target, c.want)
				s.try(c.target, nil)
				s.fails(c.target, "")
				s.restart()
				s.observe()
				s.fails(c.target, "")
			})
		}
	}
}

func TestATemplateThatIsNotUsedIsNotBlamed(t *testing.T) {
	s := working(t, template, login(team, "a"), map[Target]bool{shop: true})
	s.write("own", repository, "ada", login(shop.Address, "a"))
	s.observe()
	s.try(shop, nil)
	s.write("s", template, "eve", login(team, "b"))
	s.observe()
	s.fails(shop, "")
}

func TestATemplateThatWorksElsewhere(t *testing.T) {
	typo, added := Target{Kind: Git, Address: team + "/typo"}, Target{Kind: Git, Address: team + "/added"}
	s := working(t, template, login(team, "a"), map[Target]bool{shop: true, bank: true, typo: false})
	s.write("s", template, "eve", login(team, "b"))
	s.equal(s.observe(), "Secret s was changed at 2026-03-02T12:02:00Z by eve: password")
	for _, target := range []Target{bank, typo, added} {
		s.fails(target, byEve)
	}
	if news := s.try(shop, nil); news != Cleared {
		t.Errorf("the news is %d, so the apps of the others are not woken", news)
	}
	s.fails(bank, byEve)
	for _, target := range []Target{typo, added, {Kind: Git, Address: team + "/later"}} {
		s.fails(target, "")
	}
	s.equal(s.failures(), byEve+": refused")
}

func TestAnOutcomeFromBeforeAChangeDoesNotCount(t *testing.T) {
	s := working(t, repository, login(shop.Address, "a"), map[Target]bool{shop: true})
	before := s.edition
	s.write("s", repository, "eve", login(shop.Address, "b"))
	s.observe()
	s.ledger.Tried(shop, before, nil, s.now)
	if since, onTrial := s.ledger.Ask(shop, s.now.Add(time.Second)); !onTrial || !since.Equal(s.now) {
		t.Errorf("on trial: %t, since %s", onTrial, since)
	}
	s.fails(shop, byEve)
}

func TestWhatIsTriedWithoutAnApp(t *testing.T) {
	s := working(t, repository, login(shop.Address, "a"), map[Target]bool{bank: true})
	due := func(after time.Duration, want ...Target) {
		t.Helper()
		s.now = s.now.Add(after)
		if got, _ := s.ledger.Due(s.world().Apps, s.now); !slices.Equal(got, want) {
			t.Errorf("due are %v, want %v", got, want)
		}
	}
	own := Target{Kind: Git, Address: shop.Address}
	s.write("s", repository, "eve", login(shop.Address, "b"))
	s.write("new", repository, "eve", login(team+"/new", "b"))
	s.observe()
	due(0, own)
	s.fails(own, byEve)
	due(0)
	due(retry, own)
	s.remove("s")
	s.observe()
	s.equal(s.failures(), "")

	s.write("bank", repository, "eve", login(bank.Address, "b"))
	s.observe()
	due(0)
	due(patience, bank)
	s.try(bank, errRefused)
	s.apps = nil
	due(retry)
	s.equal(s.failures(), "")
}

func TestASecretThatDeclaresNothingFailsByItself(t *testing.T) {
	s := working(t, template, login(team, "a"), nil)
	s.write("s", template, "eve", data{"uri": team})
	s.observe()
	s.equal(s.failures(), byEve+": url is missing")
}

func TestTrustIsBlamedForItsHosts(t *testing.T) {
	ssh, other := Target{Kind: Git, Address: "git@git.example.com:team/shop.git"}, Target{Kind: Helm, Address: "registry.example.com/web"}
	s := newScene(t, map[Target]bool{shop: true, ssh: true, other: true})
	s.observe()
	add := func(name, key string) {
		s.configMaps = append(s.configMaps, OfConfigMap(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: "1"}, Data: data{key: "x"}}))
		s.observe()
	}
	const since = " was changed at 2026-03-02T12:00:00Z by an unknown manager and has failed since"
	add(reach.TLSCertsConfigMap, "Git.example.com")
	s.fails(ssh, "")
	add(reach.KnownHostsConfigMap, reach.KnownHostsKey)
	s.fails(shop, "ConfigMap "+reach.TLSCertsConfigMap+since)
	s.fails(ssh, "ConfigMap "+reach.KnownHostsConfigMap+since)
	s.fails(other, "")
}

func TestALedgerHoldsNoLogin(t *testing.T) {
	s := working(t, repository, data{"url": "https://swordfish@git.example.com/a", "username": "swordfish", "password": "swordfish"}, nil)
	s.write("c", cluster, "ada", data{"server": "https://ci:swordfish@prod.example.com", "config": `{"bearerToken": "swordfish"}`})
	s.write("s", repository, "eve", login("https://git.example.com/a", "swordfish2"))
	if told := s.observe() + s.failures() + string(s.ledger.Encode()); strings.Contains(told, "swordfish") {
		t.Error(told)
	}
}

func TestADamagedLedgerBlamesNothing(t *testing.T) {
	for _, stored := range []string{"{", "{}", `{"records": [null]}`, `{"records": [], "trials": [null]}`} {
		s := newScene(t, map[Target]bool{shop: true})
		var err error
		if s.ledger, err = Load([]byte(stored), noon); err == nil {
			t.Errorf("%s was read", stored)
		}
		s.write("s", repository, "ada", login(shop.Address, "a"))
		s.observe()
		s.fails(shop, "")
	}
}
