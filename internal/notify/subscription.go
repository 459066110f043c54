package notify

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/moorcd/moor/api/argo"
)

const (
	subscribePrefix     = "notifications.argoproj.io/subscribe."
	subscriptionsPrefix = "notifications.argoproj.io/subscriptions"
	// legacySuffix ends the oldest form, which Argo CD still reads on projects.
	legacySuffix = "recipients.argocd-notifications.argoproj.io"

	// These keep one app from flooding a service, and its record within the size of an annotation.
	maxSubscriptions = 200
	maxRecipient     = 512
)

// Destination is a recipient at a service. Some services need none.
type Destination struct{ Service, Recipient string }

// ParseDestination reads SERVICE or SERVICE:RECIPIENT.
func ParseDestination(text string) Destination {
	service, recipient, _ := strings.Cut(strings.TrimSpace(text), ":")
	return Destination{service, recipient}
}

func (d Destination) String() string { return strings.TrimSuffix(d.Service+":"+d.Recipient, ":") }

// Subscription is the wish that a destination hear of a trigger.
type Subscription struct {
	Trigger string
	To      Destination
}

// standing is an entry of the ConfigMap's subscriptions.
type standing struct {
	Recipients, Triggers []string
	Selector             string

	selector labels.Selector
}

func (c *Config) readSubscriptions(value string) error {
	var list []standing
	if err := decode(value, &list, "a list of entries with the lists recipients and triggers, and a selector"); err != nil {
		return err
	}
	for i, s := range list {
		var err error
		if s.selector, err = labels.Parse(s.Selector); err != nil {
			c.report("subscriptions", fmt.Errorf("[%d].selector: %w", i, err))
			continue
		}
		c.subscriptions = append(c.subscriptions, s)
	}
	return nil
}

// Subscriptions returns those of the ConfigMap, the app and its project, which may be nil. problems are about the
// annotations: the ConfigMap's are among the Config's.
func (c *Config) Subscriptions(app *argo.Application, project *argo.AppProject) (list []Subscription, problems []string) {
	w := wishes{config: c, found: map[Subscription]bool{}}
	for _, s := range c.subscriptions {
		if !s.selector.Matches(labels.Set(app.Labels)) {
			continue
		}
		triggers := s.Triggers
		if len(triggers) == 0 {
			triggers = c.defaults[""]
		}
		for _, trigger := range triggers {
			for _, recipient := range s.Recipients {
				if _, known := c.triggers[trigger]; known {
					w.found[Subscription{trigger, ParseDestination(recipient)}] = true
				}
			}
		}
	}
	if project != nil {
		w.read("project "+project.Name+": ", project.Annotations, true)
	}
	w.read("", app.Annotations, false)
	return slices.SortedFunc(maps.Keys(w.found), func(a, b Subscription) int {
		return cmp.Or(cmp.Compare(a.Trigger, b.Trigger), cmp.Compare(a.To.Service, b.To.Service), cmp.Compare(a.To.Recipient, b.To.Recipient))
	}), w.problems
}

// wishes collects the subscriptions of one app.
type wishes struct {
	config   *Config
	found    map[Subscription]bool
	problems []string
}

func (w *wishes) read(owner string, annotations map[string]string, legacy bool) {
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		var err error
		switch value := annotations[key]; {
		case strings.HasPrefix(key, subscribePrefix):
			err = w.readShort(strings.Split(key[len(subscribePrefix):], "."), value)
		case strings.HasPrefix(key, subscriptionsPrefix):
			err = w.readList(value)
		case legacy && strings.HasSuffix(key, legacySuffix):
			trigger := strings.Fields(strings.TrimSuffix(strings.TrimSuffix(key, legacySuffix), "."))
			for _, recipient := range split(value, ",") {
				to := ParseDestination(recipient)
				err = cmp.Or(err, w.add(trigger, to.Service, []string{to.Recipient}))
			}
		}
		if err != nil {
			w.problems = append(w.problems, w.config.Redact(fmt.Sprintf("%sannotation %s: %v", owner, key, err)))
		}
	}
}

// readShort takes SERVICE or TRIGGER.SERVICE.
func (w *wishes) readShort(names []string, value string) error {
	recipients := split(value, ";")
	if value == "" {
		recipients = []string{""}
	}
	if len(names) == 1 {
		return w.add(nil, names[0], recipients)
	}
	return w.add(names[:1], names[1], recipients)
}

func (w *wishes) readList(value string) error {
	var list []struct {
		Trigger      []string
		Destinations []struct {
			Service    string
			Recipients []string
		}
	}
	err := decode(value, &list, "a list of entries with the lists trigger and destinations")
	for _, entry := range list {
		for _, destination := range entry.Destinations {
			err = cmp.Or(err, w.add(entry.Trigger, destination.Service, destination.Recipients))
		}
	}
	return err
}

// add takes all that is valid, and returns the first fault.
func (w *wishes) add(triggers []string, service string, recipients []string) (fault error) {
	if len(triggers) == 0 {
		var own bool
		if triggers, own = w.config.defaults[service]; !own {
			triggers = w.config.defaults[""]
		}
	}
	if len(triggers) == 0 {
		return errors.New("it names no trigger, and there are no defaultTriggers")
	}
	if _, err := find(w.config, w.config.services, "service", service); err != nil {
		return err
	}
	for _, trigger := range slices.Compact(slices.Sorted(slices.Values(triggers))) {
		if _, err := find(w.config, w.config.triggers, "trigger", trigger); err != nil {
			fault = cmp.Or(fault, err)
			continue
		}
		for _, recipient := range recipients {
			if len(w.found) >= maxSubscriptions || len(recipient) > maxRecipient {
				return fmt.Errorf("an app can have %d subscriptions, and a recipient %d characters", maxSubscriptions, maxRecipient)
			}
			w.found[Subscription{trigger, Destination{service, recipient}}] = true
		}
	}
	return fault
}

func split(list, separator string) (items []string) {
	for item := range strings.SplitSeq(list, separator) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
