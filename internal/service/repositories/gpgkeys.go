package repositories

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/signature"
)

func (s *service) listKeys(_ context.Context, c *api.Caller, _ *rpc.GPGKeyQuery) (*rpc.GPGKeyList, error) {
	if err := c.Require(access.GPGKeys, access.Get, ""); err != nil {
		return nil, err
	}
	list := &rpc.GPGKeyList{Items: []rpc.GPGKey{}}
	for _, key := range keysIn(s.env.Plane.ConfigMap(signature.KeysConfigMap)) {
		list.Items = append(list.Items, describeKey(key))
	}
	slices.SortStableFunc(list.Items, func(a, b rpc.GPGKey) int { return cmp.Compare(a.KeyID, b.KeyID) })
	return list, nil
}

func noKey(name string) error {
	return rpc.Errorf(rpc.NotFound, "there is no GPG key %q; name one by its ID of 16 hex digits, or by its fingerprint", name)
}

func (s *service) getKey(_ context.Context, c *api.Caller, q *rpc.GPGKeyQuery) (*rpc.GPGKey, error) {
	if err := c.Require(access.GPGKeys, access.Get, ""); err != nil {
		return nil, err
	}
	keys := keysIn(s.env.Plane.ConfigMap(signature.KeysConfigMap))
	at := slices.IndexFunc(keys, named(q.KeyID))
	if at < 0 {
		return nil, noKey(q.KeyID)
	}
	key := describeKey(keys[at])
	var err error
	key.KeyData, err = armoured(keys[at])
	return &key, err
}

func (s *service) createKeys(ctx context.Context, c *api.Caller, q *rpc.GPGKeyCreateRequest) (created *rpc.GPGKeysCreated, err error) {
	if err := c.Require(access.GPGKeys, access.Create, ""); err != nil {
		return nil, err
	}
	// An older copy of a key lacks its revocation.
	if err := c.Require(access.GPGKeys, access.Delete, ""); q.Upsert && err != nil {
		return nil, err
	}
	keys, err := readPublicKeys(cmp.Or(q.PublicKey, &rpc.GPGKey{}).KeyData)
	if err != nil {
		return nil, err
	}
	err = s.edit(ctx, c, signature.KeysConfigMap, func(data map[string]string) (did string, err error) {
		if created, err = addKeys(data, keys, q.Upsert); err != nil || len(created.Created.Items) == 0 {
			return "", err
		}
		var names []string
		for _, key := range created.Created.Items {
			names = append(names, key.Fingerprint)
		}
		return "added the GPG key " + strings.Join(names, ", "), nil
	})
	return created, err
}

func (s *service) deleteKey(ctx context.Context, c *api.Caller, q *rpc.GPGKeyQuery) (*rpc.Empty, error) {
	if err := c.Require(access.GPGKeys, access.Delete, ""); err != nil {
		return nil, err
	}
	return &rpc.Empty{}, s.edit(ctx, c, signature.KeysConfigMap, func(data map[string]string) (string, error) {
		if !slices.ContainsFunc(keysIn(data), named(q.KeyID)) {
			return "", noKey(q.KeyID)
		}
		return "removed the GPG key " + q.KeyID, removeKey(data, q.KeyID)
	})
}
