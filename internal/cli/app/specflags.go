package app

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
)

// reader returns the contents of the file or URL that a flag names.
type reader func(name string) ([]byte, error)

// specFlags declares the flags of create and set.
func specFlags(flags *pflag.FlagSet, read reader) *edits {
	e := sourceFlags(flags, read)
	e.ofSource = false
	e.text("project", "project of the app", func(d draft) *string { return &d.spec.Project })
	e.text("dest-server", "URL of the destination cluster, such as "+argo.KubernetesInternalAPIServerAddr, func(d draft) *string { return &d.spec.Destination.Server })
	e.text("dest-name", "name of the destination cluster", func(d draft) *string { return &d.spec.Destination.Name })
	e.text("dest-namespace", "namespace of the objects that name none", func(d draft) *string { return &d.spec.Destination.Namespace })
	limit := flags.Uint32("revision-history-limit", argo.RevisionHistoryLimit, "how many past syncs to keep")
	e.add("revision-history-limit", func(d draft) error { d.spec.RevisionHistoryLimit = new(int64(*limit)); return nil })
	e.syncPolicy()
	return e
}

// sourceFlags declares the flags that describe one source.
func sourceFlags(flags *pflag.FlagSet, read reader) *edits {
	e := &edits{flags: flags, ofSource: true}
	e.text("repo", "URL of the repository", func(d draft) *string { return &d.source.RepoURL })
	e.text("path", "folder in the repository", func(d draft) *string { return &d.source.Path })
	e.text("helm-chart", "chart in a Helm repository", func(d draft) *string { return &d.source.Chart })
	e.text("revision", "branch, tag, commit or chart version to follow", func(d draft) *string { return &d.source.TargetRevision })
	e.text("tag-prefix", "keep a version range to the tags that start with this", func(d draft) *string { return &d.source.TagPrefix })
	e.text("ref", "name by which the app's other sources read this one's files", func(d draft) *string { return &d.source.Ref })
	e.helm(read)
	e.kustomize()
	e.directory()
	e.text("config-management-plugin", "plugin that renders the source", func(d draft) *string { return &d.plugin().Name })
	e.pair("plugin-env", "variable for the plugin, as `name=value`", func(d draft, name, value string) error {
		put(&d.plugin().Env, &argo.EnvEntry{Name: name, Value: value}, envName)
		return nil
	})
	return e
}

// bareComma would end a value for Helm.
var bareComma = regexp.MustCompile(`([^\\]),`)

func setParameter(forceString bool) func(draft, string, string) error {
	return func(d draft, name, value string) error {
		put(&d.helm().Parameters, argo.HelmParameter{Name: name, Value: bareComma.ReplaceAllString(value, `$1\,`), ForceString: forceString}, parameterName)
		return nil
	}
}

