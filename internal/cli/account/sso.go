package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/auth/sso"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

// browserOptions say how a browser signs a command in.
type browserOptions struct {
	port     uint16
	callback string
	launch   bool
}

func (o *browserOptions) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Uint16Var(&o.port, "sso-port", 8085, "port of localhost to which the browser comes back; 0 picks a free one")
	flags.StringVar(&o.callback, "callback", "", "scheme, host and port under which the browser reaches that port (default: http://localhost:PORT)")
	flags.BoolVar(&o.launch, "sso-launch-browser", true, "open the browser; if false, only print the address")
}

func (o browserOptions) signIn(ctx context.Context, streams command.Streams, target command.Target, settings *rpc.Settings) (command.User, error) {
	provider, err := providerOf(target, settings)
	if err != nil {
		return command.User{}, err
	}
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(int(o.port)))
	if err != nil {
		return command.User{}, fmt.Errorf("%w; choose another port that the provider allows, with --sso-port", err)
	}
	defer listener.Close()
	here := cmp.Or(strings.TrimRight(o.callback, "/"), fmt.Sprint("http://localhost:", listener.Addr().(*net.TCPAddr).Port))
	attempt := sso.Attempt{State: rand.Text(), Key: []byte(rand.Text()), RedirectURL: here + auth.CallbackPath, Offline: true}
	address, err := provider.Start(ctx, attempt)
	if err != nil {
		return command.User{}, err
	}
	_, _ = fmt.Fprintf(streams.Out, "To sign in, open this address in a browser: %s\n", words.Plain(address))
	if o.launch {
		if err := openBrowser(address); err != nil {
			_, _ = fmt.Fprintln(streams.Err, "No browser could be started:", err)
		}
	}
	tokens, err := awaitBrowser(ctx, listener, provider, attempt)
	return command.User{Token: tokens.Session, RefreshToken: tokens.Refresh}, err
}

// awaitBrowser serves the callback until the answer to an attempt has come. Any other request leaves it waiting.
func awaitBrowser(ctx context.Context, listener net.Listener, provider *sso.Provider, attempt sso.Attempt) (sso.Tokens, error) {
	type outcome struct {
		tokens sso.Tokens
		err    error
	}
	outcomes, routes := make(chan outcome, 1), http.NewServeMux()
	routes.HandleFunc("GET "+auth.CallbackPath, func(w http.ResponseWriter, r *http.Request) {
		tokens, err := provider.Finish(ctx, attempt, r.URL.Query())
		if err != nil {
			http.Error(w, "The sign-in failed: "+err.Error(), http.StatusBadRequest)
		} else {
			_, _ = fmt.Fprintln(w, "You are signed in. Close this page and go back to the terminal.")
		}
		if !errors.Is(err, sso.ErrState) {
			select {
			case outcomes <- outcome{tokens, err}:
			default:
			}
		}
	})
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // It ends with the listener.
	defer func() {
		// The browser gets its page first. It may also hold a connection that it never uses.
		soon, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(soon)
	}()
	select {
	case result := <-outcomes:
		return result.tokens, result.err
	case <-ctx.Done():
		return sso.Tokens{}, errors.New("the sign-in was interrupted")
	case <-time.After(auth.TicketLife):
		return sso.Tokens{}, fmt.Errorf("no browser came back to %s in time", attempt.RedirectURL)
	}
}

func openBrowser(address string) error {
	opener := exec.Command("xdg-open", address)
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", address)
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", address)
	}
	if err := opener.Start(); err != nil {
		return err
	}
	return opener.Process.Release()
}

// providerOf returns the provider that a server names, as its commands use it: with no client secret.
func providerOf(target command.Target, settings *rpc.Settings) (*sso.Provider, error) {
	var config auth.OIDC
	switch o := settings.OIDCConfig; {
	case o != nil:
		config = auth.OIDC{
			Issuer: o.Issuer, ClientID: cmp.Or(o.CLIClientID, o.ClientID), RequestedScopes: o.Scopes,
			RequestedIDTokenClaims: o.IDTokenClaims, EnableUserInfoGroups: o.UserInfoGroups,
		}
	case settings.DexConfig != nil:
		config = auth.OIDC{Issuer: settings.URL + auth.DexPath, ClientID: auth.DexCLIClient, RequestedScopes: auth.DexScopes()}
	default:
		return nil, fmt.Errorf("%s has no single sign-on; its argocd-cm needs oidc.config or dex.config", target.Server.Address)
	}
	if config.AllowedAudiences = []string{config.ClientID}; len(config.RequestedScopes) == 0 {
		config.RequestedScopes = auth.DefaultScopes()
	}
	own, err := target.Transport()
	if err != nil {
		return nil, err
	}
	return sso.New(&config, byHost{target, own}), nil
}

// byHost applies what the user has said of the server, such as --insecure and --header, to the server alone. Dex is behind it.
type byHost struct {
	target command.Target
	own    http.RoundTripper
}

func (b byHost) RoundTrip(r *http.Request) (*http.Response, error) {
	if !strings.EqualFold(strings.TrimSuffix(r.URL.Host, ":443"), strings.TrimSuffix(b.target.Server.Address, ":443")) {
		return http.DefaultTransport.RoundTrip(r)
	}
	r = r.Clone(r.Context())
	for name, values := range b.target.Headers {
		r.Header[name] = append(r.Header[name], values...)
	}
	return b.own.RoundTrip(r)
}

// refresh gives a user new tokens by its refresh token.
func refresh(ctx context.Context, target command.Target, user *command.User) error {
	target.Token = ""
	settings, err := callAt(ctx, target, rpc.GetSettings, &rpc.Empty{})
	if err != nil {
		return err
	}
	// The refresh token goes only to the provider that gave it.
	issuer := settings.URL + auth.DexPath
	if settings.OIDCConfig != nil {
		issuer = settings.OIDCConfig.Issuer
	}
	claims, _ := auth.Peek(user.Token)
	if gave, _ := claims["iss"].(string); gave != issuer && "https://"+gave != issuer {
		return errors.New("the server has another identity provider now")
	}
	provider, err := providerOf(target, settings)
	if err != nil {
		return err
	}
	tokens, err := provider.Refresh(ctx, user.RefreshToken)
	if err == nil {
		user.Token, user.RefreshToken = tokens.Session, tokens.Refresh
	}
	return err
}
