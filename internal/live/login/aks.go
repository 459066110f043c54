package login

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/crypto/pkcs12"
)

// aksApplication is the id that all AKS clusters have in Microsoft Entra.
const aksApplication = "6dae42f8-4368-4678-94ff-3960e28e3630"

var azureTenant = regexp.MustCompile(`^[[:alnum:]][[:alnum:].-]*$`)

// aks logs in as kubelogin does, from the same variables.
type aks struct{ place }

func (a aks) token(ctx context.Context) (token *credential, err error) {
	resource := strings.TrimSuffix(strings.TrimRight(cmp.Or(a.variable("AAD_SERVER_APPLICATION_ID"), aksApplication), "/"), "/.default")
	client := a.variable("AZURE_CLIENT_ID", "AAD_SERVICE_PRINCIPAL_CLIENT_ID")
	method := cmp.Or(a.variable("AAD_LOGIN_METHOD"), "workloadidentity")
	switch method {
	case "msi":
		token, err = a.fromMetadata(ctx, resource, client)
	case "workloadidentity", "spn":
		token, err = a.fromEntra(ctx, method, resource, client)
	default:
		return nil, errors.New("AAD_LOGIN_METHOD must be workloadidentity, spn or msi; for another, call kubelogin from execProviderConfig")
	}
	if err != nil {
		return nil, fmt.Errorf("AKS: %s: %w", method, err)
	}
	return token, nil
}

func (a aks) fromMetadata(ctx context.Context, resource, client string) (*credential, error) {
	query := url.Values{"api-version": {"2018-02-01"}, "resource": {resource}}
	if client != "" {
		query.Set("client_id", client)
	}
	return a.accessToken(ctx, call{method: http.MethodGet, url: a.metadata + "/metadata/identity/oauth2/token?" + query.Encode(), header: map[string]string{"Metadata": "true"}})
}

func entraAddress(cloud string) string {
	switch strings.ToUpper(cloud) {
	case "AZUREUSGOVERNMENT", "AZUREUSGOVERNMENTCLOUD":
		return "https://login.microsoftonline.us"
	case "AZURECHINACLOUD":
		return "https://login.chinacloudapi.cn"
	default:
		return "https://login.microsoftonline.com"
	}
}

func (a aks) fromEntra(ctx context.Context, method, resource, client string) (*credential, error) {
	tenant, authority := a.variable("AZURE_TENANT_ID"), cmp.Or(a.variable("AZURE_AUTHORITY_HOST"), a.entra(a.variable("AAD_ENVIRONMENT_NAME")))
	switch {
	case client == "":
		return nil, errors.New("AZURE_CLIENT_ID is not set")
	case !azureTenant.MatchString(tenant):
		return nil, errors.New("AZURE_TENANT_ID must be set to a tenant's id or domain")
	case !strings.HasPrefix(authority, "https://"):
		return nil, errors.New("AZURE_AUTHORITY_HOST must be an https URL")
	}
	address := strings.TrimRight(authority, "/") + "/" + tenant + "/oauth2/v2.0/token"
	secret, assertion, err := a.proof(method, client, address)
	if err != nil {
		return nil, err
	}
	form := url.Values{"grant_type": {"client_credentials"}, "client_id": {client}, "scope": {resource + "/.default"}}
	if secret != "" {
		form.Set("client_secret", secret)
	} else {
		form.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
		form.Set("client_assertion", assertion)
	}
	return a.accessToken(ctx, call{method: http.MethodPost, url: address, form: form, secrets: []string{secret, assertion}})
}

// proof returns either a secret or a signed assertion. A certificate goes before a secret.
func (a aks) proof(method, client, address string) (secret, assertion string, err error) {
	tokenFile := a.variable("AZURE_FEDERATED_TOKEN_FILE")
	certificate := a.variable("AZURE_CLIENT_CERTIFICATE_PATH", "AAD_SERVICE_PRINCIPAL_CLIENT_CERTIFICATE")
	switch {
	case method == "workloadidentity" && tokenFile == "":
		err = errors.New("AZURE_FEDERATED_TOKEN_FILE is not set; give Moor's pod the label azure.workload.identity/use=true")
	case method == "workloadidentity":
		if assertion, err = readToken(tokenFile); err != nil {
			err = fmt.Errorf("AZURE_FEDERATED_TOKEN_FILE: %w", err)
		}
	case certificate != "":
		if assertion, err = a.assertion(certificate, client, address); err != nil {
			err = fmt.Errorf("AZURE_CLIENT_CERTIFICATE_PATH: %w", err)
		}
	default:
		if secret = a.variable("AZURE_CLIENT_SECRET", "AAD_SERVICE_PRINCIPAL_CLIENT_SECRET"); secret == "" {
			err = errors.New("neither AZURE_CLIENT_SECRET nor AZURE_CLIENT_CERTIFICATE_PATH is set")
		}
	}
	return secret, assertion, err
}

func (a aks) assertion(path, client, address string) (string, error) {
	data, err := readFile(path)
	if err != nil {
		return "", err
	}
	certificate, key, err := rsaPair(data, cmp.Or(a.env["AZURE_CLIENT_CERTIFICATE_PASSWORD"], a.env["AAD_SERVICE_PRINCIPAL_CLIENT_CERTIFICATE_PASSWORD"]))
	if err != nil {
		return "", err
	}
	now, thumbprint := a.now(), sha256.Sum256(certificate)
	token := jwt.NewWithClaims(jwt.SigningMethodPS256, jwt.MapClaims{
		"aud": address, "iss": client, "sub": client, "jti": rand.Text(), "nbf": now.Unix(), "exp": now.Add(10 * time.Minute).Unix(),
	})
	token.Header["x5t#S256"] = base64.RawURLEncoding.EncodeToString(thumbprint[:])
	token.Header["x5c"] = []string{base64.StdEncoding.EncodeToString(certificate)}
	return token.SignedString(key)
}

// rsaPair finds a key, and the certificate that belongs to it, in PEM or PFX.
func rsaPair(data []byte, password string) (certificate []byte, key *rsa.PrivateKey, err error) {
	var blocks []*pem.Block
	if bytes.Contains(data, []byte("-----BEGIN")) {
		for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
			blocks = append(blocks, block)
		}
	} else if blocks, err = pkcs12.ToPEM(data, password); err != nil {
		return nil, nil, fmt.Errorf("the file is neither PEM nor a PFX with 3DES that the password opens: %w", err)
	}
	for _, block := range blocks {
		if found, err := jwt.ParseRSAPrivateKeyFromPEM(pem.EncodeToMemory(block)); err == nil {
			key = found
		}
	}
	for _, block := range blocks {
		if found, err := x509.ParseCertificate(block.Bytes); err == nil && key != nil && key.PublicKey.Equal(found.PublicKey) {
			return found.Raw, key, nil
		}
	}
	return nil, nil, errors.New("the file does not hold an RSA key and its certificate")
}
