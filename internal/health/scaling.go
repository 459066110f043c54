package health

import "encoding/json"

func autoscaler(o field) Status {
	all := autoscalerConditions(o)
	for _, c := range all {
		switch c.reason {
		case "FailedGetScale", "FailedUpdateScale", "FailedGetResourceMetric", "FailedGetObjectMetric",
			"FailedGetPodsMetric", "FailedGetExternalMetric", "FailedComputeMetricsReplicas", "InvalidSelector":
			return degraded(c.explain())
		}
	}
	for _, c := range all {
		if (c.name == "AbleToScale" || c.name == "ScalingLimited") && c.isTrue() {
			return healthy(c.message)
		}
	}
	return progressing("Waiting to be able to scale")
}

// autoscalerConditions reads any version. autoscaling/v1 has no field for conditions and keeps them in an annotation.
func autoscalerConditions(o field) conditions {
	if o.at("apiVersion").text() != "autoscaling/v1" {
		return o.at("status.conditions").conditions()
	}
	annotation := o.at("metadata.annotations").key("autoscaling.alpha.kubernetes.io/conditions")
	if annotation.present() && json.Unmarshal([]byte(annotation.text()), &annotation.value) != nil {
		annotation.complain("JSON")
	}
	return annotation.conditions()
}

func disruptionBudget(o field) Status {
	all := o.at("status.conditions").conditions()
	if len(all) == 0 {
		return progressing("Waiting for a status")
	}
	for _, c := range all {
		// A budget may allow no disruption on purpose.
		if c.isFalse() && c.reason != "InsufficientPods" {
			return degraded(c.explain())
		}
	}
	return healthy("")
}
