package login

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/settings"
)

// The signatures are those of AWS's Signature Version 4 test suite, for signing in the query.
func TestSignaturesOfAWSsSuite(t *testing.T) {
	for name, c := range map[string]struct {
		query       url.Values
		headers     map[string]string
		token, want string
	}{
		"get-vanilla": {want: "e93c787ed7f371d5c6b165c1b38ede9550f4dce4144713e844b25b7192d3865d"},
		"get-vanilla-query-order-key-case": {
			query: url.Values{"Param2": {"value2"}, "Param1": {"value1"}}, want: "86012e2c9ad4d77369f5d81c11f75158aae4f895a085212cc6d3f923d300bed5",
		},
		"get-vanilla-utf8-query": {query: url.Values{"\u1234": {"bar"}}, want: "0bdd809b1519ac4f0c1dc3540e2cc46bd0c7f778eda408b2ebf3b913d21ff600"},
		"get-vanilla-with-session-token": {
			token: "6e86291e8372ff2a2260956d9b8aae1d763fbf315fa00fa31553b73ebf194267", want: "7ff2b50b376cb4d151970630573d6291dc128cc5c2a12ffb237f73cc53f67b6c",
		},
		"get-header-value-trim": {
			headers: map[string]string{"my-header1": " value1", "my-header2": ` "a   b   c"`}, want: "e7bb0fd515e125e1aec2ecc4c0c17484fb06f6846b927c35e46005dd3df3acd4",
		},
	} {
		keys := awsKeys{ID: "AKIDEXAMPLE", Secret: "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY", Token: c.token}
		signed := keys.presign(awsRequest{
			endpoint: &url.URL{Scheme: "https", Host: "example.amazonaws.com"}, region: "us-east-1", service: "service",
			query: c.query, headers: c.headers, validFor: time.Hour,
		}, time.Date(2015, 8, 30, 12, 36, 0, 0, time.UTC))
		if !strings.HasSuffix(signed, "&X-Amz-Signature="+c.want) {
			t.Errorf("%s: got %s", name, signed)
		}
	}
}

// signer checks a signed URL as STS would, and returns the key's id and the region. Every key's secret is hunter2.
func (s *scene) signer(signed *url.URL, headers map[string]string) (id, region string) {
	query := signed.Query()
	scope := strings.Split(query.Get("X-Amz-Credential"), "/")
	keys := awsKeys{ID: scope[0], Secret: "hunter2", Token: query.Get("X-Amz-Security-Token")}
	maps.DeleteFunc(query, func(name string, _ []string) bool { return strings.HasPrefix(name, "X-Amz-") })
	if keys.presign(awsRequest{endpoint: signed, region: scope[2], service: "sts", query: query, headers: headers, validFor: time.Minute}, s.now()) != signed.String() {
		s.Errorf("wrong signature in %s", signed)
	}
	if keys.Token != "" {
		keys.ID += "*"
	}
	return keys.ID, scope[2]
}

// serveAWS hands out keys whose id tells how they were come by. A star stands for a session token.
func (s *scene) serveAWS() {
	expiry := s.now().Add(10 * time.Minute).UTC().Format(time.RFC3339)
	s.cloud.HandleFunc("/sts", func(w http.ResponseWriter, r *http.Request) {
		action, from := r.FormValue("Action"), r.PostFormValue("WebIdentityToken")
		if action == "AssumeRole" {
			from, _ = s.signer(must(url.Parse(s.secure.URL+r.RequestURI)), nil)
		}
		if r.FormValue("RoleArn") == "denied" || r.FormValue("RoleSessionName") == "" || r.FormValue("Version") != "2011-06-15" {
			w.WriteHeader(http.StatusForbidden)
			_, _ = fmt.Fprintf(w, "<ErrorResponse><Error><Code>AccessDenied</Code><Message>not for %s</Message></Error><RequestId>1</RequestId></ErrorResponse>", from)
			return
		}
		_, _ = fmt.Fprintf(w, `<%[1]sResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><%[1]sResult><Credentials><AccessKeyId>%s</AccessKeyId>
			<SecretAccessKey>hunter2</SecretAccessKey><SessionToken>a+b/c=</SessionToken><Expiration>%s</Expiration></Credentials></%[1]sResult></%[1]sResponse>`,
			action, from+","+r.FormValue("RoleArn")+r.FormValue("ExternalId"), expiry)
	})
	keys := func(id string) string {
		return fmt.Sprintf(`{"AccessKeyId": %q, "SecretAccessKey": "hunter2", "Token": "t", "Expiration": %q}`, id, expiry)
	}
	for _, route := range [][4]string{
		{"GET /v1/credentials", "Authorization", "pod-token", keys("pod")},
		{"GET /task", "Authorization", "", keys("task")},
		{"PUT /latest/api/token", "X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "60", "session"},
		{"GET /latest/meta-data/iam/security-credentials/{$}", "X-Aws-Ec2-Metadata-Token", "session", "worker\n"},
		{"GET /latest/meta-data/iam/security-credentials/worker", "X-Aws-Ec2-Metadata-Token", "session", keys("node")},
	} {
		s.cloud.HandleFunc(route[0], func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get(route[1]) != route[2] {
				w.WriteHeader(http.StatusUnauthorized)
			}
			_, _ = fmt.Fprint(w, route[3])
		})
	}
}

