package manifest

import (
	"bytes"
	"encoding/json"
	"slices"
)

// podSpec returns the pod specification in a Pod, a workload or a CronJob, or nil.
func podSpec(body any) map[string]any {
	for _, path := range [][]string{{"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"}, {"spec"}} {
		if spec, ok := Field(body, path...).(map[string]any); ok && spec["containers"] != nil {
			return spec
		}
	}
	return nil
}

func items(value any, path ...string) []any {
	list, _ := Field(value, path...).([]any)
	return list
}

func containers(spec map[string]any) []any {
	return slices.Concat(items(spec, "initContainers"), items(spec, "containers"))
}

// Images returns the sorted container images in an object's JSON.
func Images(data []byte) []string {
	var body map[string]any
	if !bytes.Contains(data, []byte(`"containers"`)) || json.Unmarshal(data, &body) != nil {
		return nil
	}
	return ImagesIn(body)
}

// ImagesIn returns the sorted container images of a decoded object.
func ImagesIn(body map[string]any) []string {
	var images []string
	for _, container := range containers(podSpec(body)) {
		if image, ok := Field(container, "image").(string); ok && image != "" {
			images = append(images, image)
		}
	}
	slices.Sort(images)
	return slices.Compact(images)
}

// Uses reports whether the pods of an object need a ConfigMap or Secret of their namespace.
func Uses(body map[string]any, config Key) bool {
	spec := podSpec(body)
	volume, prefix := []string{"configMap", "name"}, "configMap"
	var names []any
	if config.GroupKind() == SecretKind {
		volume, prefix = []string{"secret", "secretName"}, "secret"
		for _, ref := range items(spec, "imagePullSecrets") {
			names = append(names, Field(ref, "name"))
		}
	}
	for _, v := range items(spec, "volumes") {
		names = append(names, Field(v, volume...))
		if sources, _ := v.(map[string]any); prefix == "secret" {
			// A storage driver's credentials.
			for _, source := range sources {
				names = append(names, Field(source, "secretName"), Field(source, "secretRef", "name"), Field(source, "nodePublishSecretRef", "name"))
			}
		}
		for _, source := range items(v, "projected", "sources") {
			names = append(names, Field(source, prefix, "name"))
		}
	}
	for _, container := range containers(spec) {
		for _, from := range items(container, "envFrom") {
			names = append(names, Field(from, prefix+"Ref", "name"))
		}
		for _, variable := range items(container, "env") {
			names = append(names, Field(variable, "valueFrom", prefix+"KeyRef", "name"))
		}
	}
	return slices.ContainsFunc(names, func(name any) bool { return name == config.Name })
}
