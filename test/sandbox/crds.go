package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/moorcd/moor/test/sandbox/programs"
)

// InstallMoor installs the CRDs that a Moor binary prints.
func (c *Cluster) InstallMoor(ctx context.Context, binary string) error {
	crds, err := printedCRDs(ctx, binary)
	if err != nil {
		return err
	}
	return c.install(ctx, crds)
}

// InstallMoorBriefly is InstallMoor with no schema for the generators of an ApplicationSet, which then take any field.
// That schema is most of the CRDs, and costs an API server more than its own start.
func (c *Cluster) InstallMoorBriefly(ctx context.Context, binary string) error {
	printed, err := printedCRDs(ctx, binary)
	if err != nil {
		return err
	}
	for _, crd := range printed {
		if crd.GetName() != "applicationsets.argoproj.io" {
			continue
		}
		versions, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
		for _, version := range versions.([]any) {
			open := map[string]any{"type": "object", "x-kubernetes-preserve-unknown-fields": true}
			path := []string{"schema", "openAPIV3Schema", "properties", "spec", "properties", "generators", "items"}
			if err := unstructured.SetNestedMap(version.(map[string]any), open, path...); err != nil {
				return err
			}
		}
	}
	return c.install(ctx, printed)
}

// knownCRDs has what each binary has printed.
var knownCRDs sync.Map

// printedCRDs returns copies that the caller may change.
func printedCRDs(ctx context.Context, binary string) (copies []*unstructured.Unstructured, err error) {
	known, found := knownCRDs.Load(binary)
	if !found {
		var printed bytes.Buffer
		cmd := exec.Command(binary, "install", "--crds-only", "--print")
		cmd.Stdout = &printed
		if err := programs.Run(ctx, cmd); err != nil {
			return nil, err
		}
		if known, err = decodeAll(printed.Bytes()); err != nil {
			return nil, err
		}
		knownCRDs.Store(binary, known)
	}
	for _, crd := range known.([]*unstructured.Unstructured) {
		copies = append(copies, crd.DeepCopy())
	}
	return copies, nil
}

func decodeAll(documents []byte) (objects []*unstructured.Unstructured, err error) {
	for decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(documents), 4096); ; {
		var object unstructured.Unstructured
		if err := decoder.Decode(&object.Object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		} else if len(object.Object) > 0 {
			objects = append(objects, &object)
		}
	}
}

// InstallCRDs applies CustomResourceDefinitions and waits until they are served.
func (c *Cluster) InstallCRDs(ctx context.Context, documents []byte) error {
	crds, err := decodeAll(documents)
	if err != nil {
		return err
	}
	return c.install(ctx, crds)
}

func (c *Cluster) install(ctx context.Context, crds []*unstructured.Unstructured) error {
	client := c.client.Resource(schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"})
	for _, crd := range crds {
		if _, err := client.Apply(ctx, crd.GetName(), crd, metav1.ApplyOptions{FieldManager: "kubectl"}); err != nil {
			return fmt.Errorf("apply %s: %w", crd.GetName(), err)
		}
	}
	return await(ctx, "the CRDs", c.daemons, func(ctx context.Context) error {
		for ; len(crds) > 0; crds = crds[1:] {
			crd, err := client.Get(ctx, crds[0].GetName(), metav1.GetOptions{})
			if err != nil {
				return err
			} else if !hasCondition(crd, "Established") {
				return fmt.Errorf("%s is not established", crd.GetName())
			}
		}
		return nil
	})
}
