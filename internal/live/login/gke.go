package login

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google/externalaccount"
	"golang.org/x/oauth2/jwt"
)

// googleScopes has the second so that the cluster knows an account by its address, not its number.
var googleScopes = []string{"https://www.googleapis.com/auth/cloud-platform", "https://www.googleapis.com/auth/userinfo.email"}

// gke logs in with Google's application default credentials.
type gke struct{ place }

func (g gke) token(ctx context.Context) (*credential, error) {
	step, path := "GOOGLE_APPLICATION_CREDENTIALS", g.variable("GOOGLE_APPLICATION_CREDENTIALS")
	named := path != ""
	if !named {
		path = filepath.Join(cmp.Or(g.variable("HOME"), "/"), ".config", "gcloud", "application_default_credentials.json")
		step = path
	}
	var token *credential
	data, err := readFile(path)
	if err == nil {
		token, err = g.fromFile(ctx, data)
	} else if !named && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)) {
		step = "GOOGLE_APPLICATION_CREDENTIALS is not set, and the metadata server"
		token, err = g.fromMetadata(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("GKE: %s: %w", step, err)
	}
	return token, nil
}

// fromMetadata is also how Workload Identity works.
func (g gke) fromMetadata(ctx context.Context) (*credential, error) {
	base := g.metadata
	if host := g.variable("GCE_METADATA_HOST"); host != "" {
		base = "http://" + host
	}
	return g.accessToken(ctx, call{
		method: http.MethodGet, header: map[string]string{"Metadata-Flavor": "Google"},
		url: base + "/computeMetadata/v1/instance/service-accounts/default/token?scopes=" + url.QueryEscape(strings.Join(googleScopes, ",")),
	})
}

// googleFile has the fields of each type of credentials file.
type googleFile struct {
	Type         string `json:"type"`
	TokenURI     string `json:"token_uri"`
	Email        string `json:"client_email"`
	PrivateKey   string `json:"private_key"`
	PrivateKeyID string `json:"private_key_id"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	RefreshToken string `json:"refresh_token"`

	Audience         string                           `json:"audience"`
	SubjectTokenType string                           `json:"subject_token_type"`
	TokenURL         string                           `json:"token_url"`
	Source           externalaccount.CredentialSource `json:"credential_source"`
	UserProject      string                           `json:"workforce_pool_user_project"`
	UniverseDomain   string                           `json:"universe_domain"`
	ImpersonationURL string                           `json:"service_account_impersonation_url"`
	Impersonation    struct {
		Seconds int `json:"token_lifetime_seconds"`
	} `json:"service_account_impersonation"`
}

func (g gke) fromFile(ctx context.Context, data []byte) (*credential, error) {
	var file googleFile
	if json.Unmarshal(data, &file) != nil {
		return nil, errors.New("the file is not a credentials file in JSON")
	}
	tokens, err := file.tokens(context.WithValue(ctx, oauth2.HTTPClient, g.client), cmp.Or(file.TokenURI, g.googleTokens))
	if err != nil {
		return nil, err
	}
	token, err := tokens.Token()
	if err != nil {
		return nil, errors.New(quote(err.Error(), []string{file.PrivateKey, file.ClientSecret, file.RefreshToken}))
	}
	if token.AccessToken == "" {
		return nil, errors.New("the answer holds no access token")
	}
	return &credential{token: token.AccessToken, expiry: token.Expiry}, nil
}

func (f googleFile) tokens(ctx context.Context, tokenURL string) (oauth2.TokenSource, error) {
	switch f.Type {
	case "service_account":
		config := jwt.Config{Email: f.Email, PrivateKey: []byte(f.PrivateKey), PrivateKeyID: f.PrivateKeyID, Scopes: googleScopes, TokenURL: tokenURL}
		return config.TokenSource(ctx), nil
	case "authorized_user":
		config := oauth2.Config{ClientID: f.ClientID, ClientSecret: f.ClientSecret, Endpoint: oauth2.Endpoint{TokenURL: tokenURL, AuthStyle: oauth2.AuthStyleInParams}}
		return config.TokenSource(ctx, &oauth2.Token{RefreshToken: f.RefreshToken}), nil
	case "external_account":
		if f.Source.Executable != nil {
			// The library would hand it all of Moor's environment.
			return nil, errors.New("credential_source.executable is not supported; use a file or a url")
		}
		return externalaccount.NewTokenSource(ctx, externalaccount.Config{
			Audience: f.Audience, SubjectTokenType: f.SubjectTokenType, TokenURL: f.TokenURL, CredentialSource: &f.Source,
			ClientID: f.ClientID, ClientSecret: f.ClientSecret, Scopes: googleScopes, WorkforcePoolUserProject: f.UserProject, UniverseDomain: f.UniverseDomain,
			ServiceAccountImpersonationURL: f.ImpersonationURL, ServiceAccountImpersonationLifetimeSeconds: f.Impersonation.Seconds,
		})
	default:
		return nil, errors.New("the file's type must be service_account, external_account or authorized_user")
	}
}