func (e *edits) helm(read reader) {
	e.all("values", "Helm values `file`, in place of the present ones", func(d draft, files []string) error { d.helm().ValueFiles = files; return nil })
	literal := e.flags.String("values-literal-file", "", "local file or URL whose Helm values are copied into the app")
	e.add("values-literal-file", func(d draft) error {
		data, err := read(*literal)
		if err == nil {
			data, err = yaml.YAMLToJSON(data)
		}
		if err != nil {
			return err
		}
		if !bytes.HasPrefix(data, []byte("{")) {
			return errors.New("it holds no YAML map of values; to remove the values, use: moor app unset --values-literal")
		}
		d.helm().Values, d.helm().ValuesObject = "", &runtime.RawExtension{Raw: data}
		return nil
	})
	e.pair("helm-set", "Helm value, as `name=value`", setParameter(false))
	e.pair("helm-set-string", "Helm value that stays a string, as `name=value`", setParameter(true))
	e.pair("helm-set-file", "Helm value from a file of the repository, as `name=path`", func(d draft, name, path string) error {
		put(&d.helm().FileParameters, argo.HelmFileParameter{Name: name, Path: path}, fileName)
		return nil
	})
	e.pair("parameter,p", "like --helm-set, as `name=value`", func(d draft, name, value string) error {
		s := d.source
		if s.Helm == nil && (s.Kustomize != nil || s.Directory != nil || s.Plugin != nil || d.tool != "" && d.tool != argo.ApplicationSourceTypeHelm) {
			return errors.New("only a Helm source has parameters; see --kustomize-image, --jsonnet-tla-str and --plugin-env")
		}
		return setParameter(false)(d, name, value)
	})
	e.word("release-name", "name of the Helm release", func(d draft) *string { return &d.helm().ReleaseName })
	e.word("helm-version", "major version of Helm", func(d draft) *string { return &d.helm().Version })
	e.word("helm-namespace", "namespace of the Helm release", func(d draft) *string { return &d.helm().Namespace })
	e.word("helm-kube-version", "Kubernetes version that the chart sees", func(d draft) *string { return &d.helm().KubeVersion })
	e.all("helm-api-versions", "`API` that the chart sees", func(d draft, apis []string) error { d.helm().APIVersions = apis; return nil })
	e.toggle("ignore-missing-value-files", "pass over values files that do not exist", func(d draft) *bool { return &d.helm().IgnoreMissingValueFiles })
	e.toggle("helm-pass-credentials", "send the repository's credentials to other hosts too", func(d draft) *bool { return &d.helm().PassCredentials })
	e.toggle("helm-skip-crds", "leave out the chart's CRDs", func(d draft) *bool { return &d.helm().SkipCrds })
	e.toggle("helm-skip-tests", "leave out the chart's tests", func(d draft) *bool { return &d.helm().SkipTests })
	e.toggle("helm-skip-schema-validation", "do not check values against the chart's schema", func(d draft) *bool { return &d.helm().SkipSchemaValidation })
}

func (e *edits) kustomize() {
	e.word("nameprefix", "Kustomize prefix of all names", func(d draft) *string { return &d.kustomize().NamePrefix })
	e.word("namesuffix", "Kustomize suffix of all names", func(d draft) *string { return &d.kustomize().NameSuffix })
	e.word("kustomize-version", "version of Kustomize", func(d draft) *string { return &d.kustomize().Version })
	e.word("kustomize-namespace", "Kustomize namespace of all objects", func(d draft) *string { return &d.kustomize().Namespace })
	e.word("kustomize-kube-version", "Kubernetes version that Kustomize's charts see", func(d draft) *string { return &d.kustomize().KubeVersion })
	e.all("kustomize-api-versions", "`API` that Kustomize's charts see", func(d draft, apis []string) error { d.kustomize().APIVersions = apis; return nil })
	e.each("kustomize-image", "Kustomize image, as `[old=]name:tag`", func(d draft, image string) error {
		if imageName(argo.KustomizeImage(image)) == "" || strings.ContainsAny(image[len(image)-1:], "=:@") {
			return fmt.Errorf("%q is not [old=]name:tag or name@digest", image)
		}
		put(&d.kustomize().Images, argo.KustomizeImage(image), imageName)
		return nil
	})
	e.pair("kustomize-replica", "Kustomize replicas of a workload, as `name=count`", func(d draft, name, text string) error {
		count, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return fmt.Errorf("%q is not a number of replicas", text)
		}
		put(&d.kustomize().Replicas, argo.KustomizeReplica{Name: name, Count: intstr.FromInt32(int32(count))}, replicaName)
		return nil
	})
	e.all("kustomize-common-label", "Kustomize label, as `name=value`, in place of the present ones", func(d draft, pairs []string) (err error) {
		d.kustomize().CommonLabels, err = withPairs(nil, pairs)
		return err
	})
	e.all("kustomize-common-annotation", "Kustomize annotation, as `name=value`, in place of the present ones", func(d draft, pairs []string) (err error) {
		d.kustomize().CommonAnnotations, err = withPairs(nil, pairs)
		return err
	})
	e.toggle("kustomize-label-without-selector", "keep those labels out of selectors and templates", func(d draft) *bool { return &d.kustomize().LabelWithoutSelector })
	e.toggle("kustomize-label-include-templates", "put those labels in templates all the same", func(d draft) *bool { return &d.kustomize().LabelIncludeTemplates })
	e.toggle("kustomize-force-common-label", "let those labels replace the kustomization's own", func(d draft) *bool { return &d.kustomize().ForceCommonLabels })
	e.toggle("kustomize-force-common-annotation", "let those annotations replace the kustomization's own", func(d draft) *bool { return &d.kustomize().ForceCommonAnnotations })
	e.toggle("ignore-missing-components", "pass over Kustomize components that do not exist", func(d draft) *bool { return &d.kustomize().IgnoreMissingComponents })
}

