package proj

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func (c commands) create() *cobra.Command {
	var file string
	var upsert bool
	flags := newSpecFlags()
	cmd := c.leaf("create [NAME]", "Create a project from flags or from a file",
		"create shop --src 'https://git.example.com/shop/*' --dest https://kubernetes.default.svc,shop\ncreate -f project.yaml --upsert",
		func(ctx context.Context, args []string) (err error) {
			var projects []*argo.AppProject
			switch {
			case file != "":
				if projects, err = command.ReadObjects[argo.AppProject](c.Streams, file, "AppProject"); err != nil {
					return err
				}
			case len(args) == 0:
				return errors.New("name the project, or give a file with --file")
			default:
				projects = append(projects, &argo.AppProject{ObjectMeta: metav1.ObjectMeta{Name: args[0]}})
			}
			for _, project := range projects {
				if len(args) > 0 && args[0] != project.Name {
					return fmt.Errorf("%s holds the project %q, not %q; leave the name out", file, project.Name, args[0])
				}
				if err := flags.apply(&project.Spec); err != nil {
					return err
				}
			}
			for _, project := range projects {
				if _, err := rpc.CreateProject.Call(ctx, c, &rpc.ProjectCreateRequest{Project: project, Upsert: upsert}); err != nil {
					return err
				}
			}
			return nil
		})
	cmd.Flags().AddFlagSet(flags.FlagSet)
	cmd.Flags().StringVarP(&file, "file", "f", "", "file with the project, or - for standard input")
	cmd.Flags().BoolVar(&upsert, "upsert", false, "replace the spec of a project of that name that differs")
	return cmd
}

func (c commands) set() *cobra.Command {
	flags := newSpecFlags()
	cmd := c.leaf("set PROJECT", "Replace the parts of a project that flags name", "set shop --description 'The shop team' --dest '*,shop-*'",
		func(ctx context.Context, args []string) error {
			if len(flags.given()) == 0 {
				return errors.New("no flag says what to set; see 'moor proj set --help'")
			}
			return c.change(ctx, args[0], func(spec *argo.AppProjectSpec) (string, error) {
				return fmt.Sprintf("Project '%s' updated", args[0]), flags.apply(spec)
			})
		})
	cmd.Flags().AddFlagSet(flags.FlagSet)
	return cmd
}

// specFlags are the flags that set parts of a project's spec.
type specFlags struct {
	*pflag.FlagSet
	description   string
	orphans, warn bool
}

func newSpecFlags() *specFlags {
	f := &specFlags{FlagSet: pflag.NewFlagSet("", pflag.ContinueOnError)}
	f.StringVar(&f.description, "description", "", "what the project is for")
	f.StringArrayP("src", "s", nil, "pattern of permitted repositories; may be repeated")
	f.StringArrayP("dest", "d", nil, "permitted SERVER,NAMESPACE; may be repeated")
	f.StringArray("dest-service-accounts", nil, "SERVER,NAMESPACE,ACCOUNT to impersonate; may be repeated")
	f.StringArray("allow-cluster-resource", nil, "permitted cluster-scoped KIND, GROUP/KIND or GROUP/KIND/NAME; may be repeated")
	f.StringArray("deny-cluster-resource", nil, "forbidden cluster-scoped KIND, GROUP/KIND or GROUP/KIND/NAME; may be repeated")
	f.StringArray("allow-namespaced-resource", nil, "permitted namespaced KIND or GROUP/KIND; may be repeated")
	f.StringArray("deny-namespaced-resource", nil, "forbidden namespaced KIND or GROUP/KIND; may be repeated")
	f.StringSlice("source-namespaces", nil, "other namespaces whose apps may use the project")
	f.StringSlice("signature-keys", nil, "IDs of the GPG keys that may sign commits")
	f.BoolVar(&f.orphans, "orphaned-resources", false, "report objects that belong to no app")
	f.BoolVar(&f.warn, "orphaned-resources-warn", false, "give the project's apps a warning about such objects")
	return f
}

