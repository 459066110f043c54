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
	"slices"
	"strings"

	"gopkg.in/ini.v1"
)

// awsProfile is a section of AWS's shared files.
type awsProfile map[string]string

func (k awsKeys) complete() bool { return k.ID != "" && k.Secret != "" }

// awsProfiles reads the shared files, and says which profile holds. One that is
// named but absent is an error, or the login would go on as the node.
func (p place) awsProfiles(chosen string) (map[string]awsProfile, string, error) {
	inHome := func(name string) string { return filepath.Join(cmp.Or(p.variable("HOME"), "/"), ".aws", name) }
	config, credentials := cmp.Or(p.variable("AWS_CONFIG_FILE"), inHome("config")), cmp.Or(p.variable("AWS_SHARED_CREDENTIALS_FILE"), inHome("credentials"))
	profiles := map[string]awsProfile{}
	for _, path := range []string{config, credentials} {
		// A pod's user often may not look into the image's home folder.
		err := readProfiles(profiles, path)
		if closedHome := errors.Is(err, fs.ErrPermission) && filepath.Dir(path) == inHome(""); err != nil && !closedHome {
			return nil, "", err
		}
	}
	name := cmp.Or(chosen, p.variable("AWS_PROFILE", "AWS_DEFAULT_PROFILE"))
	switch {
	case name == "" || profiles[name] != nil:
		return profiles, cmp.Or(name, "default"), nil
	case !filepath.IsAbs(chosen):
		return nil, "", fmt.Errorf("there is no profile %q in %s or %s", name, config, credentials)
	}
	// Argo CD's manual gives the path of a file as the profile.
	clear(profiles)
	if err := readProfiles(profiles, chosen); err != nil {
		return nil, "", err
	}
	if profiles["default"] == nil {
		return nil, "", fmt.Errorf("%s is neither a profile nor a file with the profile default", chosen)
	}
	return profiles, "default", nil
}

func readProfiles(profiles map[string]awsProfile, path string) error {
	data, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("shared file: %w", err)
	}
	file, err := ini.LoadSources(ini.LoadOptions{InsensitiveKeys: true, SpaceBeforeInlineComment: true, AllowNestedValues: true, SkipUnrecognizableLines: true}, data)
	if err != nil {
		// The parser's error would quote a line.
		return fmt.Errorf("%s is not an INI file", path)
	}
	for _, section := range file.Sections() {
		name := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(section.Name()), "profile "))
		if profiles[name] == nil {
			profiles[name] = awsProfile{}
		}
		for _, key := range section.Keys() {
			profiles[name][key.Name()] = key.Value()
		}
	}
	return nil
}

// keys looks for credentials in the order of AWS's own libraries.
func (a awsAccount) keys(ctx context.Context) (awsKeys, error) {
	switch keys, tokenFile := a.environmentKeys(), a.variable("AWS_WEB_IDENTITY_TOKEN_FILE"); {
	case a.chosen:
	case keys.complete():
		return keys, nil
	case tokenFile != "":
		return a.webIdentity(ctx, awsProfile{
			"web_identity_token_file": tokenFile, "role_arn": a.variable("AWS_ROLE_ARN"), "role_session_name": a.variable("AWS_ROLE_SESSION_NAME"),
		})
	}
	return a.profileKeys(ctx, a.profile, nil)
}

func (a awsAccount) environmentKeys() awsKeys {
	return awsKeys{
		ID: a.variable("AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY"), Secret: a.variable("AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY"),
		Token: a.variable("AWS_SESSION_TOKEN"),
	}
}

// profileKeys follows a profile to its source. Path lists the profiles that led to it.
func (a awsAccount) profileKeys(ctx context.Context, name string, path []string) (keys awsKeys, err error) {
	profile := a.profiles[name]
	keys = awsKeys{ID: profile["aws_access_key_id"], Secret: profile["aws_secret_access_key"], Token: profile["aws_session_token"]}
	switch source := profile["source_profile"]; {
	case len(path) > 0 && keys.complete():
		// As a source, a profile gives its keys and not its role. So it can be its own.
		return keys, nil
	case len(path) > 0 && profile == nil:
		return keys, fmt.Errorf("source_profile %q does not exist", name)
	case slices.Contains(path, name):
		return keys, fmt.Errorf("source_profile goes in a circle: %s, %s", strings.Join(path, ", "), name)
	case source != "":
		keys, err = a.profileKeys(ctx, source, append(path, name))
	case keys.complete():
	case keys.ID != "" || keys.Secret != "":
		err = fmt.Errorf("profile %q needs both aws_access_key_id and aws_secret_access_key", name)
	case profile["credential_source"] != "":
		keys, err = a.sourceKeys(ctx, profile["credential_source"])
	case profile["web_identity_token_file"] != "":
		return a.webIdentity(ctx, profile)
	case cmp.Or(profile["credential_process"], profile["sso_session"], profile["sso_start_url"]) != "":
		err = fmt.Errorf("profile %q uses credential_process or SSO, which only the aws program can; call that from execProviderConfig", name)
	case a.variable("AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI") != "":
		keys, err = a.containerKeys(ctx)
	default:
		if keys, err = a.instanceKeys(ctx); err != nil {
			err = fmt.Errorf("found no keys, web identity, profile or pod identity, and %w", err)
		}
	}
	if err != nil || profile["role_arn"] == "" {
		return keys, err
	}
	return a.assume(ctx, keys, profile)
}

