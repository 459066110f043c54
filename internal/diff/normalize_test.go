package diff_test

import (
	"strings"
	"testing"

	"github.com/moorcd/moor/internal/diff"
)

func TestNormalize(t *testing.T) {
	const secret, role = "apiVersion: v1, kind: Secret, ", "apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, "
	const webhooks = "apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, "
	for from, want := range map[string]string{
		secret + "metadata: {name: a, uid: u, resourceVersion: '1', labels: null}, status: {}": secret + "metadata: {name: a}",
		secret + "data: {a: YQ==, b: YQ==}, stringData: {b: b}":                                secret + "data: {a: YQ==, b: Yg==}",
		role + "aggregationRule: {}, rules: []":                                                role + "aggregationRule: {}",
		webhooks + "webhooks: [{clientConfig: {caBundle: Cg==, url: null}}]":                   webhooks + "webhooks: [{clientConfig: {}}]",
		secret + "stringData: {caBundle: ''}":                                                  secret + "data: {caBundle: ''}",
		"apiVersion: a.b/v1, metadata: {labels: null}, spec: {a: null}":                        "apiVersion: a.b/v1, metadata: {}, spec: {a: null}",
	} {
		body := parse("{" + from + "}")
		if err := diff.Normalize(body); err != nil || string(encode(body)) != string(encode(parse("{"+want+"}"))) {
			t.Errorf("%s: got %s, %v", from, encode(body), err)
		}
	}
	for from, want := range map[string]string{
		"data: {a: s3cret!}": "data.a is not base64", "stringData: {a: [s3cret]}": "stringData.a is not a string", "data: s3cret": "data is not a map",
	} {
		if err := diff.Normalize(parse("{" + secret + from + "}")); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want %s", from, err, want)
		}
	}
}
