package migrate

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/settings"
)

func TestReviewsNotifications(t *testing.T) {
	found, fatal := reviewSettings(
		[]corev1.ConfigMap{{ObjectMeta: metav1.ObjectMeta{Name: settings.NotificationsConfigMap}, Data: map[string]string{
			"service.slack": "token: $token", "service.awssqs": "queue: a", "trigger.mine": "[{when: '(', send: [app-created]}]",
		}}},
		[]corev1.Secret{{ObjectMeta: metav1.ObjectMeta{Name: settings.NotificationsSecret}, Data: map[string][]byte{"token": []byte("s3cret")}}}, nil)
	got := map[string]Verdict{}
	for _, setting := range found {
		got[setting.Key] = setting.Verdict
	}
	if want := (map[string]Verdict{"service.awssqs": NotHonoured, "trigger.mine": BadValue}); !cmp.Equal(got, want) || fatal {
		t.Errorf("%+v, fatal: %t", found, fatal)
	}
}
