package permission

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The API server says what it has refused only in prose. A webhook's or a quota's 403 matches neither pattern.
var (
	denied = regexp.MustCompile(`^\S+(?: "[^"]*")? is forbidden: User "([^"]+)" cannot (\w+) resource "([^"]+)" in API group "([^"]*)" ` +
		`(?:in the namespace "([^"]+)"|at the cluster scope)`)
	escalating = regexp.MustCompile(`^(\w+?)(binding)?s\.rbac\.authorization\.k8s\.io "[^"]*" is forbidden: user "([^"]+)" .* is attempting to grant RBAC permissions`)
	inPath     = regexp.MustCompile(`/namespaces/([^/]+)/role`)
)

const (
	adviceStart = "; add the rule "
	// maxRefusal is far more than a refusal by RBAC takes.
	maxRefusal = 1 << 20
)

// advice returns the rule that a refused request lacks and where it goes, or "" if no rule would help.
func advice(message string, request *http.Request) string {
	if m := denied.FindStringSubmatch(message); m != nil {
		user, verbs := m[1], []string{m[2]}
		// Moor needs these together. Naming one at a time would take the user three rounds.
		switch applies := request.Header.Get("Content-Type") == string(types.ApplyPatchType); {
		case m[2] == "list" || m[2] == "watch":
			verbs = []string{"get", "list", "watch"}
		case applies && m[2] != "impersonate" && !strings.Contains(m[3], "/"):
			verbs = []string{"create", "patch"}
		}
		return adviceStart + Rule(m[4], m[3], verbs...) + place(user, m[5])
	}
	if m := escalating.FindStringSubmatch(message); m != nil {
		namespace, rule := "", Rule("rbac.authorization.k8s.io", m[1]+"s", "escalate")
		if found := inPath.FindStringSubmatch(request.URL.Path); found != nil {
			namespace = found[1]
		}
		if m[2] != "" {
			rule = Rule("rbac.authorization.k8s.io", "roles, clusterroles", "bind")
		}
		return adviceStart + rule + place(m[3], namespace) + ", or else the rules that it would grant"
	}
	return ""
}

func place(user, namespace string) string {
	holder := "the user " + user
	if account, is := strings.CutPrefix(user, "system:serviceaccount:"); is {
		holder = "the ServiceAccount " + strings.Replace(account, ":", "/", 1)
	}
	if namespace == "" {
		return " to a ClusterRole of " + holder
	}
	return fmt.Sprintf(" to a Role of %s in namespace %s", holder, namespace)
}

// Advising adds the missing rule to the message of each refusal by RBAC, so that it is named wherever the error goes.
// Wrapping twice does no harm.
func Advising(next http.RoundTripper) http.RoundTripper { return advising{next} }

type advising struct{ next http.RoundTripper }

// WrappedRoundTripper lets idle connections be found and closed.
func (a advising) WrappedRoundTripper() http.RoundTripper { return a.next }

func (a advising) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := a.next.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusForbidden {
		return response, err
	}
	body := response.Body
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, maxRefusal))
	if err != nil {
		return nil, fmt.Errorf("read the API server's refusal: %w", err)
	}
	var status metav1.Status
	if json.Unmarshal(data, &status) == nil && !strings.Contains(status.Message, adviceStart) {
		if more := advice(status.Message, request); more != "" {
			status.Message += more
			if data, err = json.Marshal(status); err != nil {
				return nil, err
			}
		}
	}
	response.Header.Del("Content-Length")
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(data)), int64(len(data))
	return response, nil
}
