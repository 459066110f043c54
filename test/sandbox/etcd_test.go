package sandbox_test

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/moorcd/moor/test/sandbox"
)

func TestRestoreAndCompact(t *testing.T) {
	t.Parallel()
	cluster, kubectl := start(t, sandbox.Options{APIServerOnly: true})
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	create := func(name string) int {
		t.Helper()
		version, err := strconv.Atoi(kubectl("create", "configmap", name, "--output=jsonpath={.metadata.resourceVersion}"))
		must(err)
		return version
	}
	// A get goes to etcd, and a list to the API server's cache.
	check := func(when, wantStored, wantListed string) {
		t.Helper()
		const names = "--output=jsonpath={..metadata.name}"
		if got := kubectl("get", "configmaps", "early", "late", "--ignore-not-found", names); got != wantStored {
			t.Errorf("%s, gets find %q, want %q", when, got, wantStored)
		}
		if got := kubectl("get", "configmaps", names); got != wantListed {
			t.Errorf("%s, a list has %q, want %q", when, got, wantListed)
		}
	}
	early := create("early")
	snapshot, err := cluster.Snapshot(t.Context())
	must(err)
	late := create("late")

	must(cluster.Compact(t.Context()))
	must(wait.PollUntilContextTimeout(t.Context(), 200*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		_, err := cluster.RunKubectl(ctx, nil, "get", "--raw=/api/v1/configmaps?resourceVersionMatch=Exact&resourceVersion="+strconv.Itoa(early))
		return err != nil && strings.Contains(err.Error(), "too old"), nil
	}))
	check("after a compaction", "early late", "early late")

	must(cluster.Restore(t.Context(), snapshot, sandbox.RestoreOptions{}))
	check("with the API server left running", "early", "early late")

	must(cluster.Restore(t.Context(), snapshot, sandbox.RestoreOptions{Bump: true, RestartAPIServer: true}))
	check("after a restart", "early", "early")
	if next := create("next"); next < late+1_000_000 {
		t.Errorf("after a bump the revision is %d, and it was %d before", next, late)
	}
}
