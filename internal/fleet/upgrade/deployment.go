package upgrade

import (
	"context"
	"encoding/json"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/fence"
)

// deployment is the one that runs this agent.
type deployment struct {
	client          rest.Interface
	namespace, name string
}

func newDeployment(config *rest.Config, namespace, name string) (*deployment, error) {
	scheme := runtime.NewScheme()
	if err := appsv1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.APIPath, config.GroupVersion, config.NegotiatedSerializer = "/apis", &appsv1.SchemeGroupVersion, serializer.NewCodecFactory(scheme).WithoutConversion()
	config.Wrap(fence.Transport)
	client, err := rest.RESTClientFor(config)
	return &deployment{client, namespace, name}, err
}

func (d *deployment) read(ctx context.Context) (*appsv1.Deployment, error) {
	var stored appsv1.Deployment
	if err := d.client.Get().Namespace(d.namespace).Resource("deployments").Name(d.name).Do(ctx).Into(&stored); err != nil {
		return nil, fmt.Errorf("read Deployment %s: %w", d.name, err)
	}
	return &stored, nil
}

// write gives the very version that was read a course and an image.
func (d *deployment) write(ctx context.Context, read *appsv1.Deployment, c course, image string) (*appsv1.Deployment, error) {
	text, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	type object = map[string]any
	patch, err := json.Marshal(object{
		"metadata": metav1.ObjectMeta{ResourceVersion: read.ResourceVersion, Annotations: map[string]string{courseAnnotation: string(text)}},
		"spec":     object{"template": object{"spec": object{"containers": []object{{"name": containerName, "image": image}}}}},
	})
	if err != nil {
		return nil, err
	}
	var stored appsv1.Deployment
	err = d.client.Patch(types.StrategicMergePatchType).Namespace(d.namespace).Resource("deployments").Name(d.name).
		Param("fieldManager", control.FieldManager).Body(patch).Do(ctx).Into(&stored)
	if err != nil {
		return nil, fmt.Errorf("change Deployment %s: %w", d.name, err)
	}
	return &stored, nil
}
