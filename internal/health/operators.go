package health

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/api/argo"
)

// family is the table of one operator, or of several with one subject. The first row that matches a kind decides.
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
	databases, messaging, processing, numaproj, storage, networking, threeScale,
	openShift, kruise, runtimes, delivery, policies, observability, services,
)

// plainRows has the numbers of the rows for each group that is spelled out, and patternRows those of the others. Every
// object is looked up, so a scan of all rows would show.
var plainRows, patternRows = func() (map[string][]int, []int) {
	plain, patterns := map[string][]int{}, []int(nil)
	for i, r := range operators {
		if strings.Contains(r.group, "*") {
			patterns = append(patterns, i)
		} else {
			plain[r.group] = append(plain[r.group], i)
		}
	}
	return plain, patterns
}()

// rowFor returns the number of the first row that covers a kind, or -1.
func rowFor(kind schema.GroupKind) int {
	first := -1
	for _, rows := range [][]int{plainRows[kind.Group], patternRows} {
		for _, i := range rows {
			if (first < 0 || i < first) && operators[i].covers(kind) {
				first = i
			}
		}
	}
	return first
}

// countsOtherwise has the kinds whose status.observedGeneration does not say which generation the status describes, and
// may stay behind for good. KServe copies it from a workload; KubeVirt gives the one with which the machine was started.
var countsOtherwise = map[schema.GroupKind]bool{
	{Group: "serving.kserve.io", Kind: "InferenceService"}: true,
	{Group: "kubevirt.io", Kind: "VirtualMachine"}:         true,
}

// operatorRule returns nil for a kind that no family covers. Whatever the row says, an old status is never Healthy.
func operatorRule(kind schema.GroupKind) func(field) Status {
	if !strings.Contains(kind.Group, ".") {
		return nil
	}
	i := rowFor(kind)
	if i < 0 {
		return nil
	}
	return func(o field) Status {
		r := reportAt(o, o.key("status"))
		if fields, ok := r.status.value.(map[string]any); ok && countsOtherwise[kind] {
			fields = maps.Clone(fields)
			delete(fields, "observedGeneration")
			r.status.value = fields
		}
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

	// availableUnlessDegraded is for the three conditions that operators in the style of OpenShift's have.
	availableUnlessDegraded = firstOf(current, ifTrue("Degraded", degraded), ifTrue("Progressing", progressing), needs("Available"))

	pausedBySpec = ifSet("spec.paused", suspended, "It is paused")
	stillWaiting = otherwise(progressing, notReported)
)
