package doctor

import (
	"regexp"
	"slices"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w@%+:,./-][\w@%+=:,./-]*$`)

// shell joins words so that a shell reads each as it is.
func shell(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// sameCluster returns the flag that takes a command to the cluster that was examined, if it needs one.
func (e *Exam) sameCluster() []string {
	if e.options.Kubeconfig == "" {
		return nil
	}
	return []string{"--kubeconfig=" + e.options.Kubeconfig}
}

// kubectlIn returns a command for a namespace, or for none.
func (e *Exam) kubectlIn(namespace string, words ...string) string {
	if namespace != "" {
		words = append([]string{"-n", namespace}, words...)
	}
	return shell(slices.Concat([]string{"kubectl"}, e.sameCluster(), words)...)
}

func (e *Exam) kubectl(words ...string) string { return e.kubectlIn(e.options.Namespace, words...) }

// moor returns a command that would otherwise go to the server of the last login, which may be another installation's.
func (e *Exam) moor(words ...string) string {
	return shell(slices.Concat([]string{"moor"}, words, []string{"--core", "--control-namespace=" + e.options.Namespace}, e.sameCluster())...)
}

func (e *Exam) again(flags ...string) string {
	return shell(slices.Concat([]string{"moor", "doctor", "-n", e.options.Namespace}, e.sameCluster(), flags)...)
}

// replace returns the remedy that sets keys of a Secret, and leaves its others. The values come from files that are named after the
// keys, so that none is in an argument or in the shell's history.
func (e *Exam) replace(secret, what string, keys ...string) remedy {
	create, files := []string{"create", "secret", "generic", secret}, make([]string, len(keys))
	for i, key := range keys {
		files[i] = key + ".txt"
		create = append(create, "--from-file="+key+"="+files[i])
	}
	return remedy{
		"Save " + what + " as " + strings.Join(files, " and ") + ", then:",
		e.kubectl(append(create, "--dry-run=client", "-o", "json")...) + " | " + e.kubectl("patch", "secret", secret, "--patch-file=/dev/stdin"),
	}
}

func (e *Exam) runMoor() string {
	return shell(append([]string{"moor", "run", "-n", e.options.Namespace}, e.sameCluster()...)...)
}
