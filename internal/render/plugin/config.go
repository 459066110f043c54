package plugin

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"sigs.k8s.io/yaml"
)

// Config is a ConfigManagementPlugin file. Its spec.parameters is not read: it
// describes a form, and its defaults are never passed to the commands.
type Config struct {
	Kind     string `json:"kind"`
	Metadata struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Spec struct {
		Version  string  `json:"version"`
		Init     Command `json:"init"`
		Generate Command `json:"generate"`
		Discover struct {
			FileName string `json:"fileName"`
			Find     struct {
				Glob    string   `json:"glob"`
				Command []string `json:"command"`
				Args    []string `json:"args"`
			} `json:"find"`
		} `json:"discover"`
		PreserveFileMode bool `json:"preserveFileMode"`
		ProvideGitCreds  bool `json:"provideGitCreds"`
	} `json:"spec"`
}

// Command is a program and its arguments. No shell reads them.
type Command struct {
	Command []string `json:"command"`
	Args    []string `json:"args"`
}

// ParseConfig reads and checks a ConfigManagementPlugin file.
func ParseConfig(data []byte) (Config, error) {
	var c Config
	if err := yaml.Unmarshal(data, &c); err != nil {
		return c, err
	}
	switch {
	case c.Kind != "ConfigManagementPlugin":
		return c, fmt.Errorf("kind is %q, not ConfigManagementPlugin", c.Kind)
	case c.Metadata.Name == "":
		return c, errors.New("metadata.name is missing")
	case strings.ContainsAny(c.Name(), `/\`):
		return c, errors.New("metadata.name and spec.version name a socket, so they cannot have a slash")
	case len(c.Spec.Generate.Command) == 0:
		return c, errors.New("spec.generate.command is missing")
	case !doublestar.ValidatePattern(c.Spec.Discover.FileName):
		return c, errors.New("spec.discover.fileName is not a valid pattern")
	case !doublestar.ValidatePattern(c.Spec.Discover.Find.Glob):
		return c, errors.New("spec.discover.find.glob is not a valid pattern")
	}
	return c, nil
}

// Name is what an app calls the plugin.
func (c Config) Name() string {
	if c.Spec.Version == "" {
		return c.Metadata.Name
	}
	return c.Metadata.Name + "-" + c.Spec.Version
}

// refusal says why the plugin may not generate. Its sidecar still runs and says
// so for each app, since a plugin that is absent would leave them to another tool.
func (c Config) refusal() string {
	if !c.Spec.ProvideGitCreds {
		return ""
	}
	return "spec.provideGitCreds is refused, because Moor never gives a repository's credentials to a plugin; " +
		"remove it, and mount credentials of the plugin's own into its sidecar"
}
