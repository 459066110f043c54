package canary

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	kjson "sigs.k8s.io/json"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/manifest"
)

const (
	maxSteps = 50
	// maxCall bounds the timeout of a call, since the app is not looked after meanwhile.
	maxCall = time.Minute
)

// spec is a CanarySpec that has been checked, with its defaults.
type spec struct {
	written        moor.CanarySpec
	timeout, drain time.Duration
	steps          []step
}

type step struct {
	// blank is its record before it begins.
	blank  moor.CanaryStepRun
	weight int32
	check  *Check
	// job is the spec of a Job.
	job map[string]any
}

// Check is a measurement to make.
type Check struct {
	*moor.CanaryCheck
	Limit, every time.Duration
}

// URL returns the address that the check calls, or "".
func (c *Check) URL() string {
	switch {
	case c.Prometheus != nil:
		return c.Prometheus.URL
	case c.HTTP != nil:
		return c.HTTP.URL
	}
	return ""
}

// Token returns where the check's bearer token is, or nil.
func (c *Check) Token() *moor.SecretKey {
	switch {
	case c.Prometheus != nil:
		return c.Prometheus.Token
	case c.HTTP != nil:
		return c.HTTP.Token
	}
	return nil
}

func parse(object *manifest.Object) (s spec, err error) {
	if object.Version != moor.GroupVersion.Version {
		return s, fmt.Errorf("apiVersion must be %s", moor.GroupVersion)
	}
	if object.Marks.IsHook() {
		return s, errors.New("a Canary cannot be a hook")
	}
	var canary moor.Canary
	// A misspelt threshold must not let a release through.
	unknown, err := kjson.UnmarshalStrict(object.JSON, &canary)
	if err = errors.Join(append(unknown, err)...); err != nil {
		return s, err
	}
	w := canary.Spec
	switch s.written = w; {
	case w.Deployment == "":
		return s, errors.New("spec.deployment is required")
	case len(w.Steps) == 0 || len(w.Steps) > maxSteps:
		return s, fmt.Errorf("spec.steps has %d steps, and must have from 1 to %d", len(w.Steps), maxSteps)
	case w.MaxReplicas != nil && *w.MaxReplicas < 1:
		return s, errors.New("spec.maxReplicas must be at least 1")
	case w.SmokeNamespace != "" && len(validation.IsDNS1123Label(w.SmokeNamespace)) > 0:
		return s, fmt.Errorf("spec.smokeNamespace: %q is not the name of a namespace", w.SmokeNamespace)
	}
	if s.timeout, err = duration("spec.timeout", w.Timeout, 10*time.Minute, time.Second); err != nil {
		return s, err
	}
	if s.drain, err = duration("spec.drain", w.Drain, 10*time.Second, 0); err != nil {
		return s, err
	}
	weight := int32(0)
	for i, written := range w.Steps {
		next, err := parseStep(written, weight)
		if err != nil {
			return s, fmt.Errorf("spec.steps[%d]%w", i, err)
		}
		next.blank.Digest, weight = digest(written)[:8], max(weight, next.weight)
		s.steps = append(s.steps, next)
	}
	return s, nil
}

func parseStep(w moor.CanaryStep, weightBefore int32) (s step, err error) {
	switch {
	case count(w.Weight != nil, w.Pause != nil, w.Check != nil) != 1:
		return s, errors.New(" must have exactly one of weight, pause and check. A pause until promoted is written pause: {}")
	case w.Check != nil:
		return parseCheck(w.Check)
	case w.Pause != nil && w.Pause.Duration == "":
		s.blank = moor.CanaryStepRun{Kind: moor.CanaryApproval, Text: "pause until promoted"}
	case w.Pause != nil:
		var length time.Duration
		length, err = duration(".pause.duration", w.Pause.Duration, 0, time.Second)
		s.blank = moor.CanaryStepRun{Kind: moor.CanaryTimedPause, Text: "pause for " + words(length), DurationMillis: length.Milliseconds()}
	case *w.Weight < weightBefore || *w.Weight > 100:
		return s, fmt.Errorf(".weight is %d, and must be from %d to 100: weights are percentages, and only rise", *w.Weight, weightBefore)
	default:
		s.weight, s.blank = *w.Weight, moor.CanaryStepRun{Kind: moor.CanaryWeight, Text: fmt.Sprintf("weight %d%%", *w.Weight)}
	}
	return s, err
}

