// Package rbac holds the commands that try out a policy, with no server and no cluster.
package rbac

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/words"
)

type commands struct {
	command.Streams
	file string
}

// Command returns moor rbac.
func Command(streams command.Streams) *cobra.Command {
	c := &commands{Streams: streams}
	cmd := command.Group("rbac", "Try out a policy, with no server and no cluster", c.can(), c.validate())
	cmd.PersistentFlags().StringVar(&c.file, "policy-file", "", "file with lines of policy, or with the ConfigMap "+access.ConfigMap+"; - is standard input")
	return cmd
}

var kindField = regexp.MustCompile(`(?m)(^|")kind"?:`)

// read returns the file as the data of a ConfigMap.
func (c *commands) read() (data map[string]string, err error) {
	var content []byte
	switch c.file {
	case "":
		return nil, errors.New("name the policy with --policy-file")
	case "-":
		content, err = io.ReadAll(c.In)
	default:
		content, err = os.ReadFile(c.file)
	}
	if err != nil {
		return nil, err
	}
	text, err := manifest.Text(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.file, err)
	} else if !kindField.MatchString(string(text)) {
		return map[string]string{access.RulesKey: string(text)}, nil
	}
	objects, err := manifest.Decode(c.file, content)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(objects, func(o *manifest.Object) bool {
		return o.Kind == "ConfigMap" && (o.Name == access.ConfigMap || len(objects) == 1)
	})
	if i < 0 {
		return nil, fmt.Errorf("%s has no ConfigMap %s", c.file, access.ConfigMap)
	}
	binary, _ := manifest.Field(objects[i].Body(), "binaryData").(map[string]any)
	c.report(access.Unread(binary))
	values, _ := manifest.Field(objects[i].Body(), "data").(map[string]any)
	data = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		var isText bool
		if data[key], isText = values[key].(string); !isText && values[key] != nil {
			return nil, fmt.Errorf("%s: data.%s is not text; put it in quotes", objects[i].Describe(), key)
		}
	}
	return data, nil
}

func (c *commands) report(problems []access.Problem) {
	for _, problem := range problems {
		_, _ = fmt.Fprintf(c.Err, "%s: %s\n", map[bool]string{true: "error", false: "warning"}[problem.Invalid], words.Plain(problem.String()))
	}
}

// parse prints the policy's problems, and fails if it is invalid.
func (c *commands) parse(data map[string]string) (*access.Policy, error) {
	policy := access.Parse(data, nil)
	if c.report(policy.Problems()); !policy.Valid() {
		return nil, errors.New("the policy is invalid")
	}
	return policy, nil
}

func (c *commands) validate() *cobra.Command {
	return &cobra.Command{
		Use: "validate", Short: "List a policy's faults, and fail if it is invalid", Args: cobra.NoArgs,
		Example: "  moor rbac validate --policy-file argocd-rbac-cm.yaml\n  kubectl -n argocd get cm argocd-rbac-cm -o yaml | moor rbac validate --policy-file -",
		RunE: func(*cobra.Command, []string) error {
			data, err := c.read()
			if err == nil {
				_, err = c.parse(data)
			}
			if err == nil {
				_, err = fmt.Fprintln(c.Out, "Policy is valid.")
			}
			return err
		},
	}
}

func (c *commands) can() *cobra.Command {
	var defaultRole string
	var quiet bool
	cmd := &cobra.Command{
		Use: "can SUBJECT ACTION RESOURCE [OBJECT]", Short: "Print Yes if a policy gives a right, or print No and exit with 1", Args: cobra.RangeArgs(3, 4),
		Example: "  moor rbac can role:developer sync applications shop/web --policy-file policy.csv",
		RunE: func(cmd *cobra.Command, args []string) error {
			resource, object := access.Resource(args[2]), strings.Join(args[3:], "")
			if !slices.Contains(access.Resources, resource) {
				return fmt.Errorf("%q is none of the resources %v", resource, access.Resources)
			}
			if object == "" || object == "*" {
				object = "*"
				if slices.Contains(access.OfApps, resource) {
					object = "*/*"
				}
			}
			data, err := c.read()
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("default-role") {
				data[access.DefaultKey] = defaultRole
			}
			policy, err := c.parse(data)
			if err != nil {
				return err
			}
			answer := "Yes"
			if !policy.Rights(access.User{Name: args[0]}, nil)(resource, args[1], object) {
				answer, err = "No", command.Exit{Code: 1}
			}
			if !quiet {
				_, _ = fmt.Fprintln(c.Out, answer)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&defaultRole, "default-role", "", "role in place of policy.default")
	cmd.Flags().BoolVarP(&quiet, "quiet", "q", false, "answer only by the exit code")
	return cmd
}
