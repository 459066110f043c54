package install

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/moorcd/moor/internal/manifest"
)

const (
	// maxHistory is how many records are kept, as by helm upgrade.
	maxHistory = 10
	// abandoned is the age from which a record that says "under way" is taken to be that of a command which was killed.
	abandoned = 10 * time.Minute
	// maxRecord bounds an unpacked record.
	maxRecord = 64 << 20
)

// record is one revision of a release, in the Secret that Helm keeps it in.
type record struct {
	*release.Release
	// secret is nil until it is stored.
	secret  *unstructured.Unstructured
	objects []*manifest.Object
}

// history is the records of a release, oldest first.
type history []*record

// deployed returns the latest record that was applied in full, or nil.
func (h history) deployed() *record {
	for _, r := range slices.Backward(h) {
		if r.Info.Status == common.StatusDeployed {
			return r
		}
	}
	return nil
}

// standing returns the records whose objects may be in the cluster: the deployed one and the attempts since.
func (h history) standing() history { return h[max(0, slices.Index(h, h.deployed())):] }

// objects returns those of all records, each once, the later record's first.
func (h history) objects() (all []*manifest.Object) {
	for _, r := range slices.Backward(h) {
		for _, o := range r.objects {
			if !slices.ContainsFunc(all, func(other *manifest.Object) bool { return other.Key == o.Key }) {
				all = append(all, o)
			}
		}
	}
	return all
}

func (h history) images() (images []string) {
	for _, r := range h {
		if workload := workloadIn(r.objects); workload != nil {
			images = append(images, imageOf(workload.Body()))
		}
	}
	return images
}

func (h history) nextRevision() int {
	if len(h) == 0 {
		return 1
	}
	return h[len(h)-1].Version + 1
}

// idle says why no other command may begin, or nil.
func (h history) idle(now time.Time) error {
	if len(h) == 0 {
		return nil
	}
	if last := h[len(h)-1]; last.Info.Status.IsPending() && now.Sub(last.Info.LastDeployed) < abandoned {
		return fmt.Errorf("revision %d of release %s is %s, so another command is at work. If that was killed, try again in %s, or delete the Secret %s",
			last.Version, last.Name, last.Info.Status, (abandoned - now.Sub(last.Info.LastDeployed)).Round(time.Second), last.secret.GetName())
	}
	return nil
}

// history reads the records of the Moor in a namespace, and settles the name of its release. A namespace holds one Moor.
func (c *cluster) history(ctx context.Context, namespace, name string) (h history, settled string, err error) {
	secrets, err := c.list(ctx, secretKind, namespace, metav1.ListOptions{LabelSelector: "owner=helm"})
	if err != nil {
		return nil, "", err
	}
	taken := map[string]string{}
	for i := range secrets {
		switch r, err := decodeRecord(&secrets[i]); {
		case err != nil && secrets[i].GetLabels()["name"] == cmp.Or(name, DefaultRelease):
			return nil, "", fmt.Errorf("the Secret %s/%s is not a record of Helm: %w", namespace, secrets[i].GetName(), err)
		case err != nil:
		case r.Chart.Name() != DefaultRelease:
			taken[r.Name] = r.Chart.Name()
		case name == "" && r.Info.Status != common.StatusUninstalled && r.Info.Status != common.StatusSuperseded:
			name, h = r.Name, append(h, r)
		default:
			h = append(h, r)
		}
	}
	name = cmp.Or(name, DefaultRelease)
	if other, is := taken[name]; is {
		return nil, "", fmt.Errorf("the release %s in namespace %s is of the chart %s; give Moor's another --name", name, namespace, other)
	}
	for _, r := range h {
		if r.Name != name && r.Info.Status == common.StatusDeployed {
			return nil, "", fmt.Errorf("the Moor of namespace %s is the release %s, and a namespace holds one Moor", namespace, r.Name)
		}
	}
	h = slices.DeleteFunc(h, func(r *record) bool { return r.Name != name })
	slices.SortFunc(h, func(a, b *record) int { return a.Version - b.Version })
	for _, r := range h {
		if r.objects, err = manifest.Decode("the Secret "+r.secret.GetName(), []byte(r.Manifest)); err != nil {
			return nil, "", err
		}
	}
	return h, name, nil
}

func decodeRecord(secret *unstructured.Unstructured) (*record, error) {
	// Helm adds a layer of base64 to the Secret's own.
	text := strings.NewReader(textsIn(secret.Object, "data")["release"])
	stream, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, base64.NewDecoder(base64.StdEncoding, text)))
	if err != nil {
		return nil, err
	}
	r := &record{secret: secret}
	if json.NewDecoder(io.LimitReader(stream, maxRecord)).Decode(&r.Release) != nil || r.Release == nil || r.Info == nil || r.Chart == nil {
		return nil, errors.New("it holds no release")
	}
	return r, nil
}

// store creates a record, which fails if another command has made that revision, or else updates it.
func (c *cluster) store(ctx context.Context, r *record) error {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(zip).Encode(r.Release), zip.Close()); err != nil {
		return fmt.Errorf("encode the record of release %s: %w", r.Name, err)
	}
	secret, stamp := r.secret, "modifiedAt"
	if secret == nil {
		secret, stamp = &unstructured.Unstructured{Object: map[string]any{"type": "helm.sh/release.v1"}}, "createdAt"
		secret.SetGroupVersionKind(secretKind)
		secret.SetNamespace(r.Namespace)
		secret.SetName(fmt.Sprintf("sh.helm.release.v1.%s.v%d", r.Name, r.Version))
	}
	for name, value := range map[string]string{
		"owner": "helm", "name": r.Name, "status": r.Info.Status.String(), "version": strconv.Itoa(r.Version), stamp: strconv.FormatInt(time.Now().Unix(), 10),
	} {
		manifest.SetField(secret.Object, value, "metadata", "labels", name)
	}
	encode := base64.StdEncoding.EncodeToString
	manifest.SetField(secret.Object, encode([]byte(encode(packed.Bytes()))), "data", "release")
	stored, err := c.put(ctx, secret, helmManager, false)
	if err == nil {
		r.secret = stored
	}
	return err
}

// conclude stores how an attempt has ended, also if it was interrupted. One that has worked supersedes those before it.
func (c *cluster) conclude(ctx context.Context, earlier history, r *record, failure error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	if failure != nil {
		r.SetStatus(common.StatusFailed, failure.Error())
		return c.store(ctx, r)
	}
	r.SetStatus(common.StatusDeployed, r.Info.Description)
	if err := c.store(ctx, r); err != nil {
		return err
	}
	for i, old := range earlier {
		var err error
		switch status := old.Info.Status; {
		case i <= len(earlier)-maxHistory:
			err = c.delete(ctx, old.secret)
		case status == common.StatusDeployed || status.IsPending():
			old.Info.Status = common.StatusSuperseded
			err = c.store(ctx, old)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
