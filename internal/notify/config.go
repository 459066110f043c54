// Package notify turns argocd-notifications-cm and the state of an app into messages. It decides what is due and what
// it says; the package deliver sends it.
package notify

import (
	"context"
	_ "embed" // For the built-in triggers and templates.
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/notify/deliver"
)

// Language fills in Go templates, within limits of work and memory. One serves one message.
type Language interface {
	// Check says why a text is not a template, or nil.
	Check(text string) error
	// Parts returns in turn the template's own text and a computed value.
	Parts(text string, variables map[string]any) ([]string, error)
}

// Input is what a configuration is made from.
type Input struct {
	ConfigMap map[string]string
	Secret    map[string][]byte
	Shared    deliver.Shared
	// Language returns one that stops when ctx ends.
	Language func(ctx context.Context) (Language, error)
}

// Config is a parsed configuration. Nobody changes it.
type Config struct {
	// Problems are in the order of their keys. Each stops only what uses its key.
	Problems []Problem
	// Timed says that a trigger may come true as time passes, with no change to its app.
	Timed bool

	language  func(context.Context) (Language, error)
	triggers  map[string]trigger
	templates map[string]template
	services  map[string]service
	// broken holds why a trigger, a template or a service cannot be used, by TYPE.NAME.
	broken map[string]error

	subscriptions []standing
	// defaults are the triggers of a subscription that names none, by service. Those under "" are for all others.
	defaults         map[string][]string
	context, secrets map[string]string
	redactor         manifest.Redactor
}

// Problem is a fault in one key of the ConfigMap.
type Problem struct {
	Key, Reason string
	// Unsupported says that the key is valid for Argo CD.
	Unsupported bool
}

func (p Problem) String() string { return p.Key + ": " + p.Reason }

//go:embed builtin.yaml
var builtInText []byte

var builtIn = sync.OnceValue(func() (keys map[string]string) {
	if err := yaml.Unmarshal(builtInText, &keys); err != nil {
		panic(err)
	}
	return keys
})

// Parse reads a configuration, with the built-in triggers and templates for the names that it lacks. It makes no request.
func Parse(in Input) *Config {
	c := &Config{
		language: in.Language, triggers: map[string]trigger{}, templates: map[string]template{}, services: map[string]service{},
		broken: map[string]error{}, defaults: map[string][]string{}, secrets: map[string]string{},
	}
	for key, value := range in.Secret {
		c.secrets[key] = string(value)
		c.hide(string(value))
	}
	keys := maps.Clone(builtIn())
	maps.Copy(keys, in.ConfigMap)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if err := c.read(key, keys[key], in); err != nil {
			c.report(key, err)
		}
	}
	c.checkNames()
	slices.SortStableFunc(c.Problems, func(a, b Problem) int { return strings.Compare(a.Key, b.Key) })
	return c
}

var errUnknownKey = errors.New("the key is not one that Moor reads")

func (c *Config) read(key, value string, in Input) (err error) {
	kind, name, _ := strings.Cut(key, ".")
	switch {
	case key == "context":
		return decode(value, &c.context, "a map of names to texts")
	case key == "subscriptions":
		return c.readSubscriptions(value)
	case kind == "defaultTriggers":
		var names []string
		err = decode(value, &names, "a list of names")
		c.defaults[name] = names
		return err
	case kind == "trigger":
		err = c.readTrigger(name, value)
	case kind == "template":
		_, given := in.ConfigMap[key]
		err = c.readTemplate(name, value, !given)
	case kind == "service":
		serviceType, alias, named := strings.Cut(name, ".")
		if named {
			name = alias
		}
		err = c.readService(key, serviceType, name, value, in.Shared)
	default:
		return errUnknownKey
	}
	if err != nil {
		c.broken[kind+"."+name] = fmt.Errorf("%s: %w", key, err)
	}
	return err
}

func (c *Config) report(key string, err error) {
	unsupported := errors.Is(err, deliver.ErrUnsupported) || errors.Is(err, errUnknownKey)
	c.Problems = append(c.Problems, Problem{Key: key, Reason: c.Redact(err.Error()), Unsupported: unsupported})
}

// decode reads YAML. want describes the shape, for an error.
func decode(value string, into any, want string) error {
	if _, err := yaml.YAMLToJSON([]byte(value)); err != nil {
		return fmt.Errorf("it is not valid: %w", err)
	}
	if yaml.Unmarshal([]byte(value), into) != nil {
		return errors.New("it must be " + want)
	}
	return nil
}

// find returns the trigger, template or service of a name, or says why there is none.
func find[T any](c *Config, among map[string]T, kind, name string) (T, error) {
	found, ok := among[name]
	if ok {
		return found, nil
	}
	if err := c.broken[kind+"."+name]; err != nil {
		return found, err
	}
	return found, fmt.Errorf("there is no %s %q", kind, name)
}

// checkNames reports the names that lead nowhere. One that leads to a broken key has been reported there.
func (c *Config) checkNames() {
	check := func(key, kind, name string, found bool) {
		if !found && c.broken[kind+"."+name] == nil {
			c.report(key, fmt.Errorf("there is no %s %q", kind, name))
		}
	}
	checkTriggers := func(key string, names []string) {
		for _, name := range names {
			_, found := c.triggers[name]
			check(key, "trigger", name, found || strings.HasPrefix(name, NoticePrefix))
		}
	}
	for name, conditions := range c.triggers {
		for _, condition := range conditions {
			for _, template := range condition.Send {
				check("trigger."+name, "template", template, c.templates[template].sections != nil)
			}
		}
	}
	for service, names := range c.defaults {
		checkTriggers(strings.TrimSuffix("defaultTriggers."+service, "."), names)
	}
	for _, s := range c.subscriptions {
		checkTriggers("subscriptions", s.Triggers)
		for _, recipient := range s.Recipients {
			name := ParseDestination(recipient).Service
			check("subscriptions", "service", name, c.services[name].Service != nil)
		}
	}
}

// Triggers returns the names of those that can be used, in order.
func (c *Config) Triggers() []string { return slices.Sorted(maps.Keys(c.triggers)) }

// Templates returns the names of those that can be used, in order.
func (c *Config) Templates() []string { return slices.Sorted(maps.Keys(c.templates)) }

// Services returns the names of those that can be used, in order.
func (c *Config) Services() []string { return slices.Sorted(maps.Keys(c.services)) }

// CheckTrigger says why a trigger cannot be used, or nil.
func (c *Config) CheckTrigger(name string) error {
	_, err := find(c, c.triggers, "trigger", name)
	return c.failure(err)
}
