package migrate

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/settings"
)

// signIn reviews the settings of sign-in. A bad one does not keep Moor from starting.
func (r *review) signIn(data map[string]map[string]string, secrets []corev1.Secret) {
	visible := map[string]map[string][]byte{}
	for _, secret := range secrets {
		if secret.Name == settings.ArgoCDSecret || secret.Labels["app.kubernetes.io/part-of"] == "argocd" {
			visible[secret.Name] = secret.Data
		}
	}
	config := auth.Parse(auth.Sources{
		ConfigMap: data[settings.ArgoCDConfigMap], Params: data[settings.ParamsConfigMap], Secret: visible[settings.ArgoCDSecret],
		Follow: func(value string) string {
			reference, refers := strings.CutPrefix(strings.TrimSpace(value), "$")
			name, key, elsewhere := strings.Cut(reference, ":")
			if !elsewhere {
				name, key = settings.ArgoCDSecret, reference
			}
			if target := visible[name][key]; refers && len(target) > 0 {
				return string(target)
			}
			return value
		},
	}, nil)
	for _, problem := range config.Problems {
		r.add(BadValue, problem.In, problem.Key, problem.Err.Error())
	}
	if config.OIDC != nil {
		for _, field := range config.OIDC.Unread {
			r.add(NotHonoured, "ConfigMap "+settings.ArgoCDConfigMap, "oidc.config: "+field, notRead)
		}
	}
}