func (e *edits) directory() {
	e.toggle("directory-recurse", "read subfolders too", func(d draft) *bool { return &d.directory().Recurse })
	e.text("directory-include", "glob of the only files to read", func(d draft) *string { return &d.directory().Include })
	e.text("directory-exclude", "glob of files to leave out", func(d draft) *string { return &d.directory().Exclude })
	variable := func(flag, usage string, code bool, list func(draft) *[]argo.JsonnetVar) {
		e.each(flag, usage+", as `name=value`", func(d draft, text string) error {
			name, value, _ := strings.Cut(text, "=")
			if name == "" {
				return fmt.Errorf("%q is not name=value", text)
			}
			put(list(d), argo.JsonnetVar{Name: name, Value: value, Code: code}, variableName)
			return nil
		})
	}
	arguments := func(d draft) *[]argo.JsonnetVar { return &d.directory().Jsonnet.TLAs }
	externals := func(d draft) *[]argo.JsonnetVar { return &d.directory().Jsonnet.ExtVars }
	variable("jsonnet-tla-str", "Jsonnet top-level argument that is a string", false, arguments)
	variable("jsonnet-tla-code", "Jsonnet top-level argument that is code", true, arguments)
	variable("jsonnet-ext-var-str", "Jsonnet external variable that is a string", false, externals)
	variable("jsonnet-ext-var-code", "Jsonnet external variable that is code", true, externals)
	e.each("jsonnet-libs", "Jsonnet import `folder`, from the repository's root", func(d draft, folder string) error {
		put(&d.directory().Jsonnet.Libs, folder, itself)
		return nil
	})
}

func (e *edits) syncPolicy() {
	policy := e.flags.String("sync-policy", "", "manual or automated; automated starts with no pruning and no self-heal")
	e.add("sync-policy", func(d draft) error {
		switch strings.ToLower(strings.TrimSpace(*policy)) {
		case "manual", "none":
			d.policy().Automated = nil
		case "automated", "automatic", "auto":
			d.policy().Automated = &argo.SyncPolicyAutomated{}
		default:
			return fmt.Errorf("%q is neither manual nor automated", *policy)
		}
		return nil
	})
	e.toggle("auto-prune", "let an automatic sync delete what Git has dropped", func(d draft) *bool { return made(&d.automated().Prune) })
	e.toggle("self-heal", "let an automatic sync undo changes in the cluster", func(d draft) *bool { return made(&d.automated().SelfHeal) })
	e.toggle("allow-empty", "let an automatic sync delete all objects", func(d draft) *bool { return made(&d.automated().AllowEmpty) })
	e.each("sync-option", "sync option to add, as `Name=value`, or to remove, as !Name=value", func(d draft, option string) error {
		if gone, remove := strings.CutPrefix(option, "!"); remove {
			drop(&d.policy().SyncOptions, gone, itself)
			return nil
		}
		_, _, err := cutPair(option)
		put(&d.policy().SyncOptions, option, optionName)
		return err
	})

	retry := newRetryFlags(e.flags, "sync-retry-")
	e.add("sync-retry-limit", func(d draft) error { d.policy().Retry = retry.strategy(); return nil })
	e.add("sync-retry-refresh", func(d draft) error {
		if retry.refresh || d.policy().Retry != nil {
			made(&d.policy().Retry).Refresh = retry.refresh
		}
		return nil
	})
	backoff := func(flag string, set func(*argo.Backoff)) {
		e.add(flag, func(d draft) error {
			if d.policy().Retry != nil {
				set(made(&d.policy().Retry.Backoff))
			} else if !e.flags.Changed("sync-retry-limit") {
				return errors.New("the app has no retries; add --sync-retry-limit")
			}
			return nil
		})
	}
	backoff("sync-retry-backoff-duration", func(b *argo.Backoff) { b.Duration = retry.first.String() })
	backoff("sync-retry-backoff-max-duration", func(b *argo.Backoff) { b.MaxDuration = retry.longest.String() })
	backoff("sync-retry-backoff-factor", func(b *argo.Backoff) { b.Factor = new(retry.factor) })
}

