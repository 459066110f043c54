package backup

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/moorcd/moor/internal/manifest"
)

// Action is what a restore does about one object.
type Action string

// The actions.
const (
	Create Action = "create"
	Change Action = "change"
	// Same is for an object that the cluster has as the backup does.
	Same Action = "same"
	// Leave is for an object that only the cluster has.
	Leave Action = "leave"
	// Wait is for an object that is being deleted. It can come back once it has gone.
	Wait Action = "wait"
	// Refused is for an object that the API server would not take. Nothing is restored then.
	Refused Action = "refused"
)

func (a Action) writes() bool { return a == Create || a == Change }

// Preview is what a restore would do. It holds names, and no values.
type Preview struct {
	From Origin `json:"from"`
	// Namespace is the control namespace that is restored into.
	Namespace string   `json:"namespace"`
	Items     []Item   `json:"items"`
	Warnings  []string `json:"warnings,omitempty"`
}

// Item is one object of a Preview.
type Item struct {
	manifest.Key
	Action Action `json:"action"`
	// Sets and Removes name the fields that change.
	Sets    []string `json:"sets,omitempty"`
	Removes []string `json:"removes,omitempty"`
	Notes   []string `json:"notes,omitempty"`
}

// Count returns how many objects have one of some actions.
func (p *Preview) Count(actions ...Action) (n int) {
	for _, item := range p.Items {
		if slices.Contains(actions, item.Action) {
			n++
		}
	}
	return n
}

// Heading says what is restored, and where to.
func (p *Preview) Heading() string {
	if p.From.exported() {
		return fmt.Sprintf("An export of Argo CD, into namespace %s.", p.Namespace)
	}
	return fmt.Sprintf("A backup of namespace %s, taken at %s by Moor %s, into namespace %s.", p.From.Namespace, p.From.Taken.Format(time.RFC3339), p.From.Moor, p.Namespace)
}

// Rows returns action, object and details for all objects but those that are the same.
func (p *Preview) Rows() (rows [][]string) {
	for _, item := range p.Items {
		var details []string
		if len(item.Sets) > 0 {
			details = append(details, "sets "+strings.Join(item.Sets, ", "))
		}
		if len(item.Removes) > 0 {
			details = append(details, "removes "+strings.Join(item.Removes, ", "))
		}
		if item.Action != Same {
			rows = append(rows, []string{string(item.Action), item.String(), strings.Join(append(details, item.Notes...), "; ")})
		}
	}
	return rows
}

// Summary counts the objects by action.
func (p *Preview) Summary() string {
	summary := fmt.Sprintf("%d to create, %d to change, %d the same, %d left alone", p.Count(Create), p.Count(Change), p.Count(Same), p.Count(Leave))
	if n := p.Count(Wait); n > 0 {
		summary += fmt.Sprintf(", %d being deleted", n)
	}
	if n := p.Count(Refused); n > 0 {
		summary += fmt.Sprintf(", %d refused", n)
	}
	return summary + "."
}
