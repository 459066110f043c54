package guard

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	"github.com/moorcd/moor/internal/fence"
	"github.com/moorcd/moor/internal/gate"
)

const (
	// AnchorName is a Lease of the control namespace that nobody holds.
	AnchorName = gate.AnchorName
	// HoldName is a ConfigMap of the control namespace. What does not fit is in others, whose names begin with this one.
	HoldName = gate.HoldName

	anchorAnnotation = "moorcd.io/anchor"
	// bellAnnotation, on the anchor, changes after a hold is placed or released. So one request tells of both.
	bellAnnotation = "moorcd.io/hold"

	holdKey, partsKey = "hold.json.gz", "parts"
	// partBytes leaves room within the MiB that a ConfigMap may have.
	partBytes = 768 << 10
	manager   = "moor"

	cacheTries = 3
	cachePause = 100 * time.Millisecond
)

var patience = wait.Backoff{Steps: 12, Duration: 5 * time.Millisecond, Factor: 1.5, Jitter: 1}

// Store reads and writes the anchor and the hold. No read is cached, and no Moor need be running.
type Store struct {
	namespace  string
	leases     coordination.LeaseInterface
	configMaps core.ConfigMapInterface
}

// NewStore returns the store of a control namespace. It makes no request.
func NewStore(config *rest.Config, namespace string) (*Store, error) {
	config = rest.CopyConfig(config)
	config.Wrap(fence.Transport)
	leases, errLeases := coordination.NewForConfig(config)
	configMaps, errCore := core.NewForConfig(config)
	if err := errors.Join(errLeases, errCore); err != nil {
		return nil, fmt.Errorf("client for the restore guard: %w", err)
	}
	return &Store{namespace, leases.Leases(namespace), configMaps.ConfigMaps(namespace)}, nil
}

// Anchor returns the anchor, or nil if no Moor has led yet.
func (s *Store) Anchor(ctx context.Context) (*Anchor, error) {
	stored, err := s.readAnchor(ctx)
	return stored.anchor, err
}

// storedAnchor is one version of the Lease. lease is nil if there is none, and anchor also if it holds none that can be read.
type storedAnchor struct {
	lease  *coordinationv1.Lease
	anchor *Anchor
	bell   string
}

func (s *Store) readAnchor(ctx context.Context) (storedAnchor, error) {
	lease, err := s.leases.Get(ctx, AnchorName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return storedAnchor{}, nil
	} else if err != nil {
		return storedAnchor{}, fmt.Errorf("read Lease %s: %w", AnchorName, err)
	}
	stored := storedAnchor{lease: lease, bell: lease.Annotations[bellAnnotation]}
	var anchor Anchor
	switch err := json.Unmarshal([]byte(lease.Annotations[anchorAnnotation]), &anchor); {
	case anchor.Format > format:
		return storedAnchor{}, fmt.Errorf("read Lease %s: a newer Moor wrote it, in format %d", AnchorName, anchor.Format)
	case err == nil && anchor.ID != "" && len(anchor.Terms) > 0:
		stored.anchor = &anchor
	}
	return stored, nil
}

// swapAnchor replaces exactly one version of the Lease.
func (s *Store) swapAnchor(ctx context.Context, old storedAnchor, next *Anchor) (storedAnchor, error) {
	text, err := json.Marshal(next)
	if err != nil {
		return storedAnchor{}, err
	}
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: AnchorName}}
	if old.lease != nil {
		lease = old.lease.DeepCopy()
	}
	if metav1.SetMetaDataAnnotation(&lease.ObjectMeta, anchorAnnotation, string(text)); old.lease == nil {
		lease, err = s.leases.Create(ctx, lease, metav1.CreateOptions{FieldManager: manager})
	} else {
		lease, err = s.leases.Update(ctx, lease, metav1.UpdateOptions{FieldManager: manager})
	}
	if err != nil {
		return storedAnchor{}, fmt.Errorf("write Lease %s: %w", AnchorName, err)
	}
	return storedAnchor{lease, next, old.bell}, nil
}

