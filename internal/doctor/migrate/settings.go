package migrate

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/signature"
)

// review collects the settings that Moor does not act on.
type review struct{ found []Setting }

// reviewSettings goes through a control namespace. fatal says that a bad value would keep Moor from starting.
func reviewSettings(configMaps []corev1.ConfigMap, secrets []corev1.Secret, rivals []controller.Rival) (found []Setting, fatal bool) {
	r := &review{found: []Setting{}}
	data := map[string]map[string]string{}
	for _, configMap := range configMaps {
		data[configMap.Name] = configMap.Data
	}
	fatal = r.parsed(data)
	r.others(data)
	r.notifications(data[settings.NotificationsConfigMap], secrets)
	r.signIn(data, secrets)
	for _, secret := range secrets {
		r.secret(settings.Secret{Name: secret.Name, Labels: secret.Labels, Annotations: secret.Annotations, Data: secret.Data})
	}
	for _, rival := range rivals {
		r.workload(rival)
	}
	worst := []Verdict{BadValue, NotHonoured, NotNeeded}
	slices.SortFunc(r.found, func(a, b Setting) int {
		return cmp.Or(slices.Index(worst, a.Verdict)-slices.Index(worst, b.Verdict), cmp.Compare(a.In, b.In), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Key, b.Key))
	})
	return slices.Compact(r.found), fatal
}

// BadValues returns what cannot be read in the ConfigMaps and Secrets of a control namespace.
func BadValues(configMaps []corev1.ConfigMap, secrets []corev1.Secret) []Setting {
	found, _ := reviewSettings(configMaps, secrets, nil)
	return slices.DeleteFunc(found, func(s Setting) bool { return s.Verdict != BadValue })
}

func (r *review) add(verdict Verdict, in, key, reason string) {
	r.found = append(r.found, Setting{Verdict: verdict, In: in, Key: key, Reason: reason})
}

// judge adds the verdict of the first rule that fits a key, unless that is blank or no rule fits.
func (r *review) judge(rules []rule, in, key, value string) {
	if value = strings.TrimSpace(value); value == "" {
		return
	}
	for _, rule := range rules {
		if rule.fits(key, value) {
			r.add(rule.verdict, in, key, rule.reason)
			return
		}
	}
}

var parsedConfigMaps = []string{settings.ArgoCDConfigMap, settings.ParamsConfigMap, settings.MoorConfigMap}

func parse(data map[string]map[string]string) (*settings.Settings, error) {
	return settings.ParseInstalled(data[settings.ArgoCDConfigMap], data[settings.ParamsConfigMap], data[settings.MoorConfigMap], data[settings.InstallationConfigMap])
}

// parsed reviews the ConfigMaps that become settings.Settings, and reports whether they cannot.
func (r *review) parsed(data map[string]map[string]string) (fatal bool) {
	whole, problem := parse(data)
	before := len(r.found)
	for _, name := range parsedConfigMaps {
		in := "ConfigMap " + name
		for key, value := range data[name] {
			parsed, err := whole, problem
			if err != nil {
				// One bad value must not hide what there is to say of the others.
				parsed, err = parse(map[string]map[string]string{name: {key: value}})
			}
			switch {
			case err != nil:
				r.add(BadValue, in, key, strings.TrimPrefix(err.Error(), in+": "+key+": "))
			case name == settings.ArgoCDConfigMap && key == "resource.compareoptions" && comparesStatus(value):
				r.add(NotHonoured, in, key, "Moor never compares status, whatever ignoreResourceStatusField says")
			case slices.Contains(parsed.Unread[name], key) && key != access.NoInheritanceKey || slices.ContainsFunc(onlyValidated, func(r rule) bool { return r.fits(key, value) }):
				r.judge(slices.Concat(onlyValidated, configMapRules[name]), in, key, value)
			}
		}
	}
	if problem != nil && !slices.ContainsFunc(r.found[before:], func(s Setting) bool { return s.Verdict == BadValue }) {
		r.add(BadValue, "ConfigMaps", "", problem.Error())
	}
	return problem != nil
}

// comparesStatus reports whether a resource.compareoptions has Argo CD compare the status of some kinds.
func comparesStatus(value string) bool {
	var options map[string]any
	if yaml.Unmarshal([]byte(value), &options) != nil {
		return false
	}
	// "off" is the older word for "none", and without quotes YAML reads it as false.
	return slices.Contains([]string{"none", "crd", "off", "false"}, fmt.Sprint(options["ignoreResourceStatusField"]))
}

