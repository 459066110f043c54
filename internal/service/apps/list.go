package apps

import (
	"context"
	"encoding/base64"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

func (s *service) list(_ context.Context, c *api.Caller, q *rpc.ApplicationQuery) (*rpc.ApplicationList, error) {
	return s.index.page(q, c.May)
}

// page returns the apps that follow the one which the query's token names. So none is skipped or repeated when others come and go between pages.
func (x *index) page(q *rpc.ApplicationQuery, may access.Rights) (*rpc.ApplicationList, error) {
	f, err := newFilter(q)
	if err != nil {
		return nil, err
	}
	if q.Limit < 0 {
		return nil, rpc.Errorf(rpc.InvalidArgument, "limit: %d is negative", q.Limit)
	}
	after, err := parseToken(q.Continue)
	if err != nil {
		return nil, err
	}
	entries, version := x.all()
	list := &rpc.ApplicationList{}
	list.ResourceVersion = strconv.FormatUint(version, 10)
	var page []*entry
	for _, e := range entries {
		if !f.matches(e) || !may(access.Applications, access.Get, e.object) {
			continue
		}
		switch list.Total++; {
		case list.Continue != "", byName(e.key, after) <= 0:
		case q.Limit == 0 || int64(len(page)) < q.Limit:
			page = append(page, e)
		default:
			list.Continue = base64.RawURLEncoding.EncodeToString([]byte(page[len(page)-1].key.String()))
		}
	}
	list.Items = make([]argo.Application, len(page))
	for i, e := range page {
		list.Items[i] = *shown(e.app)
	}
	return list, nil
}

func parseToken(token string) (types.NamespacedName, error) {
	text, err := base64.RawURLEncoding.DecodeString(token)
	namespace, name, qualified := strings.Cut(string(text), "/")
	if token != "" && (err != nil || !qualified) {
		return types.NamespacedName{}, rpc.Errorf(rpc.InvalidArgument, "continue: it is not the metadata.continue of a list")
	}
	return types.NamespacedName{Namespace: namespace, Name: name}, nil
}