// readEKSToken makes the checks that EKS makes.
func (s *scene) readEKSToken(token string) string {
	encoded, ok := strings.CutPrefix(token, "k8s-aws-v1.")
	if !ok {
		return token
	}
	signed := must(url.Parse(string(must(base64.RawURLEncoding.DecodeString(encoded)))))
	if query := signed.Query(); query.Get("Action") != "GetCallerIdentity" || query.Get("X-Amz-SignedHeaders") != "host;x-k8s-aws-id" {
		s.Errorf("EKS would refuse %s", signed)
	}
	id, region := s.signer(signed, map[string]string{"x-k8s-aws-id": "prod"})
	return id + " in " + region
}

const awsConfig = `
[profile plain]
region = eu-north-1 ; near
s3 =
  addressing_style = path
[profile chained]
role_arn = outer
source_profile = plain
external_id = -ext
[profile self]
role_arn = own
source_profile = self
[profile web]
role_arn = irsa
web_identity_token_file = <dir>/token
[profile node]
role_arn = up
credential_source = Ec2InstanceMetadata
[profile loop]
role_arn = a
source_profile = loop
[profile lost]
role_arn = a
source_profile = absent
[profile sso]
sso_session = work
[profile half]
aws_secret_access_key = hunter2
`

func TestEKS(t *testing.T) {
	const (
		keys = "AWS_ACCESS_KEY_ID=env AWS_SECRET_ACCESS_KEY=hunter2 "
		irsa = "AWS_ROLE_ARN=irsa AWS_WEB_IDENTITY_TOKEN_FILE=<dir>/token "
		pod  = "AWS_CONTAINER_CREDENTIALS_FULL_URI=<plain>/v1/credentials "
	)
	for name, c := range map[string]struct{ args, env, want string }{
		"variables":              {"", keys + irsa + "AWS_REGION=eu-west-1 AWS_SESSION_TOKEN=t", "env* in eu-west-1"},
		"role":                   {"--role-arn=target", keys, "env,target* in us-east-1"},
		"web identity":           {"--role-arn target", irsa + pod, "jwt,irsa*,target* in us-east-1"},
		"pod identity":           {"", pod + "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE=<dir>/pod", "pod* in us-east-1"},
		"ECS":                    {"", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI=/task", "task* in us-east-1"},
		"node":                   {"", "", "node* in us-east-1"},
		"the Secret's profile":   {"--profile plain", keys, "file in eu-north-1"},
		"variables, not profile": {"", keys + "AWS_PROFILE=plain", "env in eu-north-1"},
		"source profile":         {"", "AWS_PROFILE=chained", "file,outer-ext* in us-east-1"},
		"its own source":         {"--profile self", "", "self,own* in us-east-1"},
		"web profile":            {"--profile web", "", "jwt,irsa* in us-east-1"},
		"credential source":      {"--profile node", "", "node*,up* in us-east-1"},
		"default profile":        {"", "AWS_SHARED_CREDENTIALS_FILE=<dir>/mounted", "mounted in us-east-1"},
		"a file as the profile":  {"--profile <dir>/mounted", "", "mounted in us-east-1"},

		"absent profile":      {"--profile typo", "", `error: there is no profile "typo"`},
		"absent source":       {"--profile lost", "", `error: source_profile "absent" does not exist`},
		"circle":              {"--profile loop", "", "error: goes in a circle: loop, loop"},
		"SSO":                 {"--profile sso", "", "error: only the aws program can"},
		"half a key":          {"--profile half", "", "error: needs both"},
		"broken file":         {"", "AWS_CONFIG_FILE=<dir>/broken", "error: <dir>/broken is not an INI file"},
		"role refused":        {"--role-arn denied", keys, "error: answered 403: AccessDenied: not for env"},
		"token repeated":      {"", "AWS_ROLE_ARN=denied AWS_WEB_IDENTITY_TOKEN_FILE=<dir>/secret", "error: not for (hidden)"},
		"token for its file":  {"", "AWS_ROLE_ARN=a AWS_WEB_IDENTITY_TOKEN_FILE=hunter2", "error: is not the path of a file"},
		"agent refuses":       {"", pod, "error: pod identity: <host> answered 401"},
		"nothing":             {"", "AWS_EC2_METADATA_DISABLED=true", "error: found no keys"},
		"a region is no host": {"", keys + "AWS_REGION=a.test/", "error: is not a name such as"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.serveAWS()
			for name, content := range map[string]string{
				".aws/config": awsConfig, "token": "jwt\n", "pod": "pod-token", "secret": "hunter2", "broken": "[hunter2",
				".aws/credentials": "[plain]\r\naws_access_key_id=file\r\naws_secret_access_key=hunter2\r\n[self]\naws_access_key_id=self\naws_secret_access_key=hunter2",
				"mounted":          "[default]\naws_access_key_id = mounted\naws_secret_access_key = hunter2",
			} {
				s.write(name, content)
			}
			token, err := s.who(s.helper("aws --cluster-name prod "+c.args, c.env))
			s.expect(s.readEKSToken(token), err, c.want)
		})
	}
}

