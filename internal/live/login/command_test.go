package login

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"
	"time"
)

// script is a config that runs a shell script, in which "token X" prints an ExecCredential.
func (s *scene) script(text, env string, args ...string) object {
	s.write("login.sh", `token() { printf '{"kind": "ExecCredential", "status": {"token": "%s"}}' "$1"; }`+"\n"+text)
	return object{"execProviderConfig": object{"command": "sh", "args": append([]string{s.dir + "/login.sh"}, args...), "env": s.variables(env)}}
}

func TestCommand(t *testing.T) {
	const own = "SOPS_AGE_KEY=hunter2 GITHUB_PAT=hunter2 AWS_SECRET_ACCESS_KEY=hunter2 AZURE_CLIENT_SECRET=hunter2 AWS_REGION=north AWS_WEB_IDENTITY_TOKEN_FILE=file"
	for name, c := range map[string]struct{ script, env, args, want string }{
		"arguments stay text":    {`token "$1$2"`, "", "$(id) ;x", "$(id);x"},
		"the Secret's variables": {`token "$A$AWS_REGION"`, "A=b AWS_REGION=south", "", "bsouth"},
		"none of Moor's secrets": {`token "$(env | grep -c hunter2)-$AWS_REGION-$AWS_WEB_IDENTITY_TOKEN_FILE"`, "", "", "0-north-file"},
		"no input":               {`read answer || token none`, "", "", "none"},
		"YAML":                   {`printf 'status:\n  token: abc\n'`, "", "", "abc"},
		"noise on stderr":        {`echo warning >&2; token abc`, "", "", "abc"},
		"failure":                {`echo no such role >&2; token hunter2; exit 3`, "", "", "error: Secret prod: command sh failed: exit status 3: no such role"},
		"failure that tells all": {`echo "$API_KEY $B $*" >&2; exit 1`, "API_KEY=hunter2 B=hunter2-b", "--password hunter2p --token=hunter2t", "error: (hidden) (hidden) --password (hidden)"},
		"a token on stderr":      {`echo got eyJhbGciOiJSUzI1NiJ9.hunter2.c2lnbmF0dXJl from https://a:hunter2@vault.test >&2`, "", "", "error: got (hidden) from"},
		"a bare token":           {`echo hunter2`, "", "", "error: did not print an ExecCredential"},
		"an empty token":         {`token ""`, "", "", "error: neither a token nor a certificate"},
		"half a certificate":     {`echo '{"status": {"clientKeyData": "hunter2"}}'`, "", "", "error: not a certificate and its key"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			maps.Copy(s.env, s.variables(own))
			got, err := s.who(s.script(c.script, c.env, strings.Fields(c.args)...))
			s.expect(got, err, c.want)
		})
	}
}

func TestOnlyACloudsOwnToolsGetItsSecrets(t *testing.T) {
	if !inherits("aws", "AWS_SECRET_ACCESS_KEY") || !inherits("kubelogin", "AZURE_CLIENT_SECRET") || inherits("aws", "AZURE_CLIENT_SECRET") || inherits("sh", "AWS_SESSION_TOKEN") {
		t.Error("a secret goes to the wrong program")
	}
}

func TestACommandThatCannotRun(t *testing.T) {
	s := newScene(t)
	for want, exec := range map[string]object{
		"error: command <dir>/absent is not installed where Moor runs: ask Ann": {"command": s.dir + "/absent --key hunter2", "installHint": "ask Ann"},
		"error: apiVersion must be": {"command": "true", "apiVersion": execGroup + "/v1alpha1"},
	} {
		got, err := s.who(object{"execProviderConfig": exec})
		s.expect(got, err, want)
	}
}

func TestACommandThatHangsIsEnded(t *testing.T) {
	s := newScene(t)
	s.limit = 200 * time.Millisecond
	got, err := s.who(s.script("sleep 600 & wait", ""))
	s.expect(got, err, "error: command sh did not finish within 200ms")
}

func TestACommandIsToldAboutTheCluster(t *testing.T) {
	s := newScene(t)
	config := s.script(`token "$(printf %s "$KUBERNETES_EXEC_INFO" | tr -d '"')"`, "")
	maps.Copy(config["execProviderConfig"].(object), object{"apiVersion": execGroup + "/v1", "provideClusterInfo": true, "config": object{"a": 1}})
	config["tlsClientConfig"] = object{"insecure": true}
	got, err := s.who(config)
	s.expect(got, err, "{kind:ExecCredential,apiVersion:"+execGroup+"/v1,spec:{cluster:{server:"+s.api.URL+",insecure-skip-tls-verify:true,config:{a:1}},interactive:false}}")
}

func TestACommandsCertificateIsRenewed(t *testing.T) {
	s := newScene(t)
	client := must(s.client(s.script("cat <dir>/answer", "")))
	for _, name := range []string{"first", "second"} {
		s.write("answer", string(must(json.Marshal(object{"status": object{"clientCertificateData": string(certPEM(name)), "clientKeyData": string(keyPEM())}}))))
		got, err := s.post(client, "", "")
		s.expect(got, err, "CN="+name)
		s.pass(time.Hour)
	}
}
