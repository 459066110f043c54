package api

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/moorcd/moor/internal/rpc"
)

// EventsOf lists the Events of an object of the control plane, oldest first.
func (e *Env) EventsOf(ctx context.Context, object metav1.Object) (*rpc.EventList, error) {
	list, selector := &rpc.EventList{}, fields.OneTermEqualSelector("involvedObject.uid", string(object.GetUID()))
	if err := e.Plane.Core.Get().Namespace(object.GetNamespace()).Resource("events").Param("fieldSelector", selector.String()).Do(ctx).Into(list); err != nil {
		return nil, fmt.Errorf("list the Events of %s: %w", object.GetName(), err)
	}
	slices.SortFunc(list.Items, func(a, b corev1.Event) int {
		if order := a.LastTimestamp.Compare(b.LastTimestamp.Time); order != 0 {
			return order
		}
		return strings.Compare(a.Name, b.Name)
	})
	return list, nil
}