func TestAWSAuthConfigUsesMoorsOwnIdentity(t *testing.T) {
	s := newScene(t)
	s.serveAWS()
	s.write("token", "jwt")
	maps.Copy(s.env, s.variables("AWS_ROLE_ARN=moor AWS_WEB_IDENTITY_TOKEN_FILE=<dir>/token"))
	token, err := s.who(object{"bearerToken": "unused", "awsAuthConfig": object{"clusterName": "prod", "roleARN": "target"}})
	s.expect(s.readEKSToken(token), err, "jwt,moor*,target* in us-east-1")
}

func TestAnEKSTokenEndsWithItsKeysAndTakesTheServersRegion(t *testing.T) {
	s := newScene(t)
	s.serveAWS()
	token := must(eks{s.with(nil), settings.ClusterAWS{ClusterName: "prod"}, "AB12.gr7.ap-south-1.eks.amazonaws.com"}.token(t.Context()))
	s.expect(s.readEKSToken(token.token), nil, "node* in ap-south-1")
	if left := token.expiry.Sub(s.now()); left > 10*time.Minute || left < 9*time.Minute {
		t.Errorf("the token lasts %s, and its keys ten minutes", left)
	}
}

// These are only compared as text.
func TestAddresses(t *testing.T) {
	for _, pair := range [][2]string{
		{stsAddress("eu-west-1", false), "https://sts.eu-west-1.amazonaws.com"},
		{stsAddress("cn-north-1", false), "https://sts.cn-north-1.amazonaws.com.cn"},
		{stsAddress("us-east-2", true), "https://sts-fips.us-east-2.amazonaws.com"},
		{stsAddress("us-gov-west-1", true), "https://sts.us-gov-west-1.amazonaws.com"},
		{entraAddress("AzureChinaCloud"), "https://login.chinacloudapi.cn"},
		{fmt.Sprint(safeForToken("http://agent.test/keys"), safeForToken("https://agent.test/keys"), safeForToken("")), "false true false"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("got %s, want %s", pair[0], pair[1])
		}
	}
}
