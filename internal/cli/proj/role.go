package proj

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/cli/command"
)

func named(name string) func(argo.ProjectRole) bool {
	return func(role argo.ProjectRole) bool { return role.Name == name }
}

func roleOf(spec *argo.AppProjectSpec, name string) (*argo.ProjectRole, error) {
	if i := slices.IndexFunc(spec.Roles, named(name)); i >= 0 {
		return &spec.Roles[i], nil
	}
	return nil, fmt.Errorf("it has no role %q; see 'moor proj role list'", name)
}

// readRole takes the names of a project and of a role.
func (c commands) readRole(ctx context.Context, args []string) (*argo.ProjectRole, error) {
	project, err := c.read(ctx, args[0])
	if err != nil {
		return nil, err
	}
	role, err := roleOf(&project.Spec, args[1])
	if err != nil {
		return nil, fmt.Errorf("project %s: %w", args[0], err)
	}
	return role, nil
}

// editingRole returns a command that edits the role which its first two arguments name. edit gets all the arguments.
func (c commands) editingRole(use, short, example string, edit func(role *argo.ProjectRole, args []string) (string, error)) *cobra.Command {
	return c.leaf(use, short, example, func(ctx context.Context, args []string) error {
		return c.change(ctx, args[0], func(spec *argo.AppProjectSpec) (string, error) {
			role, err := roleOf(spec, args[1])
			if err != nil {
				return "", err
			}
			return edit(role, args)
		})
	})
}

func (c commands) listRoles() *cobra.Command {
	var output command.Output
	cmd := c.leaf("list PROJECT", "List a project's roles", "role list shop", func(ctx context.Context, args []string) error {
		project, err := c.read(ctx, args[0])
		if err != nil {
			return err
		}
		roles := append([]argo.ProjectRole{}, project.Spec.Roles...)
		return output.Print(c.Out, roles, func() error {
			if output.Form == "name" {
				return c.say(texts(roles, func(role argo.ProjectRole) string { return role.Name })...)
			}
			rows := [][]string{{"ROLE-NAME", "DESCRIPTION"}}
			for _, role := range roles {
				rows = append(rows, []string{role.Name, role.Description})
			}
			return command.Table(c.Out, rows)
		})
	})
	output.Bind(cmd, "wide", "name")
	return cmd
}

func (c commands) getRole() *cobra.Command {
	var output command.Output
	cmd := c.leaf("get PROJECT ROLE", "Show a role's policies, groups and tokens", "role get shop ci", func(ctx context.Context, args []string) error {
		role, err := c.readRole(ctx, args)
		if err != nil {
			return err
		}
		return output.Print(c.Out, role, func() error {
			implied := fmt.Sprintf("p, %s, projects, get, %s, allow", access.RoleSubject(args[0], role.Name), args[0])
			groups := texts(role.Groups, func(group string) string { return "  - " + group })
			if len(groups) == 0 {
				groups = []string{none}
			}
			head := []string{"Role Name:     " + role.Name, "Description:   " + role.Description, "Policies:", implied}
			if err := c.say(slices.Concat(head, role.Policies, []string{"Groups:"}, groups, []string{"JWT Tokens:"})...); err != nil {
				return err
			}
			return command.Table(c.Out, tokenRows(role.JWTTokens, false))
		})
	})
	output.Bind(cmd, "wide")
	return cmd
}

func (c commands) createRole() *cobra.Command {
	var description string
	cmd := c.editing("create PROJECT NAME", "Create a role that may only see its project", "role create shop ci --description 'The pipeline'",
		func(spec *argo.AppProjectSpec, args []string) (string, error) {
			if slices.ContainsFunc(spec.Roles, named(args[0])) {
				return "", unchanged(fmt.Sprintf("Role '%s' already exists", args[0]))
			}
			spec.Roles = append(spec.Roles, argo.ProjectRole{Name: args[0], Description: description})
			return fmt.Sprintf("Role '%s' created", args[0]), nil
		})
	cmd.Flags().StringVar(&description, "description", "", "what the role is for")
	return cmd
}

func (c commands) deleteRole() *cobra.Command {
	return c.editing("delete PROJECT ROLE", "Delete a role, which revokes its tokens", "role delete shop ci",
		func(spec *argo.AppProjectSpec, args []string) (string, error) {
			if !slices.ContainsFunc(spec.Roles, named(args[0])) {
				return "", unchanged(fmt.Sprintf("Role '%s' does not exist in project", args[0]))
			}
			spec.Roles = slices.DeleteFunc(spec.Roles, named(args[0]))
			return fmt.Sprintf("Role '%s' deleted", args[0]), nil
		})
}

func (c commands) addPolicy() *cobra.Command {
	return c.policy("add-policy", "Add a rule to a role", true)
}

func (c commands) removePolicy() *cobra.Command {
	return c.policy("remove-policy", "Remove a rule from a role", false)
}

func (c commands) policy(name, short string, adding bool) *cobra.Command {
	var resource, action, object, effect string
	cmd := c.editingRole(name+" PROJECT ROLE", short, "role "+name+" shop ci --action sync --object 'web-*'",
		func(role *argo.ProjectRole, args []string) (string, error) {
			if action == "" || object == "" {
				return "", errors.New("a rule needs --action and --object")
			}
			line := fmt.Sprintf("p, %s, %s, %s, %s/%s, %s", access.RoleSubject(args[0], role.Name), resource, action, args[0], object, effect)
			same := func(other string) bool {
				return strings.ReplaceAll(other, " ", "") == strings.ReplaceAll(line, " ", "")
			}
			what, where := fmt.Sprintf("Policy '%s'", line), fmt.Sprintf("role '%s'", role.Name)
			if adding {
				return add(&role.Policies, line, same, what, where)
			}
			return remove(&role.Policies, same, what, where)
		})
	flags := cmd.Flags()
	flags.StringVarP(&resource, "resource", "r", "applications", "applications, applicationsets, logs, exec, repositories or clusters")
	flags.StringVarP(&action, "action", "a", "", "the action, such as get, sync or *")
	flags.StringVarP(&object, "object", "o", "", "the object within the project, where * matches anything")
	flags.StringVarP(&effect, "permission", "p", "allow", "allow or deny")
	return cmd
}

func (c commands) addGroup() *cobra.Command {
	return c.editingRole("add-group PROJECT ROLE GROUP", "Give a role to a group of the identity provider", "role add-group shop developer shop-team",
		func(role *argo.ProjectRole, args []string) (string, error) {
			return toggle(&role.Groups, args[2], true, fmt.Sprintf("Group '%s'", args[2]), fmt.Sprintf("role '%s'", role.Name))
		})
}

func (c commands) removeGroup() *cobra.Command {
	return c.editingRole("remove-group PROJECT ROLE GROUP", "Take a role from a group", "role remove-group shop developer shop-team",
		func(role *argo.ProjectRole, args []string) (string, error) {
			return toggle(&role.Groups, args[2], false, fmt.Sprintf("Group '%s'", args[2]), fmt.Sprintf("role '%s'", role.Name))
		})
}
