package manifest

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
)

func served(t *testing.T, key Key, body map[string]any, tracking Tracking) *Live {
	t.Helper()
	SetField(body, key.Name, "metadata", "name")
	SetField(body, key.Namespace, "metadata", "namespace")
	data, err := json.Marshal(body)
	if err != nil {
		t.Fatal(err)
	}
	live, err := ParseLive(data, key.GroupKind().WithVersion("v1"), tracking)
	if err != nil {
		t.Fatal(err)
	}
	return live
}

func TestMarksAreArgoCDs(t *testing.T) {
	role := Key{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole", Name: "system:a"}
	long := strings.Repeat("a", 62) + "-b"
	for _, c := range []struct {
		tracking Tracking
		key      Key
		app      string
		want     string
	}{
		{Tracking{}, Key{Kind: "Secret", Namespace: "n", Name: "a"}, InstanceName("argocd", "shop", "argocd"),
			`{"annotations":{"argocd.argoproj.io/tracking-id":"shop:/Secret:n/a"}}`},
		{Tracking{InstallationID: "x"}, role, InstanceName("team", "shop", "argocd"),
			`{"annotations":{"argocd.argoproj.io/installation-id":"x","argocd.argoproj.io/tracking-id":"team_shop:rbac.authorization.k8s.io/ClusterRole:dest/system:a"}}`},
		{Tracking{Method: TrackByLabel, InstallationID: "x"}, role, "shop", `{"labels":{"app.kubernetes.io/instance":"shop"}}`},
		{Tracking{Method: TrackByBoth, LabelKey: "app"}, Key{Kind: "Namespace", Name: "a"}, long,
			`{"annotations":{"argocd.argoproj.io/tracking-id":"` + long + `:/Namespace:dest/a"},"labels":{"app":"` + long[:62] + `"}}`},
	} {
		body := map[string]any{}
		c.tracking.Mark(body, c.key, Claim{App: c.app, Namespace: "dest"})
		if got, _ := json.Marshal(body["metadata"]); string(got) != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestTrackingRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	pick := func(values ...string) string { return values[r.IntN(len(values))] }
	for range 500 {
		tracking := Tracking{Method: TrackingMethod(pick("", "annotation", "label", "annotation+label")), LabelKey: pick("", "x/y"), InstallationID: pick("", "one")}
		key := Key{Group: pick("", "apps", "a.b"), Kind: pick("A", "B"), Namespace: pick("", "n"), Name: pick("a", "a:b", "system:a:b", "a.b")}
		claim := Claim{App: pick("shop", "team_shop", strings.Repeat("x", 80)), Namespace: pick("", "n", "dest")}
		body := map[string]any{}
		tracking.Mark(body, key, claim)
		if owner := served(t, key, body, tracking).Owner; owner != claim.App {
			t.Fatalf("%+v, %v, %+v: the owner is %q", tracking, key, claim, owner)
		}
		if tracking.Method == TrackByLabel {
			continue
		}
		copies := []Key{key, key, key, key}
		copies[0].Group, copies[1].Kind, copies[2].Name, copies[3].Namespace = "other", "Other", "other", "other"
		for _, other := range copies {
			if owner := served(t, other, body, tracking).Owner; owner != "" {
				t.Fatalf("the copy %v of %v belongs to %q", other, key, owner)
			}
		}
		if owner := served(t, key, body, Tracking{InstallationID: tracking.InstallationID + "2"}).Owner; owner != "" {
			t.Fatalf("another installation takes %v for app %q's", key, owner)
		}
	}
}

func TestDependents(t *testing.T) {
	for metadata, want := range map[string]bool{
		`{}`:                                 false,
		`{"ownerReferences":[{"kind":"A"}]}`: true,
		`{"managedFields":[{"manager":"kube-controller-manager"}]}`:                                 true,
		`{"managedFields":[{"manager":"kube-controller-manager","subresource":"status"}]}`:          false,
		`{"managedFields":[{"manager":"kube-controller-manager"},{"manager":"argocd-controller"}]}`: false,
	} {
		live, err := ParseLive([]byte(`{"metadata":`+metadata+`}`), SecretKind.WithVersion("v1"), Tracking{})
		if err != nil || live.Dependent != want {
			t.Errorf("%s: got %+v, %v; want Dependent %t", metadata, live, err, want)
		}
	}
}
