package accounts

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

// The Secret, and its key, that lists the sessions which were signed out.
const (
	revokedSecret = "moor-revoked-sessions"
	revokedKey    = "sessions"
)

// errSignIn starts as Argo CD's does, since scripts look for that.
var errSignIn = rpc.Errorf(rpc.Unauthenticated, "Invalid username or password. Five wrong passwords lock an account for five minutes")

// errUnprepared is all that a stranger learns of a failure in the cluster.
var errUnprepared = rpc.Errorf(rpc.Unavailable, "the server cannot sign anyone in, since it cannot complete its Secret argocd-secret; its log says why")

func (s *Service) signIn(ctx context.Context, c *api.Caller, request *rpc.SessionRequest) (*rpc.Session, error) {
	if request.Username == "" || request.Password == "" {
		return nil, rpc.Errorf(rpc.Unauthenticated, "no credentials supplied: give a username and a password")
	}
	config, err := s.complete(ctx)
	if err != nil {
		s.env.Log.Warn("cannot prepare sign-in", "error", err)
		if len(config.Key) == 0 {
			return nil, errUnprepared
		}
	}
	verdict, err := s.passwords.check(ctx, config, request.Username, request.Password)
	if err != nil {
		return nil, err
	}
	// A name that is no account's stays out of the log: it may be a password in the wrong field.
	account := config.Accounts[request.Username]
	if verdict != auth.Right {
		s.env.Log.Warn("sign-in refused", "user", account.Name, "from", c.Address, "reason", verdict)
		return nil, errSignIn
	}
	if err := account.Allows(auth.Login); err != nil {
		s.env.Log.Warn("sign-in refused", "user", account.Name, "from", c.Address, "reason", err)
		return nil, rpc.Errorf(rpc.Unauthenticated, "%w", err)
	}
	issued := account.IssueTime(time.Now())
	token, err := auth.AccountToken(config.Key, account.Name, auth.Login, string(uuid.NewUUID()), issued, expiry(issued, config.SessionDuration))
	if err != nil {
		return nil, err
	}
	s.env.Log.Info("signed in", "user", account.Name, "from", c.Address)
	return &rpc.Session{Token: token}, nil
}

// expiry returns the zero time for a token that lives for ever.
func expiry(issued time.Time, life time.Duration) time.Time {
	if life == 0 {
		return time.Time{}
	}
	return issued.Add(life)
}

func (s *Service) signOut(ctx context.Context, c *api.Caller, _ *rpc.Empty) (*rpc.Session, error) {
	return &rpc.Session{}, s.revoke(ctx, c.Token, c.Address)
}

// revoke ends a session on all replicas. A token that is refused anyway needs nothing.
func (s *Service) revoke(ctx context.Context, token, address string) error {
	if !auth.IsSession(token) {
		return nil
	}
	// Without its access token, a provider's session can be checked while the provider is down.
	token, _ = auth.SplitAccess(token)
	bearer, err := s.Authenticate(ctx, token)
	switch code := rpc.CodeOf(err); {
	case code == rpc.Unavailable:
		return err
	case code != rpc.OK:
		return nil
	}
	_, err = changeSecret(ctx, s.env.Plane, revokedSecret, func(secret *corev1.Secret) error {
		revoked := auth.ParseRevoked(secret.Data[revokedKey])
		if err := revoked.Add(token, bearer, time.Now()); err != nil {
			return rpc.Errorf(rpc.ResourceExhausted, "%w", err)
		}
		secret.Data[revokedKey] = revoked.Encode()
		// Without the label, the plane would not keep its data.
		metav1.SetMetaDataLabel(&secret.ObjectMeta, partOfLabel, "argocd")
		return nil
	})
	if err != nil {
		return fmt.Errorf("sign out: Secret %s: %w", revokedSecret, err)
	}
	s.env.Log.Info("signed out", "user", bearer.Name, "from", address)
	return nil
}

func (s *Service) userInfo(ctx context.Context, c *api.Caller, _ *rpc.Empty) (*rpc.UserInfo, error) {
	if c.Local {
		return &rpc.UserInfo{LoggedIn: true, Issuer: "kubernetes"}, nil
	}
	if c.Subject == "" {
		if _, err := s.Authenticate(ctx, c.Token); rpc.CodeOf(err) == rpc.Unavailable {
			return nil, err
		}
		return &rpc.UserInfo{}, nil
	}
	groups := access.GroupsIn(c.Claims, s.env.Plane.ConfigMap(access.ConfigMap))
	return &rpc.UserInfo{LoggedIn: true, Username: c.Name, Issuer: c.Issuer, Groups: groups}, nil
}
