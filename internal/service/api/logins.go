package api

import (
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/manifest"
)

const (
	// MaskedLogin stands for the credentials in a repository's URL.
	MaskedLogin = "++++++++@"
	// tokenLength is the length from which a user name without a password is taken for a token.
	tokenLength = 20
)

// DropCopies takes from an object what may repeat its spec unmasked. The annotations that it had are not changed.
func DropCopies(object *metav1.ObjectMeta) {
	object.ManagedFields = nil
	if _, has := object.Annotations[corev1.LastAppliedConfigAnnotation]; has {
		object.Annotations = maps.Clone(object.Annotations)
		delete(object.Annotations, corev1.LastAppliedConfigAnnotation)
	}
}

// MaskURL hides a password or token that is written in a URL. A plain user name stays, as some hosts put one in each URL.
func MaskURL(url string) string {
	if !strings.ContainsAny(url, "@?") {
		return url
	}
	plain := manifest.RedactURL(url)
	if plain == url {
		return url
	}
	scheme, rest, hasScheme := strings.Cut(plain, "://")
	if !hasScheme {
		return MaskedLogin + plain
	}
	scheme += "://"
	if user, onlyUser := strings.CutSuffix(strings.TrimPrefix(url, scheme), "@"+rest); onlyUser && len(user) < tokenLength && !strings.Contains(user, ":") {
		return url
	}
	return scheme + MaskedLogin + rest
}
