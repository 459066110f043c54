package sso

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

const maxCachedUsers = 10_000

// AddGroups puts the groups that the userinfo endpoint gives in place of the token's, if the settings ask for that.
// A bare ID token, as argocd sends, gets those of the user's last full sign-in on this replica, or else keeps its own.
func (p *Provider) AddGroups(ctx context.Context, claims *Claims, accessToken string) error {
	if !p.config.EnableUserInfoGroups {
		return nil
	}
	keyFor := func(accessToken string) string {
		return fmt.Sprintf("%x %s", sha256.Sum256([]byte(accessToken)), claims.Subject)
	}
	groups, cached := p.groups.Get(keyFor(accessToken))
	if !cached && accessToken == "" {
		return nil
	} else if !cached {
		var err error
		groups, err, _ = p.flight.Do(keyFor(accessToken), func() (any, error) {
			return p.askGroups(context.WithoutCancel(ctx), claims.Subject, accessToken)
		})
		if err != nil {
			return err
		}
		life := time.Until(claims.Expires)
		life = min(life, cmp.Or(p.config.UserInfoLife, life))
		p.groups.Add(keyFor(accessToken), groups, life)
		p.groups.Add(keyFor(""), groups, life)
	}
	claims.All["groups"] = groups
	return nil
}

func (p *Provider) askGroups(ctx context.Context, subject, accessToken string) (any, error) {
	f, err := p.known(ctx)
	if err != nil {
		return nil, err
	}
	address := f.userInfoURL
	if path := p.config.UserInfoPath; path != "" {
		address = strings.TrimRight(cmp.Or(p.config.UserInfoBaseURL, p.config.Issuer), "/") + "/" + strings.TrimLeft(path, "/")
	}
	body, err := p.get(ctx, address, accessToken)
	if errors.Is(err, errRefused) {
		return nil, err
	} else if err != nil {
		return nil, unavailable(fmt.Errorf("userinfo: %w", err))
	}
	if body = bytes.TrimSpace(body); bytes.HasPrefix(body, []byte("ey")) {
		if _, body, err = p.signed(ctx, string(body)); err != nil {
			return nil, fmt.Errorf("userinfo: %w", err)
		}
	}
	var info map[string]any
	if json.Unmarshal(body, &info) != nil {
		return nil, unavailable(fmt.Errorf("userinfo: %s gave neither JSON nor a JWT", address))
	}
	if info["sub"] != subject {
		return nil, errors.New("the access token is another user's than the ID token")
	}
	return info["groups"], nil
}
