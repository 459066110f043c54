package deploy

import (
	"io/fs"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
)

func TestChartHasTheFilesThatHelmFinds(t *testing.T) {
	onDisk, err := loader.LoadDir("chart")
	if err != nil {
		t.Fatal(err)
	}
	want, got := map[string]string{}, map[string]string{}
	for _, file := range onDisk.Raw {
		want[file.Name] = string(file.Data)
	}
	err = fs.WalkDir(Chart, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(Chart, name)
		got[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-on disk +built in):\n%.2000s", diff)
	}
}
