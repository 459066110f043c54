package why

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/health"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

// Object is a live object with all that it owns.
type Object struct {
	manifest.Key
	Health  argo.HealthStatusCode
	Message string
	Created time.Time
	// Trouble is a pod's.
	Trouble Trouble
	// Warning is its latest, if it has any.
	Warning  *Event
	Children []*Object
}

// Event is a warning that Kubernetes has recorded.
type Event struct {
	Reason, Message string
	At              time.Time
}

// Ailing reports whether a live object's health needs explaining.
func Ailing(code argo.HealthStatusCode) bool { return code != "" && code != argo.HealthStatusHealthy }

// worst returns the worst health at or below an object.
func (o *Object) worst() argo.HealthStatusCode {
	worst := o.Health
	for _, child := range o.Children {
		worst = health.Worse(worst, child.worst())
	}
	return worst
}

// graver puts the worse of two objects first, and of equal ones the newer.
func graver(a, b *Object) int {
	switch x, y := a.worst(), b.worst(); {
	case x == y:
		return cmp.Or(b.Created.Compare(a.Created), a.Compare(b.Key))
	case health.Worse(x, y) == x:
		return -1
	}
	return 1
}

func (f Facts) health() (reasons []rpc.Reason) {
	if !Ailing(f.App.Status.Health.Status) {
		return nil
	}
	objects := slices.Clone(f.Objects)
	if f.Objects == nil {
		for _, r := range f.App.Status.Resources {
			if r.Health != nil && !r.Hook && Ailing(r.Health.Status) {
				objects = append(objects, &Object{Key: manifest.KeyOfResource(&r), Health: r.Health.Status, Message: r.Health.Message})
			}
		}
	}
	slices.SortFunc(objects, graver)
	for _, o := range objects {
		reasons = append(reasons, f.trace(o))
	}
	return atMost(reasons, rpc.TopicHealth, "ailing object", "moor app tree "+f.Name)
}

// trace follows the gravest child from an object down to the cause.
func (f Facts) trace(root *Object) rpc.Reason {
	reason := rpc.Reason{Topic: rpc.TopicHealth, Text: sentence(because(fmt.Sprint(root.Key)+" is "+string(root.Health), root.Message)), Objects: []manifest.Key{root.Key}}
	add := func(text string) { reason.Details = append(reason.Details, oneLine(text, maxText)) }
	last, warned := root, root
	for {
		ailing := slices.DeleteFunc(slices.Clone(last.Children), func(child *Object) bool { return !Ailing(child.worst()) })
		if len(ailing) == 0 {
			break
		}
		last = slices.MinFunc(ailing, graver)
		text := last.Kind + " " + last.Name
		if last.Health != "" {
			text += " is " + string(last.Health)
		}
		alike := len(slices.DeleteFunc(ailing, func(o *Object) bool { return o.Kind != last.Kind || o.Health != last.Health })) - 1
		if alike == 1 {
			text += ", as is 1 more"
		} else if alike > 1 {
			text += fmt.Sprintf(", as are %d more", alike)
		}
		if last.Trouble.Text == "" {
			text = because(text, last.Message)
		}
		add(text)
		if reason.Objects = append(reason.Objects, last.Key); last.Warning != nil {
			warned = last
		}
	}
	if last.Trouble.Text != "" {
		add(last.Trouble.Text)
	}
	if e := warned.Warning; e != nil {
		add(fmt.Sprintf("Latest warning on the %s, %s: %s", warned.Kind, f.ago(e.At), because(e.Reason, e.Message)))
	}
	switch {
	case last.GroupKind() == manifest.ApplicationKind:
		reason.Next = "moor app why " + last.Namespace + "/" + last.Name
	case last.Trouble.Logged:
		reason.Next = fmt.Sprintf("moor app logs %s --kind Pod --name %s --container %s", f.Name, last.Name, last.Trouble.Container)
		if last.Trouble.Previous {
			reason.Next += " --previous"
		}
	}
	return reason
}
