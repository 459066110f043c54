package repositories

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/rpc"
)

// oneHost is a name, an address, [host]:port or a hashed name. A pattern would trust one key for many.
var oneHost = regexp.MustCompile(`^([\w.:-]+|\[[\w.:-]+\]:\d+|\|1\|[\w+/=]+\|[\w+/=]+)$`)

// entriesOf returns the hosts that a line of known_hosts trusts a key for. One that revokes a key trusts none.
func entriesOf(line string) (entries []rpc.Certificate) {
	marker, hosts, key, _, _, err := ssh.ParseKnownHosts([]byte(line))
	if err != nil || marker == "revoked" {
		return nil
	}
	info := ssh.FingerprintSHA256(key)
	if marker != "" {
		info = "@" + marker + " " + info
	}
	for _, host := range hosts {
		if !strings.HasPrefix(host, "!") {
			entries = append(entries, rpc.Certificate{ServerName: host, CertType: rpc.CertificateSSH, CertSubType: key.Type(), CertInfo: info})
		}
	}
	return entries
}

func hostKeys(data map[string]string) (entries []rpc.Certificate) {
	for line := range strings.Lines(data[reach.KnownHostsKey]) {
		entries = append(entries, entriesOf(line)...)
	}
	return entries
}

// removeHostKeys leaves comments, revocations and the other hosts of a line as they are.
func removeHostKeys(data map[string]string, chosen func(rpc.Certificate) bool) (removed []rpc.Certificate) {
	var kept strings.Builder
	for line := range strings.Lines(data[reach.KnownHostsKey]) {
		entries := entriesOf(line)
		gone := slices.DeleteFunc(slices.Clone(entries), func(entry rpc.Certificate) bool { return !chosen(entry) })
		removed = append(removed, gone...)
		if len(gone) == 0 {
			kept.WriteString(line)
		} else if len(gone) < len(entries) {
			kept.WriteString(withoutHosts(line, gone))
		}
	}
	data[reach.KnownHostsKey] = kept.String()
	return removed
}

func withoutHosts(line string, gone []rpc.Certificate) string {
	fields, at := strings.Fields(line), 0
	if strings.HasPrefix(fields[0], "@") {
		at = 1
	}
	fields[at] = strings.Join(slices.DeleteFunc(strings.Split(fields[at], ","), func(host string) bool {
		return slices.ContainsFunc(gone, func(entry rpc.Certificate) bool { return entry.ServerName == host })
	}), ",")
	return strings.Join(fields, " ") + "\n"
}

// addHostKey writes a line of its own making, so that no text of the caller's can add another.
func addHostKey(data map[string]string, entry rpc.Certificate, upsert bool) ([]rpc.Certificate, error) {
	if !oneHost.MatchString(entry.ServerName) {
		return nil, rpc.Errorf(rpc.InvalidArgument, "%q is not the name of a host, or [host]:port", entry.ServerName)
	}
	encoded, _, _ := strings.Cut(strings.TrimSpace(string(entry.CertData)), " ")
	wire, _ := base64.StdEncoding.DecodeString(encoded)
	key, err := ssh.ParsePublicKey(wire)
	if err != nil || entry.CertSubType != "" && entry.CertSubType != key.Type() {
		return nil, rpc.Errorf(rpc.InvalidArgument, "the data for %s is not an SSH public key of type %q", entry.ServerName, entry.CertSubType)
	}
	line := entry.ServerName + " " + string(ssh.MarshalAuthorizedKey(key))
	added := entriesOf(line)[0]
	samePlace := func(old rpc.Certificate) bool {
		return strings.EqualFold(old.ServerName, added.ServerName) && old.CertSubType == added.CertSubType && !strings.HasPrefix(old.CertInfo, "@")
	}
	switch old := slices.DeleteFunc(hostKeys(data), func(old rpc.Certificate) bool { return !samePlace(old) }); {
	case slices.ContainsFunc(old, func(old rpc.Certificate) bool { return old.CertInfo == added.CertInfo }):
		return nil, nil
	case len(old) > 0 && !upsert:
		return nil, exists(added)
	case len(old) > 0:
		removeHostKeys(data, samePlace)
	}
	if known := data[reach.KnownHostsKey]; known != "" && !strings.HasSuffix(known, "\n") {
		line = "\n" + line
	}
	data[reach.KnownHostsKey] += line
	return []rpc.Certificate{added}, nil
}
