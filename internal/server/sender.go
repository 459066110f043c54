package server

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// sender is a kind of Git host.
type sender struct {
	// verify returns nil if a delivery has the secrets that are set for its kind.
	verify func(d delivery) error
	// event returns the name of what happened.
	event func(d delivery) string
	// pushes, reviews and ping are such names.
	pushes, reviews []string
	ping            string
	parse           func(body []byte) (pushes, error)
}

// delivery is one webhook.
type delivery struct {
	*http.Request
	body []byte
	// secret returns a value of argocd-secret.
	secret func(key string) []byte
}

// senderOf tells the hosts apart by their headers. Gitea sends GitHub's too, and Bitbucket Cloud those of the server.
func senderOf(header http.Header) (sender, bool) {
	has := func(name string) bool { return header.Get(name) != "" }
	switch {
	case has("X-Vss-Activityid"), has("X-Vss-Subscriptionid"):
		return sender{verify: verifyAzureDevOps, event: azureDevOpsEvent, pushes: []string{"git.push"}, reviews: azureDevOpsReviews, parse: parseAzureDevOps}, true
	case has("X-Gitea-Event"), has("X-Gogs-Event"):
		return sender{
			verify: signedWith("webhook.gogs.secret", "X-Gitea-Signature", "X-Gogs-Signature"),
			event:  fromHeader("X-Gitea-Event", "X-Gogs-Event"), pushes: []string{"push"}, reviews: giteaReviews, parse: parseGitHub,
		}, true
	case has("X-GitHub-Event"):
		parse := parseGitHub
		if header.Get("X-GitHub-Event") == "package" {
			parse = parseGitHubPackage
		}
		return sender{
			verify: signedWith("webhook.github.secret", "X-Hub-Signature-256"),
			event:  fromHeader("X-GitHub-Event"), pushes: []string{"push", "package"}, reviews: gitHubReviews, ping: "ping", parse: parse,
		}, true
	case has("X-Gitlab-Event"):
		return sender{
			verify: verifyGitLab, event: gitLabEvent,
			pushes: []string{"Push Hook", "Tag Push Hook", "push", "tag_push"}, reviews: gitLabReviews, parse: parseGitLab,
		}, true
	case has("X-Hook-UUID"), header.Get("X-Event-Key") == "repo:push", strings.HasPrefix(header.Get("X-Event-Key"), "pullrequest:"):
		return sender{
			verify: verifyBitbucketCloud, event: fromHeader("X-Event-Key"),
			pushes: []string{"repo:push"}, reviews: bitbucketCloudReviews, parse: parseBitbucketCloud,
		}, true
	case has("X-Event-Key"):
		return sender{
			verify: verifyBitbucketServer, event: fromHeader("X-Event-Key"),
			pushes: []string{"repo:refs_changed", "mirror:repo_synchronized"}, reviews: bitbucketServerReviews, ping: bitbucketPing, parse: parseBitbucketServer,
		}, true
	}
	return sender{}, false
}

// fromHeader reads the first of some headers that is set.
func fromHeader(names ...string) func(delivery) string {
	return func(d delivery) (value string) {
		for _, name := range names {
			value = cmp.Or(value, d.Header.Get(name))
		}
		return value
	}
}

// gitLabEvent looks into a hook of the whole instance, which carries events of all kinds.
func gitLabEvent(d delivery) string {
	var event struct {
		Name string `json:"event_name"`
		Kind string `json:"object_kind"`
	}
	if name := d.Header.Get("X-Gitlab-Event"); name != "System Hook" || decode(d.body, "known", &event) != nil {
		return name
	}
	return cmp.Or(event.Name, event.Kind)
}

// azureDevOpsEvent takes a body that cannot be read for a push, so that parsing it says why.
func azureDevOpsEvent(d delivery) string {
	var event struct{ EventType string }
	if decode(d.body, "known", &event) != nil {
		return "git.push"
	}
	return event.EventType
}

// spellings returns a secret with and without the newline that echo adds, or none if it is not set.
func (d delivery) spellings(key string) [][]byte {
	secret := d.secret(key)
	return slices.DeleteFunc([][]byte{secret, bytes.TrimRight(secret, "\r\n")}, func(s []byte) bool { return len(s) == 0 })
}

// signedWith checks an HMAC with SHA-256 of the body, in the first of the headers that is set.
func signedWith(key string, headers ...string) func(delivery) error {
	return func(d delivery) error {
		secrets, signature := d.spellings(key), fromHeader(headers...)(d)
		if len(secrets) == 0 {
			return nil
		} else if signature == "" {
			return fmt.Errorf("the %s header is missing; give the webhook the secret in %s", headers[0], key)
		}
		given, err := hex.DecodeString(strings.TrimPrefix(signature, "sha256="))
		for _, secret := range secrets {
			mac := hmac.New(sha256.New, secret)
			mac.Write(d.body)
			if err == nil && hmac.Equal(given, mac.Sum(nil)) {
				return nil
			}
		}
		return errors.New("the signature does not match " + key)
	}
}

// knows reports whether a secret is among those given, or is not set.
func (d delivery) knows(key string, given ...string) bool {
	secrets := d.spellings(key)
	return len(secrets) == 0 || slices.ContainsFunc(secrets, func(secret []byte) bool {
		// Hashes are compared, so that the time taken does not even tell the length.
		want := sha256.Sum256(secret)
		return slices.ContainsFunc(given, func(text string) bool {
			got := sha256.Sum256([]byte(text))
			return hmac.Equal(got[:], want[:])
		})
	})
}

func verifyGitLab(d delivery) error {
	if !d.knows("webhook.gitlab.secret", d.Header.Get("X-Gitlab-Token")) {
		return errors.New("the X-Gitlab-Token header is missing, or does not match webhook.gitlab.secret")
	}
	return nil
}

// verifyBitbucketCloud takes the UUID in braces too, as Bitbucket's pages show it.
func verifyBitbucketCloud(d delivery) error {
	if id := strings.Trim(d.Header.Get("X-Hook-UUID"), "{}"); !d.knows("webhook.bitbucket.uuid", id, "{"+id+"}") {
		return errors.New("the X-Hook-UUID header is missing, or does not match webhook.bitbucket.uuid")
	}
	return signedWith("webhook.bitbucket.secret", "X-Hub-Signature")(d)
}

const bitbucketPing = "diagnostics:ping"

// verifyBitbucketServer lets the test of a connection pass, which is not always signed and causes nothing.
func verifyBitbucketServer(d delivery) error {
	if d.Header.Get("X-Event-Key") == bitbucketPing && d.Header.Get("X-Hub-Signature") == "" {
		return nil
	}
	return signedWith("webhook.bitbucketserver.secret", "X-Hub-Signature")(d)
}

func verifyAzureDevOps(d delivery) error {
	username, password, _ := d.BasicAuth()
	userKnown, passwordKnown := d.knows("webhook.azuredevops.username", username), d.knows("webhook.azuredevops.password", password)
	if !userKnown || !passwordKnown {
		return errors.New("the login is missing, or does not match webhook.azuredevops.username and webhook.azuredevops.password")
	}
	return nil
}