// others reviews the rest of Argo CD's ConfigMaps.
func (r *review) others(data map[string]map[string]string) {
	for name, rules := range configMapRules {
		for key, value := range data[name] {
			if !slices.Contains(parsedConfigMaps, name) {
				r.judge(rules, "ConfigMap "+name, key, value)
			}
		}
	}
	for _, problem := range access.Parse(data[access.ConfigMap], nil).Problems() {
		r.add(BadValue, "ConfigMap "+access.ConfigMap, problem.Place, problem.Message)
	}
	for key, value := range data[settings.ArgoCDConfigMap] {
		if _, err := settings.ParseBanner(map[string]string{key: value}); err != nil {
			const in = "ConfigMap " + settings.ArgoCDConfigMap
			r.add(BadValue, in, key, strings.TrimPrefix(err.Error(), in+": "+key+": "))
		}
	}
	for host, certificates := range data[reach.TLSCertsConfigMap] {
		if strings.TrimSpace(certificates) != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(certificates)) {
			r.add(BadValue, "ConfigMap "+reach.TLSCertsConfigMap, host, "it holds no certificate in PEM")
		}
	}
	for _, key := range signature.NewKeyring(data[signature.KeysConfigMap]).Unreadable() {
		r.add(BadValue, "ConfigMap "+signature.KeysConfigMap, key, "it holds no GPG key that can be read")
	}
}

func (r *review) secret(secret settings.Secret) {
	in := "Secret " + secret.Name
	switch kind := secret.Labels[settings.SecretTypeLabel]; kind {
	case settings.RepositorySecret, settings.RepoCredsSecret:
		url := strings.TrimSpace(string(secret.Data["url"]))
		if url == "" {
			r.add(BadValue, in, "url", "it is missing")
		}
		repository, _ := settings.ParseRepositories([]settings.Secret{secret}).For(url, strings.TrimSpace(string(secret.Data["project"])))
		for _, key := range repository.Unsupported {
			r.add(NotHonoured, in, key, "Moor does not support it")
		}
		if kind == settings.RepoCredsSecret && repository.Insecure {
			r.add(NotHonoured, in, "insecure", "Argo CD ignores it here, and Moor would check no server's identity below this prefix")
		}
		if kind == settings.RepoCredsSecret && strings.TrimSpace(string(secret.Data["project"])) != "" {
			r.add(NotHonoured, in, "project", "Argo CD ignores it here, and Moor gives the login to that project alone")
		}
	case settings.ClusterSecret:
		if err := settings.ParseClusters([]settings.Secret{secret})[0].Err; err != nil {
			r.add(BadValue, in, "", strings.TrimPrefix(err.Error(), "cluster "+in+": "))
		}
		r.judge([]rule{{"shard", NotNeeded, oneProcess}}, in, "shard", string(secret.Data["shard"]))
	case "repository-write", "repo-write-creds":
		r.add(NotHonoured, in, "", noHydrator)
	}
	for _, key := range slices.Sorted(maps.Keys(secret.Data)) {
		r.judge(secretRules[secret.Name], in, key, string(secret.Data[key]))
	}
}

// workload reviews what a controller is told other than through a ConfigMap, as the operator does it.
func (r *review) workload(rival controller.Rival) {
	in := rival.Kind + " " + rival.Name
	for _, container := range rival.Containers {
		for _, word := range controller.CommandLine(container) {
			if flag, _, _ := strings.Cut(word, "="); strings.HasPrefix(flag, "--") {
				r.judge(flagRules, in, flag, "set")
			}
		}
		for _, variable := range container.Env {
			r.judge(variableRules, in, variable.Name, variable.Value)
		}
	}
}

// rule is the verdict on some keys.
type rule struct {
	// keys are patterns, with spaces between them. One that ends in =value fits only that value.
	keys    string
	verdict Verdict
	reason  string
}

func (r rule) fits(key, value string) bool {
	return slices.ContainsFunc(strings.Fields(r.keys), func(pattern string) bool {
		pattern, only, narrow := strings.Cut(pattern, "=")
		// The patterns are constant, and keys have no slash.
		matches, _ := path.Match(pattern, key)
		return matches && (!narrow || strings.EqualFold(only, value))
	})
}