func (f *specFlags) given() (flags []*pflag.Flag) {
	f.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			flags = append(flags, flag)
		}
	})
	return flags
}

func (f *specFlags) apply(spec *argo.AppProjectSpec) (err error) {
	for _, flag := range f.given() {
		var values []string
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		switch flag.Name {
		case "description":
			spec.Description = f.description
		case "src":
			spec.SourceRepos = values
		case "source-namespaces":
			spec.SourceNamespaces = values
		case "signature-keys":
			spec.SignatureKeys, err = parseEach(values, ",", 1, 1, "a key's ID", func(p []string) argo.SignatureKey { return argo.SignatureKey{KeyID: p[0]} })
		case "dest":
			spec.Destinations, err = parseEach(values, ",", 2, 2, "SERVER,NAMESPACE", func(p []string) argo.ApplicationDestination {
				return argo.ApplicationDestination{Server: p[0], Namespace: p[1]}
			})
		case "dest-service-accounts":
			spec.DestinationServiceAccounts, err = parseEach(values, ",", 3, 3, "SERVER,NAMESPACE,ACCOUNT", func(p []string) argo.ApplicationDestinationServiceAccount {
				return argo.ApplicationDestinationServiceAccount{Server: p[0], Namespace: p[1], DefaultServiceAccount: p[2]}
			})
		case "allow-cluster-resource":
			spec.ClusterResourceWhitelist, err = clusterKinds(values)
		case "deny-cluster-resource":
			spec.ClusterResourceBlacklist, err = clusterKinds(values)
		case "allow-namespaced-resource":
			spec.NamespaceResourceWhitelist, err = namespacedKinds(values)
		case "deny-namespaced-resource":
			spec.NamespaceResourceBlacklist, err = namespacedKinds(values)
		case "orphaned-resources", "orphaned-resources-warn":
			f.applyOrphans(spec)
		}
		if err != nil {
			return fmt.Errorf("--%s: %w", flag.Name, err)
		}
	}
	return nil
}

// applyOrphans keeps the list of what to ignore.
func (f *specFlags) applyOrphans(spec *argo.AppProjectSpec) {
	if f.Changed("orphaned-resources") && !f.orphans {
		spec.OrphanedResources = nil
		return
	}
	if spec.OrphanedResources == nil {
		spec.OrphanedResources = &argo.OrphanedResourcesMonitorSettings{}
	}
	if f.Changed("orphaned-resources-warn") {
		spec.OrphanedResources.Warn = new(f.warn)
	}
}

func parseEach[T any](values []string, separator string, least, most int, form string, build func(parts []string) T) (list []T, err error) {
	for _, value := range values {
		parts := strings.Split(value, separator)
		if len(parts) < least || len(parts) > most {
			return nil, fmt.Errorf("%q is not %s", value, form)
		}
		for i := range parts {
			parts[i] = strings.TrimSpace(parts[i])
		}
		list = append(list, build(parts))
	}
	return list, nil
}

func kindOf(parts []string) argo.ClusterResourceRestrictionItem {
	if len(parts) == 1 {
		return argo.ClusterResourceRestrictionItem{Kind: parts[0]}
	}
	return argo.ClusterResourceRestrictionItem{Group: parts[0], Kind: parts[1], Name: strings.Join(parts[2:], "")}
}

func clusterKinds(values []string) ([]argo.ClusterResourceRestrictionItem, error) {
	return parseEach(values, "/", 1, 3, "KIND, GROUP/KIND or GROUP/KIND/NAME", kindOf)
}

func namespacedKinds(values []string) ([]metav1.GroupKind, error) {
	return parseEach(values, "/", 1, 2, "KIND or GROUP/KIND", func(parts []string) metav1.GroupKind {
		return metav1.GroupKind{Group: kindOf(parts).Group, Kind: kindOf(parts).Kind}
	})
}