func optionName(option string) string {
	name, _, _ := strings.Cut(option, "=")
	return name
}

// retryFlags say how a failed sync is tried again.
type retryFlags struct {
	limit, factor  int64
	first, longest time.Duration
	refresh        bool
}

func newRetryFlags(flags *pflag.FlagSet, prefix string) *retryFlags {
	r := &retryFlags{}
	flags.Int64Var(&r.limit, prefix+"limit", 0, "how often to retry a failed sync; -1 never stops")
	flags.BoolVar(&r.refresh, prefix+"refresh", false, "retry with the newest revision")
	flags.DurationVar(&r.first, prefix+"backoff-duration", 5*time.Second, "wait before the first retry")
	flags.DurationVar(&r.longest, prefix+"backoff-max-duration", 3*time.Minute, "longest wait before a retry")
	flags.Int64Var(&r.factor, prefix+"backoff-factor", 2, "what each retry multiplies the wait by")
	return r
}

// strategy returns nil for no retries.
func (r *retryFlags) strategy() *argo.RetryStrategy {
	if r.limit == 0 {
		return nil
	}
	return &argo.RetryStrategy{
		Limit: r.limit, Refresh: r.refresh,
		Backoff: &argo.Backoff{Duration: r.first.String(), MaxDuration: r.longest.String(), Factor: new(r.factor)},
	}
}

// unsetFlags declares the flags of unset.
func unsetFlags(flags *pflag.FlagSet) *edits {
	e := &edits{flags: flags, ofSource: true}
	field := func(name, what string, remove func(draft)) {
		on := flags.Bool(name, false, "remove "+what)
		e.add(name, func(d draft) error {
			if *on {
				remove(d)
			}
			return nil
		})
	}
	item := func(name, what string, remove func(draft, string)) {
		e.each(name, "remove "+what, func(d draft, name string) error { remove(d, name); return nil })
	}
	field("ref", "the source's ref", func(d draft) { d.source.Ref = "" })
	item("parameter,p", "the Helm parameter of this `name`", func(d draft, name string) {
		drop(&d.helm().Parameters, name, parameterName)
		drop(&d.helm().FileParameters, name, fileName)
	})
	item("values", "this Helm values `file`", func(d draft, file string) { drop(&d.helm().ValueFiles, file, itself) })
	field("values-literal", "the Helm values that the app itself holds", func(d draft) { d.helm().Values, d.helm().ValuesObject = "", nil })
	field("ignore-missing-value-files", "the leave to pass over missing values files", func(d draft) { d.helm().IgnoreMissingValueFiles = false })
	field("pass-credentials", "the leave to send Helm's credentials to other hosts", func(d draft) { d.helm().PassCredentials = false })
	field("nameprefix", "the Kustomize prefix", func(d draft) { d.kustomize().NamePrefix = "" })
	field("namesuffix", "the Kustomize suffix", func(d draft) { d.kustomize().NameSuffix = "" })
	field("kustomize-version", "the version of Kustomize", func(d draft) { d.kustomize().Version = "" })
	field("kustomize-namespace", "the Kustomize namespace", func(d draft) { d.kustomize().Namespace = "" })
	field("ignore-missing-components", "the leave to pass over missing components", func(d draft) { d.kustomize().IgnoreMissingComponents = false })
	item("kustomize-image", "the override of this `image`", func(d draft, image string) {
		drop(&d.kustomize().Images, imageName(argo.KustomizeImage(image)), imageName)
	})
	item("kustomize-replica", "the replica count of the workload of this `name`", func(d draft, name string) { drop(&d.kustomize().Replicas, name, replicaName) })
	item("plugin-env", "the plugin's variable of this `name`", func(d draft, name string) { drop(&d.plugin().Env, name, envName) })
	return e
}
