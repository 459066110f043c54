package migrate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/moorcd/moor/internal/controller/notification"
	"github.com/moorcd/moor/internal/notify/deliver"
	"github.com/moorcd/moor/internal/settings"
)

// notifications reviews their ConfigMap as the controller would read it.
func (r *review) notifications(keys map[string]string, secrets []corev1.Secret) {
	var secret map[string][]byte
	if i := slices.IndexFunc(secrets, func(s corev1.Secret) bool { return s.Name == settings.NotificationsSecret }); i >= 0 {
		secret = secrets[i].Data
	}
	for _, problem := range notification.Parse(keys, secret, deliver.Shared{}).Problems {
		verdict := BadValue
		if problem.Unsupported {
			verdict = NotHonoured
		}
		r.add(verdict, "ConfigMap "+settings.NotificationsConfigMap, problem.Key, problem.Reason)
	}
}
