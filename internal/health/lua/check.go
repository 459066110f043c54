package lua

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/health"
)

// Verdict is what a health check made of an object.
type Verdict struct {
	// Status has no code if the script returned nothing. If it failed, the code is Unknown and the message is Err's.
	health.Status
	Err *Error
	// ReadClock says that the verdict may be another at another time.
	ReadClock bool
}

var codes = []argo.HealthStatusCode{
	argo.HealthStatusHealthy, argo.HealthStatusSuspended, argo.HealthStatusProgressing,
	argo.HealthStatusMissing, argo.HealthStatusDegraded, argo.HealthStatusUnknown,
}

// Check judges an object by the script, unless it is being deleted. It does not change body.
func (s *Script) Check(body map[string]any, now time.Time) Verdict {
	if health.Leaving(body) {
		return Verdict{Status: health.Of(body)}
	}
	v := s.verdict(s.discreet(input{object: body, now: now}))
	// Text that stands in the script is no secret, even if the data chose it.
	if isSecret(body) && v.Err == nil && v.Message != "" && !slices.Contains(s.texts, v.Message) {
		if again := s.verdict(s.run(input{object: withoutValues(body), now: now})); again.Message != v.Message {
			v.Message = withheld
		}
	}
	return v
}

func (s *Script) verdict(result outcome) Verdict {
	v := Verdict{Err: result.err, ReadClock: result.readClock}
	switch returned := result.value.(type) {
	case nil, []any:
	case map[string]any:
		code, _ := named(returned, "status").(string)
		v.Code = argo.HealthStatusCode(code)
		switch message := named(returned, "message"); {
		case !slices.Contains(codes, v.Code):
			v.Code, v.Message = argo.HealthStatusUnknown, s.name+": the status is not Healthy, Progressing, Suspended, Degraded, Missing or Unknown"
		case message != nil:
			v.Message = bounded(fmt.Sprint(message))
		}
	default:
		v.Err = s.notATable(returned)
	}
	if v.Err != nil {
		v.Code, v.Message = argo.HealthStatusUnknown, v.Err.Error()
	}
	return v
}

func (s *Script) notATable(returned any) *Error {
	return &Error{Script: s.name, Cause: "it returned " + typeOf(returned) + ", not a table"}
}

// named returns a field of a script's result. Argo CD takes its name in any case.
func named(fields map[string]any, name string) any {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(fields)), func(key string) bool { return !strings.EqualFold(key, name) })
	if len(keys) == 0 {
		return nil
	}
	return fields[slices.Max(keys)]
}
