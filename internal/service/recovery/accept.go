package recovery

import (
	"context"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

const reasonAccepted = "RestoreAccepted"

func (s service) accept(ctx context.Context, c *api.Caller, q *rpc.RecoveryAcceptRequest) (*rpc.RecoveryAccepted, error) {
	keys, err := s.keys(q.Apps, q.Sets)
	if err != nil {
		return nil, err
	} else if len(keys) == 0 {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the request accepts nothing: name apps or sets")
	}
	hold, err := s.Plane.Guard.Hold(ctx)
	if err != nil {
		return nil, err
	}
	switch err := s.checkNamed(c, hold, keys, access.Approve); {
	case err != nil:
		return nil, err
	case hold == nil:
		return nil, &rpc.Error{Code: rpc.FailedPrecondition, Err: guard.ErrNoHold}
	case q.Restore != "" && q.Restore != hold.ID:
		return nil, rpc.Errorf(rpc.FailedPrecondition, "nothing is accepted: the last restore is not %q; look at it with 'moor recover'", q.Restore)
	case hold.Pending != "":
		return nil, rpc.Errorf(rpc.FailedPrecondition, "nothing can be accepted yet: %s", hold.Pending)
	case c.Name == "" || c.Local && c.Name == "unknown":
		return nil, rpc.Errorf(rpc.FailedPrecondition, "a release records who gave it, and it is not known who you are")
	}
	// What has been released stands even if Moor could not be told, so it is recorded either way.
	released, err := s.Plane.Guard.Release(ctx, hold.ID, c.Name, keys...)
	reply := &rpc.RecoveryAccepted{Released: []rpc.RecoveryRef{}, StillHeld: countHeld(hold)}
	for _, key := range released {
		reply.Released, reply.StillHeld = append(reply.Released, rpc.RecoveryRef(key)), reply.StillHeld-1
		if stored := s.subjectOf(hold, key).stored; stored != nil {
			s.Audit(ctx, c, argo.GroupVersion.WithKind(key.Kind), stored, reasonAccepted, "accepted it as it is after restore "+hold.ID)
		}
	}
	return reply, err
}