// cacheShows reports whether the API server's watch cache has a version of the anchor. After a restore that has not bumped
// the revision, a server that was not restarted takes its cache for the newer, and answers all but plain reads of one object from it.
func (s *Store) cacheShows(ctx context.Context, stored storedAnchor) (bool, error) {
	for tries := 1; ; tries++ {
		cached, err := s.leases.Get(ctx, AnchorName, metav1.GetOptions{ResourceVersion: "0"})
		if err != nil && !apierrors.IsNotFound(err) {
			return false, fmt.Errorf("read Lease %s: %w", AnchorName, err)
		}
		if absent := err != nil; absent && stored.lease == nil || !absent && stored.lease != nil && cached.ResourceVersion == stored.lease.ResourceVersion {
			return true, nil
		} else if tries == cacheTries {
			return false, nil
		}
		// A cache that only lags catches up, and someone else may have written since.
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(cachePause):
		}
		if stored, err = s.readAnchor(ctx); err != nil {
			return false, err
		}
	}
}

// ring has each replica read the hold again before it starts anything. Without an anchor there is no leader to tell.
func (s *Store) ring(ctx context.Context) error {
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, bellAnnotation, newID())
	_, err := s.leases.Patch(ctx, AnchorName, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: manager})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("tell Moor of the hold, through Lease %s: %w", AnchorName, err)
	}
	return nil
}

// raced reports whether a request has failed because someone else wrote in between.
func raced(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
}

func newID() string { return strings.ToLower(rand.Text()[:13]) }

// Hold returns the last hold, whether or not it is still active, or nil if there has been none.
func (s *Store) Hold(ctx context.Context) (hold *Hold, err error) {
	err = retry.OnError(patience, raced, func() (err error) {
		hold, _, err = s.readHold(ctx)
		return err
	})
	return hold, err
}

// Standing is Hold for whoever must obey it. One that is damaged holds everything, and has no ID.
func (s *Store) Standing(ctx context.Context) (*Hold, error) {
	hold, err := s.Hold(ctx)
	if errors.Is(err, errUnreadable) {
		return &Hold{Pending: err.Error(), Announced: true}, nil
	}
	return hold, err
}

var errUnreadable = errors.New("cannot be read")

func (s *Store) readHold(ctx context.Context) (*Hold, *corev1.ConfigMap, error) {
	head, err := s.configMaps.Get(ctx, HoldName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, fmt.Errorf("read ConfigMap %s: %w", HoldName, err)
	}
	data := head.BinaryData[holdKey]
	for _, name := range partsOf(head) {
		part, err := s.configMaps.Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			// The hold has just been replaced, unless that lasts.
			return nil, nil, s.unreadable(err)
		} else if err != nil {
			return nil, nil, fmt.Errorf("read a part of ConfigMap %s: %w", HoldName, err)
		}
		data = slices.Concat(data, part.BinaryData[holdKey])
	}
	hold, err := decodeHold(data)
	if err != nil {
		return nil, nil, s.unreadable(err)
	}
	return hold, head, nil
}

func (s *Store) unreadable(cause error) error {
	return fmt.Errorf("the ConfigMap %s %w: %w. To release all that it may hold, run: kubectl -n %s delete configmap %[1]s", HoldName, errUnreadable, cause, s.namespace)
}

func partsOf(head *corev1.ConfigMap) []string {
	if head == nil {
		return nil
	}
	// Whatever the key says, no other ConfigMap is read or deleted.
	return slices.DeleteFunc(strings.Fields(head.Data[partsKey]), func(name string) bool { return !strings.HasPrefix(name, HoldName+".") })
}

func decodeHold(data []byte) (*Hold, error) {
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	var hold Hold
	if err := json.NewDecoder(unpacked).Decode(&hold); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	} else if hold.Format != format {
		return nil, fmt.Errorf("it has format %d, and this Moor reads %d", hold.Format, format)
	}
	return &hold, nil
}

func encodeHold(hold *Hold) ([]byte, error) {
	var data bytes.Buffer
	packed := gzip.NewWriter(&data)
	err := errors.Join(json.NewEncoder(packed).Encode(hold), packed.Close())
	return data.Bytes(), err
}

