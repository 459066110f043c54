package health

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/api/argo"
)

// family is the table of one operator. The first row that matches a kind decides.
//
// A rule holds up waves, so a row must not cover kinds that never get a status. And since Degraded fails a sync, a
// state that every new object passes through is Progressing, unless Argo CD calls it Degraded too.
type family []row

type row struct {
	// group is a pattern; kinds are patterns separated by spaces.
	group, kinds string
	judge        rule
}

func (r row) covers(kind schema.GroupKind) bool {
	return matches(kind.Group, r.group) && matches(kind.Kind, strings.Fields(r.kinds)...)
}

var operators = slices.Concat(
	argoProject, promoter, flux,
	certManager, externalSecrets, sealedSecrets,
	gatewayAPI, istio, knative,
	crossplane, configConnector, clusterAPI,
	keda, karpenter, prometheus,
	strimzi, cloudNativePG, rabbitMQ, elastic,
)

// operatorRule returns nil for a kind that no family covers. Whatever the row says, an old status is never Healthy.
func operatorRule(kind schema.GroupKind) func(field) Status {
	if !strings.Contains(kind.Group, ".") {
		return nil
	}
	i := slices.IndexFunc(operators, func(r row) bool { return r.covers(kind) })
	if i < 0 {
		return nil
	}
	return func(o field) Status {
		r := reportAt(o, o.key("status"))
		status := operators[i].judge(r)
		if status.Code == argo.HealthStatusHealthy && r.behind() {
			return progressing(notObserved)
		}
		return status
	}
}

// These rules are shared by several operators.
var (
	// ready is for a Ready condition that is false only on failure.
	ready = decidedBy("Ready")
	// eventuallyReady is for one that is also false while the object waits for something.
	eventuallyReady = firstOf(current, ifFailing("Ready"), needs("Ready"))

	pausedBySpec = ifSet("spec.paused", suspended, "It is paused")
	stillWaiting = otherwise(progressing, notReported)
)
