package repositories

import (
	"crypto/x509"
	"encoding/pem"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/internal/rpc"
)

const invalidCertificate = "invalid"

// readAuthorities describes the certificates in a text, and returns them without all else, such as a private key.
func readAuthorities(host, text string) (entries []rpc.Certificate, clean string) {
	invalid := rpc.Certificate{ServerName: host, CertType: rpc.CertificateTLS, CertSubType: invalidCertificate, CertInfo: "not a certificate in PEM"}
	var kept strings.Builder
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		entry := invalid
		if parsed, err := x509.ParseCertificate(block.Bytes); err == nil {
			entry.CertSubType, entry.CertInfo = strings.ToLower(parsed.PublicKeyAlgorithm.String()), parsed.Subject.String()
		}
		entries = append(entries, entry)
		kept.Write(pem.EncodeToMemory(&pem.Block{Type: block.Type, Bytes: block.Bytes}))
	}
	if len(entries) == 0 {
		entries = append(entries, invalid)
	}
	return entries, kept.String()
}

func authorities(data map[string]string) (all []rpc.Certificate) {
	for _, host := range slices.Sorted(maps.Keys(data)) {
		entries, _ := readAuthorities(host, data[host])
		all = append(all, entries...)
	}
	return all
}

func removeAuthorities(data map[string]string, chosen func(rpc.Certificate) bool) (removed []rpc.Certificate) {
	for _, entry := range authorities(data) {
		if chosen(entry) {
			delete(data, entry.ServerName)
			removed = append(removed, entry)
		}
	}
	return removed
}

func addAuthorities(data map[string]string, entry rpc.Certificate, upsert bool) ([]rpc.Certificate, error) {
	host := strings.ToLower(entry.ServerName)
	if len(validation.IsConfigMapKey(host)) > 0 {
		return nil, rpc.Errorf(rpc.InvalidArgument, "%q is not the name of a host; leave out the scheme, the port and the path", entry.ServerName)
	}
	added, clean := readAuthorities(host, string(entry.CertData))
	if slices.ContainsFunc(added, func(one rpc.Certificate) bool { return one.CertSubType == invalidCertificate }) {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the data for %s is not a list of certificates in PEM", host)
	}
	for name, text := range data {
		if !strings.EqualFold(name, host) {
			continue
		}
		if _, old := readAuthorities(name, text); old == clean {
			return nil, nil
		} else if !upsert {
			return nil, exists(added[0])
		}
		delete(data, name)
	}
	data[host] = clean
	return added, nil
}
