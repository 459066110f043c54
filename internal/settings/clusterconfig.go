package settings

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"reflect"
	"slices"
)

// ClusterConfig is the key "config" of a cluster Secret: how to log in. Printing or logging it shows nothing.
type ClusterConfig struct {
	BearerToken        string       `json:"bearerToken"`
	Username           string       `json:"username"`
	Password           string       `json:"password"`
	TLS                ClusterTLS   `json:"tlsClientConfig"`
	AWS                *ClusterAWS  `json:"awsAuthConfig"`
	Exec               *ClusterExec `json:"execProviderConfig"`
	ProxyURL           string       `json:"proxyUrl"`
	DisableCompression bool         `json:"disableCompression"`
}

// ClusterTLS says whom to trust, and which certificate to show. The data is in PEM.
type ClusterTLS struct {
	Insecure   bool   `json:"insecure"`
	ServerName string `json:"serverName"`
	CAData     []byte `json:"caData"`
	CertData   []byte `json:"certData"`
	KeyData    []byte `json:"keyData"`
}

// ClusterAWS logs in to EKS.
type ClusterAWS struct {
	ClusterName string `json:"clusterName"`
	RoleARN     string `json:"roleARN"`
	Profile     string `json:"profile"`
}

// ClusterExec is a command that prints an ExecCredential.
type ClusterExec struct {
	Command     string            `json:"command"`
	Args        []string          `json:"args"`
	Env         map[string]string `json:"env"`
	APIVersion  string            `json:"apiVersion"`
	InstallHint string            `json:"installHint"`
	// ProvideClusterInfo tells the command about the cluster, and hands it Config.
	ProvideClusterInfo bool            `json:"provideClusterInfo"`
	Config             json.RawMessage `json:"config,omitempty"`
}

const hiddenLogin = "(hidden)"

// Format prints no field, for any verb.
func (ClusterConfig) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, hiddenLogin) }

// Format prints no field, for any verb.
func (ClusterTLS) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, hiddenLogin) }

// Format prints no field, for any verb.
func (ClusterExec) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, hiddenLogin) }

// LogValue gives slog no field.
func (ClusterConfig) LogValue() slog.Value { return slog.StringValue(hiddenLogin) }

// clusterConfig ignores unknown fields, as Argo CD does. Its errors quote nothing of the value.
func clusterConfig(value string) (config ClusterConfig, err error) {
	if value == "" {
		return config, nil
	}
	err = json.Unmarshal([]byte(value), &config)
	var (
		syntax  *json.SyntaxError
		wrong   *json.UnmarshalTypeError
		corrupt base64.CorruptInputError
	)
	switch {
	case err == nil:
		return config, config.check()
	case errors.As(err, &syntax):
		err = fmt.Errorf("is not JSON: the mistake is at byte %d", syntax.Offset)
	case errors.As(err, &corrupt):
		err = errors.New("tlsClientConfig: caData, certData and keyData must be in base64")
	case errors.As(err, &wrong) && wrong.Field != "":
		err = fmt.Errorf("%s must be %s", wrong.Field, configShape(wrong.Type))
	default:
		err = errors.New("must be a JSON object")
	}
	return ClusterConfig{}, err
}

func configShape(t reflect.Type) string {
	switch t {
	case reflect.TypeFor[bool]():
		return "true or false"
	case reflect.TypeFor[[]byte]():
		return "text in base64"
	default:
		return shapeOf(t)
	}
}

func (c ClusterConfig) check() error {
	proxy, err := url.Parse(c.ProxyURL)
	switch {
	case c.ProxyURL != "" && (err != nil || proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5"}, proxy.Scheme)):
		return errors.New("proxyUrl is not an http, https or socks5 URL")
	case c.AWS != nil && c.AWS.ClusterName == "":
		return errors.New("awsAuthConfig.clusterName is missing")
	case c.AWS == nil && c.Exec != nil && c.Exec.Command == "":
		return errors.New("execProviderConfig.command is missing")
	}
	return nil
}
