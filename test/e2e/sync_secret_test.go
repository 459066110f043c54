package e2e

import (
	"encoding/base64"
	"strings"
	"testing"
)

// tellsNoOne checks that a value is nowhere that people who may not read Secrets can look.
func (s *story) tellsNoOne(value string) {
	s.Helper()
	for place, text := range map[string]string{"Application": string(s.encode(s.app())), "Events": s.events(), "log": s.log()} {
		for _, form := range []string{value, base64.StdEncoding.EncodeToString([]byte(value))} {
			s.check(!strings.Contains(text, form), "the %s holds the secret %q", place, form)
		}
	}
}

func TestSyncNeverShowsSecretValues(t *testing.T) {
	const first, second = "first-swordfish", "second-swordfish"
	valid := secret("vault", "stringData: {password: "+first+"}")
	const head = "apiVersion: v1\nkind: Secret\nmetadata: {name: vault}\n"
	each(t, map[string]any{
		"not base64":      secret("vault", "data: {password: "+second+"}"),
		"not a string":    secret("vault", "stringData: {password: ["+second+"]}"),
		"not a map":       secret("vault", "stringData: "+second),
		"bad key":         secret("vault", "stringData: {'bad key': "+second+"}"),
		"immutable type":  secret("vault", "type: kubernetes.io/basic-auth", "stringData: {password: "+second+"}"),
		"patched invalid": secret("vault", "type: kubernetes.io/tls", "stringData: {password: "+second+"}").options("ServerSideApply=false"),
		"broken YAML":     head + "stringData: {password: \"" + second + "}\n",
		"unknown anchor":  head + "stringData:\n  password: *" + second + "\n",
		"wrong tag":       head + "stringData:\n  password: !!int " + second + "\n",
	}, func(s *story, broken any) {
		s.deploy(app(valid), noRetry)
		s.push(files{"app/vault.yaml": broken})
		s.settle()
		s.startSync()
		s.fails()
		s.says("vault")
		s.announces("Warning")
		s.tellsNoOne(first)
		s.tellsNoOne(second)
	})
}
