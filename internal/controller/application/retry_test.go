package application

import (
	"fmt"
	"testing"

	"github.com/moorcd/moor/api/argo"
)

func TestRetryDelay(t *testing.T) {
	for backoff, want := range map[string]string{
		``: "5s 10s 20s 3m0s ",
		`duration: "2", factor: 3, maxDuration: 10s`: "2s 6s 10s 10s ",
		`factor: -1`:                           "5s 5s 5s 5s ",
		`factor: 9000000000, maxDuration: "0"`: "5s 24h0m0s 24h0m0s 24h0m0s ",
		`duration: soon`:                       `retry.backoff.duration: "soon" is not a duration such as 30s or 2m`,
		`maxDuration: "-5"`:                    `retry.backoff.maxDuration: "-5" is not a duration such as 30s or 2m`,
	} {
		got := ""
		for _, n := range []int64{1, 2, 3, 1 << 40} {
			if delay, err := retryDelay(*parsed[argo.RetryStrategy]("backoff: {" + backoff + "}"), n); err != nil {
				got = err.Error()
			} else {
				got += fmt.Sprint(delay, " ")
			}
		}
		if got != want {
			t.Errorf("{%s}: got %s, want %s", backoff, got, want)
		}
	}
}
