package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/canary"
)

// reply is that of an instant query.
type reply struct {
	Status   string   `json:"status"`
	Error    string   `json:"error"`
	Warnings []string `json:"warnings"`
	// IsPartial is how VictoriaMetrics says that a node did not answer.
	IsPartial bool `json:"isPartial"`
	Data      struct {
		ResultType string          `json:"resultType"`
		Result     json.RawMessage `json:"result"`
	} `json:"data"`
}

// point is a time, and a number as text.
type point [2]any

// query returns the value that is furthest out of the bounds, or nearest to leaving them.
func (c Caller) query(ctx context.Context, p *moor.PrometheusCheck) (*float64, error) {
	status, body, err := c.call(ctx, http.MethodPost, strings.TrimSuffix(p.URL, "/")+"/api/v1/query", url.Values{"query": {p.Query}})
	if err != nil {
		return nil, err
	}
	values, err := valuesOf(status, body)
	if err != nil {
		return nil, err
	}
	worst, margin := 0.0, math.Inf(1)
	for _, value := range values {
		room := math.MaxFloat64
		if p.Min != nil {
			room = min(room, value-*p.Min)
		}
		if p.Max != nil {
			room = min(room, *p.Max-value)
		}
		if room < margin {
			worst, margin = value, room
		}
	}
	if margin < 0 {
		return &worst, fmt.Errorf("the value is %s, and must be %s", canary.Number(worst), canary.Bounds(p.Min, p.Max))
	}
	return &worst, nil
}

// valuesOf returns at least one number, and only finite ones.
func valuesOf(status int, body []byte) (values []float64, err error) {
	var r reply
	unread := json.Unmarshal(body, &r)
	// Some versions give mere hints as warnings. Any other means that data is missing.
	r.Warnings = slices.DeleteFunc(r.Warnings, func(warning string) bool { return strings.HasPrefix(warning, "PromQL info") })
	switch {
	case unread == nil && r.Status == "error":
		return nil, fmt.Errorf("the query was refused: %s", r.Error)
	case status != http.StatusOK:
		return nil, fmt.Errorf("the server answered %d %s", status, http.StatusText(status))
	case len(body) >= maxBody:
		return nil, errors.New("the result is over 1 MiB; sum it up in the query")
	case unread != nil || r.Status != "success":
		return nil, errors.New("the answer is not one of Prometheus")
	case len(r.Warnings) > 0:
		return nil, fmt.Errorf("the result may be incomplete: %s", r.Warnings[0])
	case r.IsPartial:
		return nil, errors.New("the result may be incomplete: the server calls it partial")
	}
	var series []struct {
		Value point `json:"value"`
	}
	switch r.Data.ResultType {
	case "vector":
		err = json.Unmarshal(r.Data.Result, &series)
	case "scalar":
		err = json.Unmarshal(fmt.Appendf(nil, `[{"value": %s}]`, r.Data.Result), &series)
	default:
		return nil, fmt.Errorf("the result is a %s, and not an instant vector or a scalar", r.Data.ResultType)
	}
	if err != nil {
		return nil, errors.New("the answer is not one of Prometheus")
	}
	for _, s := range series {
		text, isNumber := s.Value[1].(string)
		value, err := strconv.ParseFloat(text, 64)
		if !isNumber || err != nil {
			return nil, errors.New("the result has a histogram, and not a number")
		}
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return nil, fmt.Errorf("the value is %s", text)
		}
		values = append(values, value)
	}
	if len(values) == 0 {
		return nil, errors.New("the result is empty")
	}
	return values, nil
}
