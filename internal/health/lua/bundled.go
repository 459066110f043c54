package lua

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/moorcd/moor/internal/manifest"
)

// bundled is an action that Moor brings along. Its name and icon are those that Argo CD's clients know.
type bundled struct {
	Action
	listed bool
	// run may change the input's object, and returns what a script would.
	run func(input) (any, error)
}

func bundledFor(body map[string]any) []bundled {
	icon := func(name string) string { return "fa fa-fw fa-" + name }
	restart := bundled{Action{Name: "restart", IconClass: icon("redo")}, true, restartPods}
	scale := bundled{Action{Name: "scale", IconClass: icon("plus-circle"), Params: []Param{{"replicas"}}}, true, setReplicas}
	suspension := func(possible bool) []bundled {
		suspended := manifest.Field(body, "spec", "suspend") == true
		return []bundled{
			{Action{Name: "suspend", IconClass: icon("pause")}, possible && !suspended, func(in input) (any, error) { return setSpec(in, "suspend", true) }},
			{Action{Name: "resume", IconClass: icon("play")}, possible && suspended, func(in input) (any, error) {
				if !suspended {
					return in.object, nil
				}
				return setSpec(in, "suspend", false)
			}},
		}
	}
	switch key := keyOf(body); key.Group + "/" + key.Kind {
	case "apps/Deployment":
		paused := manifest.Field(body, "spec", "paused") == true
		return []bundled{
			restart, scale,
			{Action{Name: "pause", IconClass: icon("pause-circle"), Disabled: paused}, true, func(in input) (any, error) { return setSpec(in, "paused", true) }},
			{Action{Name: "resume", IconClass: icon("play-circle"), Disabled: !paused}, true, func(in input) (any, error) {
				manifest.RemoveField(in.object, "spec", "paused")
				return in.object, nil
			}},
		}
	case "apps/StatefulSet":
		return []bundled{restart, scale}
	case "apps/DaemonSet":
		return []bundled{restart}
	case "batch/Job":
		return suspension(!ended(body))
	case "batch/CronJob":
		return append(suspension(true), bundled{Action{Name: "create-job", DisplayName: "Create Job", IconClass: icon("plus")}, true, createJob})
	}
	return nil
}

func setSpec(in input, name string, value any) (any, error) {
	manifest.SetField(in.object, value, "spec", name)
	return in.object, nil
}

func restartPods(in input) (any, error) {
	manifest.SetField(in.object, in.now.UTC().Format(time.RFC3339), "spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt")
	return in.object, nil
}

func setReplicas(in input) (any, error) {
	count, err := strconv.ParseUint(strings.TrimSpace(in.params["replicas"]), 10, 31)
	if err != nil {
		return nil, fmt.Errorf("the parameter replicas must be a whole number from 0 up, not %q", in.params["replicas"])
	}
	return setSpec(in, "replicas", int64(count))
}

// ended reports whether a Job's outcome is settled.
func ended(job map[string]any) bool {
	conditions, _ := manifest.Field(job, "status", "conditions").([]any)
	for _, c := range conditions {
		switch manifest.Field(c, "type") {
		case "Complete", "Failed", "SuccessCriteriaMet", "FailureTarget":
			if manifest.Field(c, "status") == "True" {
				return true
			}
		}
	}
	return false
}

// createJob makes a run of a CronJob by hand, as kubectl create job --from does.
func createJob(in input) (any, error) {
	cron := keyOf(in.object)
	job, _ := manifest.Field(in.object, "spec", "jobTemplate").(map[string]any)
	if job == nil {
		return nil, fmt.Errorf("%s has no spec.jobTemplate", cron)
	}
	job["apiVersion"], job["kind"] = "batch/v1", "Job"
	manifest.RemoveField(job, "metadata", "creationTimestamp")
	manifest.SetField(job, cron.Name+in.now.UTC().Format("-0601021504"), "metadata", "name")
	manifest.SetField(job, cron.Namespace, "metadata", "namespace")
	manifest.SetField(job, "manual", "metadata", "annotations", "cronjob.kubernetes.io/instantiate")
	manifest.SetField(job, []any{map[string]any{
		"apiVersion": in.object["apiVersion"], "kind": cron.Kind, "name": cron.Name, "uid": manifest.Field(in.object, "metadata", "uid"),
		"controller": true, "blockOwnerDeletion": true,
	}}, "metadata", "ownerReferences")
	return []any{map[string]any{"operation": string(Create), "resource": job}}, nil
}
