package canary

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/health"
	"github.com/moorcd/moor/internal/manifest"
)

const keptSamples = 60

// step goes on with the present step, whose stage stands.
func (t *turn) step(s stage) Move {
	run := t.run
	record, elapsed := &run.Steps[run.Step], time.Duration(run.ElapsedMillis)*time.Millisecond
	check := s.definition.steps[run.Step].check
	switch record.Kind {
	case moor.CanaryApproval:
		run.Message = "paused until promoted. To go on, run: moor app promote " + t.App
		return Move{}
	case moor.CanaryTimedPause:
		if left := time.Duration(record.DurationMillis)*time.Millisecond - elapsed; left > 0 {
			run.Message = record.Text
			return Move{Ticking: true, Due: left}
		}
	case moor.CanaryJob:
		return t.job(s, check, elapsed)
	case moor.CanaryPrometheus, moor.CanaryHTTP:
		if run.Message = record.Text; len(record.Samples) > 0 && elapsed < check.every {
			return Move{Ticking: true, Due: check.every - elapsed}
		}
		return Move{Ticking: true, Measure: check}
	case moor.CanaryWeight:
	}
	end(run, moor.CanaryPassed, "")
	return Move{}
}

func (t *turn) job(s stage, check *Check, elapsed time.Duration) Move {
	piece, _ := s.job()
	job := find(t.own, piece.Key)
	t.run.Message = t.run.Steps[t.run.Step].Text
	sample := moor.CanarySample{At: metav1.NewTime(t.Now.Truncate(time.Second))}
	var status health.Status
	if job != nil {
		body := job.Live.Body()
		status = health.Of(body)
		began, unbegun := time.Parse(time.RFC3339, manifest.TextAt(body, "status", "startTime"))
		if ended, unended := time.Parse(time.RFC3339, manifest.TextAt(body, "status", "completionTime")); unbegun == nil && unended == nil {
			sample.Value = new(ended.Sub(began).Seconds())
		}
	}
	switch {
	case status.Code == argo.HealthStatusHealthy:
		sample.Passed = true
	case status.Code == argo.HealthStatusDegraded:
		sample.Message = "the Job has failed: " + status.Message
	case elapsed >= check.Limit:
		sample.Message = "the Job has not completed in " + words(check.Limit)
	case job == nil:
		return Move{Ticking: true, Pieces: []Piece{piece}}
	default:
		return Move{Ticking: true, Due: check.Limit - elapsed}
	}
	Record(t.run, check, sample)
	return Move{}
}

// Record takes in a measurement of the check that a run is at.
func Record(run *moor.CanaryRun, check *Check, sample moor.CanarySample) {
	record := &run.Steps[run.Step]
	record.Samples, run.ElapsedMillis = append(record.Samples[max(len(record.Samples)-keptSamples+1, 0):], sample), 0
	if sample.Passed {
		if record.Passes++; record.Passes >= record.Count {
			end(run, moor.CanaryPassed, "")
		}
		return
	}
	switch record.Failures++; {
	case record.Failures <= check.FailureLimit:
	case record.Failures > 1:
		Abort(run, fmt.Sprintf("check %s has failed %d times, at last since %s", check.Name, record.Failures, sample.Message))
	default:
		Abort(run, fmt.Sprintf("check %s has failed, since %s", check.Name, sample.Message))
	}
}

func end(run *moor.CanaryRun, outcome moor.CanaryOutcome, by string) {
	run.Steps[run.Step].Outcome, run.Steps[run.Step].By = outcome, by
	run.Step, run.ElapsedMillis, run.Waiting, run.WaitedMillis, run.Message = run.Step+1, 0, true, 0, "starting"
}

func skipAll(run *moor.CanaryRun, by string) {
	for !Earned(run) {
		end(run, moor.CanarySkipped, by)
	}
}
