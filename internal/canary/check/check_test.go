package check

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/canary"
)

func measure(t *testing.T, check moor.CanaryCheck, handler http.HandlerFunc) moor.CanarySample {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	if check.HTTP != nil {
		check.HTTP.URL = server.URL
	} else {
		check.Prometheus.URL = server.URL + "/"
	}
	return Caller{Transport: server.Client().Transport, Token: "s3cret"}.Measure(t.Context(), &canary.Check{CanaryCheck: &check, Limit: time.Minute})
}

// TestCanaryPassesOnlyANumberWithinItsBounds has the answers that a real Prometheus gives at will.
func TestAQueryPassesOnlyOnAClearAnswer(t *testing.T) {
	vector := func(series string) string {
		return `{"status": "success", "data": {"resultType": "vector", "result": [` + series + `]}`
	}
	const query = `a{b="c&d=e"} + 1`
	for answer, want := range map[string]string{
		vector(`{"value": [1, "0.5"]}, {"value": [1, "1"]}`) + "}":                      "",
		vector(`{"value": [1, "0.5"]}`) + `, "warnings": ["PromQL info: a hint"]}`:      "",
		vector(`{"value": [1, "0.5"]}, {"value": [1, "7"]}, {"value": [1, "2"]}`) + "}": "the value is 7, and must be from 0 to 1",
		vector(`{"value": [1, "0.5"]}, {"value": [1, "NaN"]}`) + "}":                    "the value is NaN",
		vector(`{"value": [1, "-Inf"]}`) + "}":                                          "the value is -Inf",
		vector(`{"histogram": [1, {}]}`) + "}":                                          "a histogram",
		vector(`{"value": [1, "0.5"]}`) + `, "warnings": ["a store is down"]}`:          "may be incomplete: a store is down",
		vector(`{"value": [1, "0.5"]}`) + `, "isPartial": true}`:                        "may be incomplete",
		`{"status": "success", "data": {"resultType": "matrix", "result": []}}`:         "the result is a matrix",
		`{"status": "error", "error": "no token s3cret"}`:                               "no token (hidden)",
		`<html>Sign in</html>`: "not one of Prometheus",
		vector(strings.Repeat(`{"value": [1, "0.5"]},`, 60_000)+`{}`) + "}": "over 1 MiB",
	} {
		bounds := &moor.PrometheusCheck{Query: query, Min: new(0.0), Max: new(1.0)}
		sample := measure(t, moor.CanaryCheck{Prometheus: bounds}, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/api/v1/query" || r.PostFormValue("query") != query || r.Header.Get("Authorization") != "Bearer s3cret" {
				t.Errorf("the request is %s with %v", r.URL, r.PostForm)
			}
			_, _ = io.WriteString(w, answer)
		})
		if sample.Passed != (want == "") || !strings.Contains(sample.Message, want) {
			t.Errorf("%.200s: got %+v, want %q", answer, sample, want)
		}
	}
}

func TestAProbeFollowsNoRedirectAndQuotesNoBody(t *testing.T) {
	for _, c := range []struct {
		check  moor.HTTPCheck
		status int
		want   string
	}{
		{moor.HTTPCheck{Contains: "private"}, 200, ""},
		{moor.HTTPCheck{Status: 401}, 401, ""},
		{moor.HTTPCheck{Status: 401}, 200, "the answer was 200 OK"},
		{moor.HTTPCheck{}, 302, "the answer was 302 Found"},
		{moor.HTTPCheck{Contains: "ok"}, 200, "the answer lacks the expected text"},
	} {
		sample := measure(t, moor.CanaryCheck{HTTP: &c.check}, func(w http.ResponseWriter, r *http.Request) {
			if w.Header().Set("Location", "/elsewhere"); r.URL.Path == "/" {
				w.WriteHeader(c.status)
			}
			_, _ = io.WriteString(w, "private")
		})
		if sample.Passed != (c.want == "") || sample.Message != c.want {
			t.Errorf("%+v: got %+v", c, sample)
		}
	}
}