func parseCheck(w *moor.CanaryCheck) (s step, err error) {
	s.check, s.blank.Count = &Check{CanaryCheck: w}, 1
	if w.Count != nil {
		s.blank.Count = *w.Count
	}
	limit, what := 10*time.Second, ""
	switch token := s.check.Token(); {
	case strings.TrimSpace(w.Name) == "" || len(w.Name) > 63:
		err = errors.New(".name is required, and may have 63 characters")
	case count(w.Prometheus != nil, w.HTTP != nil, w.Job != nil) != 1:
		err = errors.New(" must have exactly one of prometheus, http and job")
	case s.blank.Count < 1 || w.FailureLimit < 0:
		err = errors.New(": count must be at least 1, and failureLimit at least 0")
	case token != nil && (token.Key == "" || len(validation.IsDNS1123Subdomain(token.Name)) > 0):
		err = errors.New(": a token needs the name of a Secret, and a key")
	case w.Prometheus != nil:
		s.blank.Kind, s.blank.Min, s.blank.Max = moor.CanaryPrometheus, w.Prometheus.Min, w.Prometheus.Max
		what, err = "a query must be "+Bounds(w.Prometheus.Min, w.Prometheus.Max), checkQuery(w.Prometheus)
	case w.HTTP != nil:
		s.blank.Kind, what, err = moor.CanaryHTTP, "an HTTP probe must pass", checkProbe(w.HTTP)
	default:
		s.blank.Kind, what, limit = moor.CanaryJob, "a Job must complete", 10*time.Minute
		s.job, err = parseJob(w)
	}
	if err == nil {
		s.check.every, err = duration(".interval", w.Interval, 30*time.Second, time.Second)
	}
	if err == nil {
		s.check.Limit, err = duration(".timeout", w.Timeout, limit, time.Second)
	}
	if err == nil && w.Job == nil && s.check.Limit > maxCall {
		err = fmt.Errorf(".timeout may be at most %s for a call", words(maxCall))
	}
	if err != nil {
		return s, fmt.Errorf(".check%w", err)
	}
	if s.blank.Text = "check " + w.Name + ": " + what; s.blank.Count > 1 {
		s.blank.Text += fmt.Sprintf(" %d times, every %s", s.blank.Count, words(s.check.every))
	}
	return s, nil
}

func checkQuery(p *moor.PrometheusCheck) error {
	u, err := gate.ParseCheckURL(p.URL)
	switch {
	case err != nil:
		return fmt.Errorf(".prometheus.url: %w", err)
	case u.RawQuery != "" || u.Fragment != "":
		return errors.New(".prometheus.url must be the server's address, with no query")
	case strings.TrimSpace(p.Query) == "":
		return errors.New(".prometheus.query is required")
	case p.Min == nil && p.Max == nil:
		return errors.New(".prometheus needs min, max or both")
	case p.Min != nil && p.Max != nil && *p.Min > *p.Max:
		return errors.New(".prometheus.min is above max, so that nothing could pass")
	}
	return nil
}

func checkProbe(h *moor.HTTPCheck) error {
	if _, err := gate.ParseCheckURL(h.URL); err != nil {
		return fmt.Errorf(".http.url: %w", err)
	}
	if h.Status != 0 && (h.Status < 200 || h.Status > 599) {
		return fmt.Errorf(".http.status: %d is not a status code", h.Status)
	}
	return nil
}

func parseJob(w *moor.CanaryCheck) (job map[string]any, err error) {
	if w.Count != nil || w.Interval != "" || w.FailureLimit != 0 {
		return nil, errors.New(": a Job runs once, with no count, interval or failureLimit; see its own backoffLimit")
	}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(w.Job.Raw, &job); err != nil || len(manifest.Items(job, "template", "spec", "containers")) == 0 {
		return nil, errors.New(".job must be the spec of a Job, with template.spec.containers")
	}
	return job, nil
}

// Bounds says in words which values pass.
func Bounds(low, high *float64) string {
	switch {
	case low != nil && high != nil:
		return "from " + Number(*low) + " to " + Number(*high)
	case low != nil:
		return "at least " + Number(*low)
	case high != nil:
		return "at most " + Number(*high)
	}
	return "any number"
}

// Number writes a value for people.
func Number(value float64) string { return strconv.FormatFloat(value, 'g', 6, 64) }

func duration(field, text string, unset, least time.Duration) (time.Duration, error) {
	if text == "" {
		return unset, nil
	}
	d, err := time.ParseDuration(strings.TrimSpace(text))
	if err != nil || d < least {
		return 0, fmt.Errorf("%s: %q is not a length of time of at least %s, such as 90s or 5m", field, text, least)
	}
	return d, nil
}

// words writes 5m where a Duration would write 5m0s.
func words(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

func count(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}

func digest(parts ...any) string {
	// What was decoded from JSON encodes again.
	data, _ := json.Marshal(parts)
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}

func number(value any, unset int64, path ...string) int64 {
	if n, ok := manifest.Field(value, path...).(int64); ok {
		return n
	}
	return unset
}
