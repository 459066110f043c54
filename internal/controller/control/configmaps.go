package control

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/cache"
)

// OnConfigMap is called before the plane runs. It has a function told of each change of one of the ConfigMaps that
// configure Moor. One that has just come has no before, one that has gone no after. It must not block.
func (p *Plane) OnConfigMap(name string, listener func(before, after *corev1.ConfigMap)) {
	tell := func(before, after any) {
		if last, ok := before.(cache.DeletedFinalStateUnknown); ok {
			before = last.Obj
		}
		old, had := before.(*corev1.ConfigMap)
		current, has := after.(*corev1.ConfigMap)
		if had && old.Name == name || has && current.Name == name {
			listener(old, current)
		}
	}
	// It fails only on an informer that has stopped.
	_, _ = p.setup.configMaps.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(object any) { tell(nil, object) }, UpdateFunc: tell, DeleteFunc: func(object any) { tell(object, nil) },
	})
}
