package projects

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/accounts"
	"github.com/moorcd/moor/internal/service/api"
)

const (
	maxTokenID = 255
	// maxLifetime is in seconds. It keeps the expiry within what a time.Duration holds.
	maxLifetime = 200 * 365 * 24 * 60 * 60
)

// tokens are those that a project has issued, by role, newest first.
type tokens map[string][]argo.JWTToken

// tokensOf joins the two places where Argo CD records tokens. One that is too old to have an ID gets its time for one.
func tokensOf(project *argo.AppProject) tokens {
	all := tokens{}
	for _, role := range project.Spec.Roles {
		var list []argo.JWTToken
		for _, token := range slices.Concat(role.JWTTokens, project.Status.JWTTokensByRole[role.Name].Items) {
			token.ID = cmp.Or(token.ID, strconv.FormatInt(token.IssuedAt, 10))
			if !slices.ContainsFunc(list, hasID(token.ID)) {
				list = append(list, token)
			}
		}
		slices.SortStableFunc(list, func(a, b argo.JWTToken) int { return cmp.Compare(b.IssuedAt, a.IssuedAt) })
		all[role.Name] = list
	}
	return all
}

func hasID(id string) func(argo.JWTToken) bool {
	return func(token argo.JWTToken) bool { return token.ID == id }
}

// among returns those of the tokens that others has too.
func (t tokens) among(others tokens) tokens {
	both := tokens{}
	for role, list := range t {
		both[role] = slices.DeleteFunc(slices.Clone(list), func(token argo.JWTToken) bool { return !slices.ContainsFunc(others[role], hasID(token.ID)) })
	}
	return both
}

// setTokens records tokens in both places. Those of a role that is gone go with it.
func setTokens(project *argo.AppProject, all tokens) {
	project.Status.JWTTokensByRole = map[string]argo.JWTTokens{}
	for i, role := range project.Spec.Roles {
		if project.Spec.Roles[i].JWTTokens = all[role.Name]; len(all[role.Name]) > 0 {
			project.Status.JWTTokensByRole[role.Name] = argo.JWTTokens{Items: slices.Clone(all[role.Name])}
		}
	}
}

// changeTokens edits the tokens of a role, for one who may update the project or is in one of the role's groups.
func (s service) changeTokens(ctx context.Context, c *api.Caller, name, role string, edit func([]argo.JWTToken) ([]argo.JWTToken, error)) (*argo.AppProject, error) {
	refusal := c.Require(access.Projects, access.Update, name)
	admitted := refusal == nil
	project, err := s.Plane.Stores.Projects.Change(ctx, types.NamespacedName{Name: name}, func(project *argo.AppProject) (err error) {
		i := slices.IndexFunc(project.Spec.Roles, func(r argo.ProjectRole) bool { return r.Name == role })
		admitted = refusal == nil || i >= 0 && access.Parse(s.Plane.ConfigMap(access.ConfigMap), nil).InRole(userOf(c.Identity), &project.Spec.Roles[i])
		if !admitted {
			return refusal
		} else if i < 0 {
			return rpc.Errorf(rpc.NotFound, "it has no role %q", role)
		}
		all := tokensOf(project)
		all[role], err = edit(all[role])
		setTokens(project, all)
		return err
	})
	switch {
	case !admitted && (apierrors.IsNotFound(err) || rpc.CodeOf(err) == rpc.PermissionDenied):
		return nil, refusal
	case err != nil:
		return nil, s.failure(name, err)
	}
	return project, nil
}

func (s service) createToken(ctx context.Context, c *api.Caller, q *rpc.ProjectTokenCreateRequest) (*rpc.ProjectToken, error) {
	reply, id := &rpc.ProjectToken{}, cmp.Or(q.ID, string(uuid.NewUUID()))
	project, err := s.changeTokens(ctx, c, q.Project, q.Role, func(list []argo.JWTToken) (_ []argo.JWTToken, err error) {
		switch {
		case q.ExpiresIn < 0 || q.ExpiresIn > maxLifetime:
			return nil, rpc.Errorf(rpc.InvalidArgument, "expiresIn is not a number of seconds between 0, for never, and 200 years")
		case len(id) > maxTokenID:
			return nil, rpc.Errorf(rpc.InvalidArgument, "the token's ID is longer than %d bytes", maxTokenID)
		case slices.ContainsFunc(list, hasID(id)):
			return nil, rpc.Errorf(rpc.InvalidArgument, "role %s already has a token with the ID %q; delete it or choose another", q.Role, id)
		}
		now := time.Now()
		entry, expires := argo.JWTToken{ID: id, IssuedAt: now.Unix()}, time.Time{}
		if q.ExpiresIn > 0 {
			expires = now.Add(time.Duration(q.ExpiresIn) * time.Second)
			entry.ExpiresAt = expires.Unix()
		}
		key, err := accounts.SigningKey(ctx, s.Plane)
		if err != nil {
			return nil, err
		}
		reply.Token, err = auth.ProjectToken(key, q.Project, q.Role, id, now, expires)
		return slices.Insert(list, 0, entry), err
	})
	if err != nil {
		return nil, err
	}
	did := fmt.Sprintf("created the token %q of role %s", id, q.Role)
	if q.Description != "" {
		did += fmt.Sprintf(": %q", q.Description)
	}
	s.Audit(ctx, c, projectKind, project, "ResourceCreated", did)
	return reply, nil
}

// deleteToken succeeds for a token that is already gone, as in Argo CD.
func (s service) deleteToken(ctx context.Context, c *api.Caller, q *rpc.ProjectTokenDeleteRequest) (*rpc.Empty, error) {
	var revoked []string
	project, err := s.changeTokens(ctx, c, q.Project, q.Role, func(list []argo.JWTToken) ([]argo.JWTToken, error) {
		revoked = nil
		list = slices.DeleteFunc(list, func(token argo.JWTToken) bool {
			meant := token.ID == q.ID || q.ID == "" && token.IssuedAt == q.IssuedAt
			if meant {
				revoked = append(revoked, token.ID)
			}
			return meant
		})
		if len(revoked) > 1 {
			return nil, rpc.Errorf(rpc.InvalidArgument, "the tokens %q were issued in the same second; name one by its ID", revoked)
		}
		return list, nil
	})
	if err != nil {
		return nil, err
	}
	if len(revoked) > 0 {
		s.Audit(ctx, c, projectKind, project, "ResourceDeleted", fmt.Sprintf("deleted the token %q of role %s", revoked[0], q.Role))
	}
	return &rpc.Empty{}, nil
}
