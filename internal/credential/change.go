// Package credential knows when the Secrets that hold logins and certificates were changed, by whom, and whether they
// have worked since. It takes values and returns values: the caller watches, tries, and stores what it is given.
package credential

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/settings"
)

// The kinds of a Ref.
const (
	Secret    = "Secret"
	ConfigMap = "ConfigMap"
	File      = "File"
)

// Ref names an object of the control namespace, or a file.
type Ref struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

func (r Ref) String() string { return r.Kind + " " + r.Name }

// Object is a Secret, or a ConfigMap that says which servers are trusted. Nobody changes its parts.
type Object struct {
	Ref
	meta *metav1.ObjectMeta
	data map[string][]byte
}

// OfSecret returns a Secret as a ledger reads it.
func OfSecret(secret *corev1.Secret) Object {
	return Object{Ref{Secret, secret.Name}, &secret.ObjectMeta, secret.Data}
}

// OfConfigMap returns a ConfigMap as a ledger reads it.
func OfConfigMap(configMap *corev1.ConfigMap) Object {
	data := make(map[string][]byte, len(configMap.Data))
	for key, value := range configMap.Data {
		data[key] = []byte(value)
	}
	return Object{Ref{ConfigMap, configMap.Name}, &configMap.ObjectMeta, data}
}

// role is repository, repo-creds or cluster for such a Secret, and otherwise empty.
func (o Object) role() string {
	role := o.meta.Labels[settings.SecretTypeLabel]
	if o.Kind != Secret || !slices.Contains([]string{settings.RepositorySecret, settings.RepoCredsSecret, settings.ClusterSecret}, role) {
		return ""
	}
	return role
}

func (o Object) parsed() settings.Secret {
	return settings.Secret{Name: o.Name, Labels: o.meta.Labels, Data: o.data}
}

// fingerprint is keyed by the object's UID, which a ledger does not hold, so a ledger alone lets nobody test a guess.
func (o Object) fingerprint(value []byte) string {
	mac := hmac.New(sha256.New, []byte(o.meta.UID))
	mac.Write(value)
	return base64.RawStdEncoding.EncodeToString(mac.Sum(nil)[:6])
}

func (o Object) fingerprints() map[string]string {
	prints := map[string]string{}
	for key, value := range o.data {
		if len(value) > 0 {
			prints[key] = o.fingerprint(value)
		}
	}
	return prints
}

// differing returns, in order, the keys that were added, changed or removed.
func differing(before, after map[string]string) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return before[key] == after[key] })
}

// Stamp says when data was changed, and by which field manager.
type Stamp struct {
	// At is when the change was noticed, if By is empty.
	At time.Time `json:"at"`
	// By is empty if Kubernetes has recorded no manager, as for a deletion.
	By string `json:"by,omitempty"`
}

func (s Stamp) say(ref Ref) string {
	by := s.By
	if by == "" {
		by = "an unknown manager"
	}
	return fmt.Sprintf("%s was changed at %s by %s", ref, s.At.UTC().Format(time.RFC3339), by)
}

// attribute finds who changed some keys. before are the managed fields from before the change, if they were seen.
//
// A write takes over the keys that it changes, so their newest owner made it. An apply of stringData takes over
// nothing, and is listed beside the earlier owner. An apply that drops a key leaves only a later time on its entry.
func attribute(keys []string, before, after []metav1.ManagedFieldsEntry, now time.Time) Stamp {
	var found Stamp
	foundMoved := false
	for _, entry := range after {
		if entry.Time == nil {
			continue
		}
		i := slices.IndexFunc(before, func(old metav1.ManagedFieldsEntry) bool {
			return old.Manager == entry.Manager && old.Operation == entry.Operation
		})
		moved := i < 0 || !before[i].Time.Equal(entry.Time)
		dropped := i >= 0 && entry.Operation == metav1.ManagedFieldsOperationApply && owns(before[i], keys) && !owns(entry, keys)
		if !dropped && !owns(entry, keys) {
			continue
		}
		// Times have whole seconds.
		if at := entry.Time.UTC(); at.After(found.At) || at.Equal(found.At) && moved && !foundMoved {
			found, foundMoved = Stamp{at, entry.Manager}, moved
		}
	}
	if found.By == "" {
		found.At = now.UTC().Truncate(time.Second)
	}
	return found
}

func owns(entry metav1.ManagedFieldsEntry, keys []string) bool {
	var fields struct {
		Data       map[string]any `json:"f:data"`
		StringData map[string]any `json:"f:stringData"`
	}
	if entry.FieldsV1 == nil || json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) != nil {
		return false
	}
	return slices.ContainsFunc(keys, func(key string) bool { return fields.Data["f:"+key] != nil || fields.StringData["f:"+key] != nil })
}
