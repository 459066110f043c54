package repositories

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

// trustStore is a ConfigMap with one type of certificates. Its functions alter data, and return the entries concerned.
type trustStore struct {
	certType, configMap string
	add                 func(data map[string]string, entry rpc.Certificate, upsert bool) ([]rpc.Certificate, error)
	remove              func(data map[string]string, chosen func(rpc.Certificate) bool) []rpc.Certificate
	list                func(data map[string]string) []rpc.Certificate
}

var trustStores = []trustStore{
	{rpc.CertificateSSH, reach.KnownHostsConfigMap, addHostKey, removeHostKeys, hostKeys},
	{rpc.CertificateTLS, reach.TLSCertsConfigMap, addAuthorities, removeAuthorities, authorities},
}

// chooser returns what tells the entries that a query means.
func chooser(q rpc.CertificateQuery) (func(rpc.Certificate) bool, error) {
	if q.CertType == "tls" {
		q.CertType = rpc.CertificateTLS
	}
	if !slices.Contains([]string{"", "*", rpc.CertificateSSH, rpc.CertificateTLS}, q.CertType) {
		return nil, unknownCertType(q.CertType)
	}
	// Brackets are part of a name such as [host]:2222.
	pattern := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(strings.ToLower(q.HostNamePattern))
	is := func(wanted, value string) bool { return wanted == "" || wanted == "*" || wanted == value }
	return func(entry rpc.Certificate) bool {
		named, _ := path.Match(pattern, strings.ToLower(entry.ServerName))
		return (named || is(pattern, "")) && is(q.CertType, entry.CertType) && is(q.CertSubType, entry.CertSubType) &&
			(entry.CertType == rpc.CertificateSSH || is(q.CertSubType, ""))
	}, nil
}

func unknownCertType(name string) error {
	return rpc.Errorf(rpc.InvalidArgument, "the certificate type %q is not ssh or https", name)
}

func exists(entry rpc.Certificate) error {
	return rpc.Errorf(rpc.InvalidArgument, "%s already has another %s; use upsert to replace it", entry.ServerName, noun(entry))
}

func noun(entry rpc.Certificate) string {
	if entry.CertType == rpc.CertificateSSH {
		return entry.CertSubType + " key"
	}
	return "certificate"
}

// record says for the audit what was done, or "" for no entries.
func record(verb string, entries []rpc.Certificate) string {
	var names []string
	for _, entry := range entries {
		names = append(names, "the "+noun(entry)+" "+entry.CertInfo+" of "+entry.ServerName)
	}
	if len(names) == 0 {
		return ""
	}
	return verb + " " + strings.Join(names, ", ")
}

func (s *service) listCertificates(_ context.Context, c *api.Caller, q *rpc.CertificateQuery) (*rpc.CertificateList, error) {
	if err := c.Require(access.Certificates, access.Get, ""); err != nil {
		return nil, err
	}
	chosen, err := chooser(*q)
	if err != nil {
		return nil, err
	}
	list := &rpc.CertificateList{Items: []rpc.Certificate{}}
	for _, store := range trustStores {
		for _, entry := range store.list(s.env.Plane.ConfigMap(store.configMap)) {
			if chosen(entry) {
				list.Items = append(list.Items, entry)
			}
		}
	}
	return list, nil
}

func (t trustStore) addAll(data map[string]string, entries []rpc.Certificate, upsert bool) (added []rpc.Certificate, err error) {
	for _, entry := range entries {
		if entry.CertType == t.certType {
			more, err := t.add(data, entry, upsert)
			if err != nil {
				return nil, err
			}
			added = append(added, more...)
		}
	}
	return added, nil
}

// maxCertificates bounds one request, since each key is compared with all that are known.
const maxCertificates = 1000

func (s *service) createCertificates(ctx context.Context, c *api.Caller, q *rpc.CertificateCreateRequest) (*rpc.CertificateList, error) {
	if err := c.Require(access.Certificates, access.Create, ""); err != nil {
		return nil, err
	}
	if q.Certificates == nil || len(q.Certificates.Items) == 0 || len(q.Certificates.Items) > maxCertificates {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the request must have between 1 and %d certificates", maxCertificates)
	}
	entries := q.Certificates.Items
	for _, entry := range entries {
		if entry.CertType != rpc.CertificateSSH && entry.CertType != rpc.CertificateTLS {
			return nil, unknownCertType(entry.CertType)
		}
	}
	// A bad entry of one type must not leave the other type stored.
	for _, store := range trustStores {
		trial := map[string]string{}
		maps.Copy(trial, s.env.Plane.ConfigMap(store.configMap))
		if _, err := store.addAll(trial, entries, q.Upsert); err != nil {
			return nil, err
		}
	}
	return s.editTrust(ctx, c, "added", func(store trustStore, data map[string]string) ([]rpc.Certificate, error) {
		return store.addAll(data, entries, q.Upsert)
	})
}

func (s *service) deleteCertificates(ctx context.Context, c *api.Caller, q *rpc.CertificateQuery) (*rpc.CertificateList, error) {
	if err := c.Require(access.Certificates, access.Delete, ""); err != nil {
		return nil, err
	}
	if q.HostNamePattern == "" {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the request names no host; for all of them, set hostNamePattern to *")
	}
	chosen, err := chooser(*q)
	if err != nil {
		return nil, err
	}
	return s.editTrust(ctx, c, "removed", func(store trustStore, data map[string]string) ([]rpc.Certificate, error) {
		return store.remove(data, chosen), nil
	})
}

func (s *service) editTrust(ctx context.Context, c *api.Caller, verb string, change func(trustStore, map[string]string) ([]rpc.Certificate, error)) (*rpc.CertificateList, error) {
	list := &rpc.CertificateList{Items: []rpc.Certificate{}}
	for _, store := range trustStores {
		var changed []rpc.Certificate
		err := s.edit(ctx, c, store.configMap, func(data map[string]string) (_ string, err error) {
			changed, err = change(store, data)
			return record(verb, changed), err
		})
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, changed...)
	}
	return list, nil
}
