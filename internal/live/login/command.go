package login

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/yaml"
	clientauth "k8s.io/client-go/pkg/apis/clientauthentication/v1"

	"github.com/moorcd/moor/internal/settings"
)

const execGroup = "client.authentication.k8s.io"

// plainVariable matches what any program needs to run and to reach the network.
var plainVariable = regexp.MustCompile(`^(PATH|HOME|USER|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|SSL_CERT_(FILE|DIR)|KUBERNETES_SERVICE_(HOST|PORT)|(?i:(https?|no|all)_proxy))$`)

// cloudTools says which programs are given the secret variables of each cloud.
var cloudTools = []struct {
	variable *regexp.Regexp
	programs []string
}{
	{regexp.MustCompile(`^AWS_`), []string{"aws", "aws-iam-authenticator"}},
	{regexp.MustCompile(`^(AZURE|AAD)_`), []string{"az", "kubelogin"}},
	{regexp.MustCompile(`^(GOOGLE|GCE|CLOUDSDK)_`), []string{"gcloud", "gke-gcloud-auth-plugin"}},
}

// inherits reports whether a program is given one of Moor's own variables.
func inherits(program, name string) bool {
	for _, cloud := range cloudTools {
		if cloud.variable.MatchString(name) {
			return !secretName.MatchString(name) || slices.Contains(cloud.programs, program)
		}
	}
	return plainVariable.MatchString(name)
}

// command is a program that prints an ExecCredential. The runner in client-go will not
// do: it hands on all of the environment, has no time limit, and is never freed.
type command struct {
	settings.ClusterExec
	name    string
	environ []string
	secrets []string
	limit   time.Duration
}

func (m machine) command(c settings.ClusterConfig, server string) (source, error) {
	info, err := execInfo(c, server)
	if err != nil {
		return nil, err
	}
	// Whoever writes a whole command line here may have a secret in it.
	name, _, _ := strings.Cut(c.Exec.Command, " ")
	cmd := command{ClusterExec: *c.Exec, name: name, limit: m.limit}
	env := map[string]string{}
	for name, value := range m.env {
		if inherits(filepath.Base(cmd.Command), name) {
			env[name] = value
		}
	}
	maps.Copy(env, cmd.Env)
	env["KUBERNETES_EXEC_INFO"] = info
	// Hiding a short value such as "get" or "1" would leave nothing to read.
	const short = 8
	for name, value := range env {
		cmd.environ = append(cmd.environ, name+"="+value)
		if secretName.MatchString(name) || len(cmd.Env[name]) >= short {
			cmd.secrets = append(cmd.secrets, value)
		}
	}
	flag := ""
	for _, value := range cmd.Args {
		if strings.HasPrefix(value, "-") {
			if flag, value, _ = strings.Cut(value, "="); value == "" {
				continue
			}
		}
		if secretName.MatchString(flag) || len(value) >= short {
			cmd.secrets = append(cmd.secrets, value)
		}
		flag = ""
	}
	return cmd.run, nil
}

// execInfo is what a command finds in KUBERNETES_EXEC_INFO. Both versions have the same fields.
func execInfo(c settings.ClusterConfig, server string) (string, error) {
	var info clientauth.ExecCredential
	info.Kind, info.APIVersion = "ExecCredential", cmp.Or(c.Exec.APIVersion, execGroup+"/v1beta1")
	if info.APIVersion != execGroup+"/v1" && info.APIVersion != execGroup+"/v1beta1" {
		return "", fmt.Errorf("execProviderConfig.apiVersion must be %s/v1 or %[1]s/v1beta1", execGroup)
	}
	if c.Exec.ProvideClusterInfo {
		info.Spec.Cluster = &clientauth.Cluster{
			Server: server, TLSServerName: c.TLS.ServerName, InsecureSkipTLSVerify: c.TLS.Insecure,
			CertificateAuthorityData: c.TLS.CAData, ProxyURL: c.ProxyURL, DisableCompression: c.DisableCompression,
		}
		info.Spec.Cluster.Config.Raw = c.Exec.Config
	}
	data, err := json.Marshal(info)
	return string(data), err
}

func (c command) run(ctx context.Context) (*credential, error) {
	var stdout, stderr headBuffer
	cmd := exec.CommandContext(ctx, c.Command, c.Args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = c.environ, &stdout, &stderr
	// An agent that the command leaves running may hold the pipes open.
	cmd.WaitDelay = time.Second
	detach(cmd)
	var outcome string
	switch err := cmd.Run(); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		found, err := execCredential(stdout.data)
		if err == nil {
			return found, nil
		}
		outcome = err.Error()
	case ctx.Err() != nil:
		outcome = fmt.Sprint("did not finish within ", c.limit)
	case errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist):
		outcome = strings.TrimSuffix("is not installed where Moor runs: "+quote(c.InstallHint, nil), ": ")
	default:
		outcome = "failed: " + quote(err.Error(), c.secrets)
	}
	return nil, errors.New(strings.TrimSuffix(fmt.Sprintf("command %s %s: %s", c.name, outcome, quote(string(stderr.data), c.secrets)), ": "))
}

// execCredential reads a command's output. Its errors repeat none of it.
func execCredential(output []byte) (*credential, error) {
	var printed clientauth.ExecCredential
	data, err := yaml.ToJSON(bytes.TrimSpace(output))
	if err != nil || json.Unmarshal(data, &printed) != nil || printed.Status == nil {
		return nil, errors.New("did not print an ExecCredential with a status")
	}
	status := printed.Status
	found := &credential{token: strings.TrimSpace(status.Token), cert: []byte(status.ClientCertificateData), key: []byte(status.ClientKeyData)}
	if status.ExpirationTimestamp != nil {
		found.expiry = status.ExpirationTimestamp.Time
	}
	if len(found.cert)+len(found.key) == 0 {
		if found.token == "" {
			return nil, errors.New("printed neither a token nor a certificate")
		}
		return found, nil
	}
	pair, err := tls.X509KeyPair(found.cert, found.key)
	if err != nil {
		return nil, errors.New("printed clientCertificateData and clientKeyData that are not a certificate and its key")
	}
	if found.expiry.IsZero() || pair.Leaf.NotAfter.Before(found.expiry) {
		found.expiry = pair.Leaf.NotAfter
	}
	return found, nil
}

// headBuffer keeps the first answerBytes.
type headBuffer struct{ data []byte }

func (b *headBuffer) Write(data []byte) (int, error) {
	b.data = append(b.data, data[:min(len(data), answerBytes-len(b.data))]...)
	return len(data), nil
}
