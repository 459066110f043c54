package notify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/internal/notify/deliver"
)

// service is one that the ConfigMap has.
type service struct {
	deliver.Service
	key, kind string
}

var reference = regexp.MustCompile(`\$[\w-]+`)

// plainOptions are those whose values may be shown in an error. Any other may be a credential that is written out.
var plainOptions = []string{"host", "port", "from", "name", "icon", "apiurl", "enterprisebaseurl", "appid", "installationid"}

func (c *Config) readService(key, kind, name, value string, shared deliver.Shared) error {
	if strings.Contains(name, ".") || name == "" {
		return errors.New("the key must be service.TYPE or service.TYPE.NAME")
	}
	options, err := parseTree(value)
	if err != nil {
		return err
	}
	var missing []string
	resolve := func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(name string) string {
			secret, ok := c.secrets[name[1:]]
			if ok {
				return strings.TrimRight(secret, "\r\n")
			}
			// A dollar within a word may be part of a password.
			if slices.Contains(strings.Fields(text), name) {
				missing = append(missing, name[1:])
			}
			return name
		})
	}
	resolved, _ := mapTree(options, "", func(path, text string) (any, error) {
		if text = resolve(text); !slices.Contains(plainOptions, strings.ToLower(path[strings.LastIndex(path, ".")+1:])) {
			c.hide(text)
		}
		return text, nil
	})
	// A tree holds nothing that JSON cannot.
	encoded, _ := json.Marshal(resolved)
	opened, err := deliver.New(kind, encoded, shared)
	if len(missing) > 0 && !errors.Is(err, deliver.ErrUnsupported) {
		// The options of other recipients may be whole.
		c.report(key, fmt.Errorf("argocd-notifications-secret has no key %s", strings.Join(missing, ", ")))
	}
	if other, taken := c.services[name]; taken {
		return fmt.Errorf("%s has the name %s already", other.key, name)
	} else if err == nil {
		c.services[name] = service{opened, key, kind}
	}
	return err
}

// parseTree reads a YAML map, with its numbers as they are written.
func parseTree(value string) (tree map[string]any, err error) {
	if err := decode(value, &tree, "a map"); err != nil {
		return nil, err
	}
	tree = map[string]any{}
	return tree, yaml.Unmarshal([]byte(value), &tree, func(d *json.Decoder) *json.Decoder { d.UseNumber(); return d })
}

// hide has a value redacted, also where only the part of it that matters is quoted.
func (c *Config) hide(value string) {
	c.redactor.Add(strings.TrimSpace(value))
	parts := strings.Fields(value)
	if address, err := url.Parse(strings.TrimSpace(value)); err == nil && address.Host != "" {
		password, _ := address.User.Password()
		parts = append(strings.Split(address.Path, "/"), password, address.RawQuery)
		for _, values := range address.Query() {
			parts = append(parts, values...)
		}
	}
	for _, part := range parts {
		const longerThanWords = 10
		if len(part) >= longerThanWords {
			c.redactor.Add(part)
		}
	}
}

// Redact removes the configuration's secrets from a text.
func (c *Config) Redact(text string) string { return c.redactor.Text(text) }

// Send makes one attempt to deliver a message. Its error is a *deliver.Failure that holds no secret.
func (c *Config) Send(ctx context.Context, to Destination, m deliver.Message) error {
	found, err := find(c, c.services, "service", to.Service)
	if err != nil {
		return c.failure(deliver.Finalf("%w", err))
	}
	m.Recipient = to.Recipient
	return c.failure(found.Send(ctx, m))
}

func (c *Config) failure(err error) error {
	if err == nil {
		return nil
	}
	var safe deliver.Failure
	if failure, ok := errors.AsType[*deliver.Failure](err); ok {
		safe = *failure
	}
	safe.Err = errors.New(strings.Join(strings.Fields(c.Redact(err.Error())), " "))
	return &safe
}
