package cert

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

func newAddSSH(client *command.Client) *cobra.Command {
	var a addition
	cmd := &cobra.Command{
		Use:     "add-ssh",
		Short:   "Trust SSH host keys",
		Long:    "Reads lines in the form of known_hosts, and adds them to\nargocd-ssh-known-hosts-cm. Check the fingerprints first.",
		Example: "  ssh-keyscan git.example.com | moor cert add-ssh\n  moor cert add-ssh --from known_hosts",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			data, err := client.Input(a.from, "lines of a known_hosts file")
			if err != nil {
				return err
			}
			entries, err := hostKeys(string(data))
			if err != nil {
				return err
			}
			added, err := a.send(cmd.Context(), client, entries...)
			if err == nil {
				_, err = fmt.Fprintf(client.Out, "Successfully created %d SSH known host entries\n", added)
			}
			return err
		},
	}
	a.bind(cmd)
	cmd.Flags().Bool("batch", false, "has no effect; argocd demands it")
	return cmd
}

func hostKeys(text string) (entries []rpc.Certificate, err error) {
	for i, line := range strings.Split(text, "\n") {
		marker, hosts, key, _, _, err := ssh.ParseKnownHosts([]byte(line))
		switch {
		case errors.Is(err, io.EOF):
		case err != nil:
			return nil, fmt.Errorf("line %d is not of the form HOST TYPE KEY, as ssh-keyscan prints it", i+1)
		case marker != "":
			return nil, fmt.Errorf("line %d starts with @%s; put it into the ConfigMap argocd-ssh-known-hosts-cm yourself", i+1, words.Plain(marker))
		}
		for _, host := range hosts {
			data := base64.StdEncoding.AppendEncode(nil, key.Marshal())
			entries = append(entries, rpc.Certificate{ServerName: host, CertType: rpc.CertificateSSH, CertSubType: key.Type(), CertData: data})
		}
	}
	if len(entries) == 0 {
		return nil, errors.New("the input has no host key; get one with ssh-keyscan HOST")
	}
	return entries, nil
}
