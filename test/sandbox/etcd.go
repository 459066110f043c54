package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"

	"github.com/moorcd/moor/test/sandbox/programs"
)

const (
	etcdData = "etcd"
	// bump is more revisions than any test writes after a snapshot.
	bump = "1000000000"
)

func (c *Cluster) createEtcd(ctx context.Context) error {
	client, clientErr := FreeAddress()
	peer, peerErr := FreeAddress()
	if err := cmp.Or(clientErr, peerErr); err != nil {
		return err
	}
	c.etcdAddress, c.etcdPeer = client, "http://"+peer
	return c.startEtcd(ctx)
}

// etcdMember returns the flags that etcd and etcdutl must agree on.
func (c *Cluster) etcdMember() []string {
	return []string{"--data-dir=" + etcdData, "--name=default", "--initial-advertise-peer-urls=" + c.etcdPeer, "--initial-cluster=default=" + c.etcdPeer}
}

func (c *Cluster) startEtcd(ctx context.Context) error {
	url := "http://" + c.etcdAddress
	err := c.run("etcd", append(c.etcdMember(), "--unsafe-no-fsync", "--log-level=warn",
		"--listen-client-urls="+url, "--advertise-client-urls="+url, "--listen-peer-urls="+c.etcdPeer,
		"--heartbeat-interval=100", "--election-timeout=500")...)
	if err != nil {
		return err
	}
	c.etcd = c.daemons[len(c.daemons)-1]
	return await(ctx, "etcd", c.daemons, func(context.Context) error {
		conn, err := net.Dial("tcp", c.etcdAddress)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// Snapshot saves etcd's data as "etcdctl snapshot save" does, and returns the file. Stop removes it.
func (c *Cluster) Snapshot(ctx context.Context) (file string, err error) {
	stream, err := c.askEtcd(ctx, "maintenance/snapshot", struct{}{})
	if err != nil {
		return "", err
	}
	var data []byte
	for parts := json.NewDecoder(bytes.NewReader(stream)); parts.More(); {
		var part struct {
			Result struct{ Blob []byte }
			Error  json.RawMessage
		}
		if err := parts.Decode(&part); err != nil {
			return "", fmt.Errorf("etcd's snapshot: %w", err)
		}
		if part.Error != nil {
			return "", fmt.Errorf("etcd's snapshot: %s", part.Error)
		}
		data = append(data, part.Result.Blob...)
	}
	saved, err := os.CreateTemp(c.Dir, "snapshot-*.db")
	if err != nil {
		return "", err
	}
	_, err = saved.Write(data)
	return saved.Name(), errors.Join(err, saved.Close())
}

// RestoreOptions say how a snapshot is restored. With the zero value revisions fall, and the API server does not notice:
// it reads single objects from etcd, but answers lists from its cache as before, and its watches stay open and silent.
type RestoreOptions struct {
	// Bump gives etcdutl --bump-revision and --mark-compacted, so that revisions go on rising and all watches end.
	Bump bool
	// RestartAPIServer stops the API server first, and starts it when etcd is back.
	RestartAPIServer bool
}

// Restore replaces etcd's data with a snapshot, by etcdutl, and returns when the API server reads from it. The
// controllers of a whole cluster run on, and the audit log keeps all that was written.
func (c *Cluster) Restore(ctx context.Context, snapshot string, options RestoreOptions) error {
	if options.RestartAPIServer {
		c.KillAPIServer()
	}
	c.kill(c.etcd)
	if err := os.RemoveAll(c.file(etcdData)); err != nil {
		return err
	}
	args := slices.Concat([]string{"snapshot", "restore", snapshot}, c.etcdMember())
	if options.Bump {
		args = append(args, "--bump-revision="+bump, "--mark-compacted")
	}
	cmd := exec.Command(c.paths["etcdutl"], args...)
	cmd.Dir, cmd.Env = c.Dir, []string{"HOME=" + c.Dir}
	if err := programs.Run(ctx, cmd); err != nil {
		return err
	}
	if err := c.startEtcd(ctx); err != nil {
		return err
	}
	if options.RestartAPIServer {
		return c.StartAPIServer(ctx)
	}
	return c.awaitAPIServer(ctx)
}

// Compact drops all of etcd's history, as the API server does with the old part every five minutes.
func (c *Cluster) Compact(ctx context.Context) error {
	reply, err := c.askEtcd(ctx, "maintenance/status", struct{}{})
	if err != nil {
		return err
	}
	var status struct{ Header struct{ Revision string } }
	if err := json.Unmarshal(reply, &status); err != nil {
		return fmt.Errorf("etcd's status: %w", err)
	}
	// This key is how an API server learns that its cache must forget the same history.
	if _, err := c.askEtcd(ctx, "kv/put", map[string][]byte{"key": []byte("compact_rev_key"), "value": []byte(status.Header.Revision)}); err != nil {
		return err
	}
	_, err = c.askEtcd(ctx, "kv/compaction", map[string]any{"revision": status.Header.Revision, "physical": true})
	return err
}

// askEtcd calls a method of etcd's JSON gateway, which spares the module a dependency on etcd's client.
func (c *Cluster) askEtcd(ctx context.Context, method string, message any) ([]byte, error) {
	body, err := json.Marshal(message)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+c.etcdAddress+"/v3/"+method, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	// A kept connection would not outlast a restore.
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("etcd answered %s with %s: %s", method, response.Status, reply)
	}
	return reply, err
}