func (a awsAccount) sourceKeys(ctx context.Context, source string) (awsKeys, error) {
	switch keys := a.environmentKeys(); {
	case source == "Ec2InstanceMetadata":
		return a.instanceKeys(ctx)
	case source == "EcsContainer":
		return a.containerKeys(ctx)
	case source != "Environment":
		return awsKeys{}, errors.New("credential_source must be Environment, Ec2InstanceMetadata or EcsContainer")
	case !keys.complete():
		return awsKeys{}, errors.New("credential_source is Environment, but AWS_ACCESS_KEY_ID or AWS_SECRET_ACCESS_KEY is not set")
	default:
		return keys, nil
	}
}

// containerKeys asks the agent of EKS Pod Identity or of ECS.
func (a awsAccount) containerKeys(ctx context.Context) (awsKeys, error) {
	address := a.variable("AWS_CONTAINER_CREDENTIALS_FULL_URI")
	if path := a.variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"); path != "" {
		address = a.ecsAgent + "/" + strings.TrimPrefix(path, "/")
	}
	if !safeForToken(address) {
		return awsKeys{}, errors.New("AWS_CONTAINER_CREDENTIALS_FULL_URI must be an https URL, or an http URL of an agent on the node")
	}
	token := a.variable("AWS_CONTAINER_AUTHORIZATION_TOKEN")
	if path := a.variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"); path != "" {
		var err error
		if token, err = readToken(path); err != nil {
			return awsKeys{}, fmt.Errorf("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE: %w", err)
		}
	}
	c := call{method: http.MethodGet, url: address, secrets: []string{token}}
	if token != "" {
		c.header = map[string]string{"Authorization": token}
	}
	return a.askForKeys(ctx, "pod identity", c)
}

func safeForToken(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http" && onNode(parsed.Hostname()))
}

// instanceKeys asks version 2 of the instance metadata service for the node's role.
func (a awsAccount) instanceKeys(ctx context.Context) (awsKeys, error) {
	const step = "the instance metadata service"
	if strings.EqualFold(a.variable("AWS_EC2_METADATA_DISABLED"), "true") {
		return awsKeys{}, errors.New("AWS_EC2_METADATA_DISABLED turns off " + step)
	}
	base := strings.TrimRight(cmp.Or(a.variable("AWS_EC2_METADATA_SERVICE_ENDPOINT"), a.metadata), "/") + "/latest/"
	token, err := a.do(ctx, call{method: http.MethodPut, url: base + "api/token", header: map[string]string{"X-Aws-Ec2-Metadata-Token-Ttl-Seconds": "60"}})
	if err != nil {
		return awsKeys{}, fmt.Errorf("%s: %w", step, err)
	}
	c := call{method: http.MethodGet, url: base + "meta-data/iam/security-credentials/", header: map[string]string{"X-Aws-Ec2-Metadata-Token": string(token)}}
	roles, err := a.do(ctx, c)
	if err != nil {
		return awsKeys{}, fmt.Errorf("%s names no role: %w", step, err)
	}
	role, _, _ := strings.Cut(strings.TrimSpace(string(roles)), "\n")
	c.url += url.PathEscape(role)
	return a.askForKeys(ctx, step, c)
}

func (a awsAccount) askForKeys(ctx context.Context, step string, c call) (keys awsKeys, err error) {
	body, err := a.do(ctx, c)
	if err != nil {
		return keys, fmt.Errorf("%s: %w", step, err)
	}
	if json.Unmarshal(body, &keys) != nil || !keys.complete() {
		return awsKeys{}, errors.New(step + ": the answer holds no keys")
	}
	return keys, nil
}