// writeHold replaces exactly one version of the hold. Further parts have new names and come first, so one write decides.
func (s *Store) writeHold(ctx context.Context, old *corev1.ConfigMap, hold *Hold) (err error) {
	data, err := encodeHold(hold)
	if err != nil {
		return err
	}
	head := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: HoldName}}
	var parts []string
	for chunk := range slices.Chunk(data, partBytes) {
		if head.BinaryData == nil {
			head.BinaryData = map[string][]byte{holdKey: chunk}
			continue
		}
		part := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: HoldName + "." + newID()}, BinaryData: map[string][]byte{holdKey: chunk}}
		if _, err := s.configMaps.Create(ctx, part, metav1.CreateOptions{FieldManager: manager}); err != nil {
			s.discard(ctx, parts)
			return fmt.Errorf("write a part of ConfigMap %s: %w", HoldName, err)
		}
		parts = append(parts, part.Name)
	}
	if head.Data = map[string]string{"about": "Moor's record of a restore. To read it, run: moor recover", partsKey: strings.Join(parts, " ")}; old == nil {
		_, err = s.configMaps.Create(ctx, head, metav1.CreateOptions{FieldManager: manager})
	} else {
		head.UID, head.ResourceVersion = old.UID, old.ResourceVersion
		_, err = s.configMaps.Update(ctx, head, metav1.UpdateOptions{FieldManager: manager})
	}
	// After any other failure the write may have arrived, so both sets of parts stay.
	switch {
	case err == nil:
		s.discard(ctx, partsOf(old))
		return nil
	case raced(err):
		s.discard(ctx, parts)
	}
	return fmt.Errorf("write ConfigMap %s: %w", HoldName, err)
}

// discard deletes parts that nothing refers to. One that stays does no harm.
func (s *Store) discard(ctx context.Context, parts []string) {
	for _, name := range parts {
		_ = s.configMaps.Delete(ctx, name, metav1.DeleteOptions{})
	}
}

// changeHold reads the hold, which may be nil, and stores what change makes of it unless that is nil. It returns the
// hold as it then is. change may alter its argument, and may be called again.
func (s *Store) changeHold(ctx context.Context, change func(*Hold) (*Hold, error)) (result *Hold, err error) {
	err = retry.OnError(patience, raced, func() error {
		hold, head, err := s.readHold(ctx)
		if err != nil {
			return err
		}
		next, err := change(hold)
		if result = hold; err != nil || next == nil {
			return err
		}
		result = next
		return s.writeHold(ctx, head, next)
	})
	return result, err
}

// Release ends the hold for some apps and sets, or with no keys for all, and returns those that were held until now.
// id, if set, is the hold that the user has looked at. If a key has no finding, the error is a NotHeldError and nothing is released.
func (s *Store) Release(ctx context.Context, id, by string, keys ...Key) (released []Key, err error) {
	if by == "" {
		return nil, errors.New("a release needs the name of who gives it")
	}
	_, err = s.changeHold(ctx, func(hold *Hold) (_ *Hold, err error) {
		if hold == nil {
			return nil, ErrNoHold
		} else if id != "" && id != hold.ID {
			return nil, fmt.Errorf("there has been another restore since hold %s; look at it with: moor recover", id)
		}
		if released, err = hold.release(keys, Release{By: by, At: stamp()}); err != nil || len(released) == 0 {
			return nil, err
		}
		return hold, nil
	})
	if err != nil {
		return nil, err
	}
	return released, s.ring(ctx)
}

// Place holds the apps and sets that are about to be written from a backup. When it returns, no Moor starts anything
// for them, whether it runs now or later. What an earlier hold still holds stays held. detail names the backup.
func (s *Store) Place(ctx context.Context, by, detail string, keys ...Key) (*Hold, error) {
	hold, err := s.changeHold(ctx, func(hold *Hold) (*Hold, error) {
		if !hold.Active() {
			hold = &Hold{Format: format, ID: newID(), Cause: BackupRestored, Detail: detail, At: stamp(), By: by}
		}
		findings := make([]Finding, len(keys))
		for i, key := range keys {
			findings[i] = Finding{Key: key, State: Restored, Why: "Moor's state was restored from " + detail}
			if earlier := hold.Finding(key); earlier != nil {
				findings[i].Voided, findings[i].Operation = earlier.Voided, earlier.Operation
			}
		}
		hold.put(findings)
		return hold, nil
	})
	if err != nil {
		return nil, err
	}
	return hold, s.ring(ctx)
}

// Announced notes that people have been told of a hold.
func (s *Store) Announced(ctx context.Context, id string) error {
	_, err := s.changeHold(ctx, func(hold *Hold) (*Hold, error) {
		if hold == nil || hold.ID != id || hold.Announced {
			return nil, nil
		}
		hold.Announced = true
		return hold, nil
	})
	return err
}

func stamp() time.Time { return time.Now().UTC().Truncate(time.Second) }
