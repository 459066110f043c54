package rpc

import (
	"encoding/json"

	"sigs.k8s.io/yaml"
)

// GetSettings is the one method on settings.
var GetSettings = unary[Empty, Settings]("cluster.SettingsService/Get",
	"Returns the settings that clients need. Without a token, only those for signing in.", "GET /api/v1/settings").public()

// Settings are what a client needs to know of the server. A caller with no token gets url, dexConfig, oidcConfig and userLoginsDisabled.
// Where anonymous users are let in, it also gets controllerNamespace and appsInAnyNamespaceEnabled.
type Settings struct {
	// URL is where users reach the server.
	URL        string        `json:"url,omitempty" protobuf:"bytes,1,opt,name=url"`
	DexConfig  *DexSettings  `json:"dexConfig,omitempty" protobuf:"bytes,2,opt,name=dexConfig"`
	OIDCConfig *OIDCSettings `json:"oidcConfig,omitempty" protobuf:"bytes,3,opt,name=oidcConfig"`
	// AppLabelKey is the label that tracks objects, where a label does.
	AppLabelKey string `json:"appLabelKey,omitempty" protobuf:"bytes,4,opt,name=appLabelKey"`
	// ResourceOverrides are the customizations of argocd-cm, by GROUP/KIND.
	ResourceOverrides map[string]*ResourceOverride `json:"resourceOverrides,omitempty" protobuf:"bytes,5,rep,name=resourceOverrides"`
	KustomizeOptions  *KustomizeOptions            `json:"kustomizeOptions,omitempty" protobuf:"bytes,8,opt,name=kustomizeOptions"`
	// UserLoginsDisabled says that no local account may sign in with a password.
	UserLoginsDisabled        bool     `json:"userLoginsDisabled,omitempty" protobuf:"varint,11,opt,name=userLoginsDisabled"`
	PasswordPattern           string   `json:"passwordPattern,omitempty" protobuf:"bytes,17,opt,name=passwordPattern"`
	TrackingMethod            string   `json:"trackingMethod,omitempty" protobuf:"bytes,18,opt,name=trackingMethod"`
	ControllerNamespace       string   `json:"controllerNamespace,omitempty" protobuf:"bytes,23,opt,name=controllerNamespace"`
	AppsInAnyNamespaceEnabled bool     `json:"appsInAnyNamespaceEnabled,omitempty" protobuf:"varint,24,opt,name=appsInAnyNamespaceEnabled"`
	ImpersonationEnabled      bool     `json:"impersonationEnabled,omitempty" protobuf:"varint,25,opt,name=impersonationEnabled"`
	InstallationID            string   `json:"installationID,omitempty" protobuf:"bytes,26,opt,name=installationID"`
	AdditionalURLs            []string `json:"additionalUrls,omitempty" protobuf:"bytes,27,rep,name=additionalUrls"`
	// ExecEnabled says that there is a terminal, and StatusBadgeEnabled that there are badges.
	ExecEnabled        bool `json:"execEnabled,omitempty" protobuf:"varint,22,opt,name=execEnabled"`
	StatusBadgeEnabled bool `json:"statusBadgeEnabled,omitempty" protobuf:"varint,6,opt,name=statusBadgeEnabled"`
	// UIBannerContent is the text of a notice on every page.
	UIBannerContent string `json:"uiBannerContent,omitempty" protobuf:"bytes,15,opt,name=uiBannerContent"`
	// UIBannerURL is where the notice leads. It is http or https.
	UIBannerURL string `json:"uiBannerURL,omitempty" protobuf:"bytes,16,opt,name=uiBannerURL"`
	// UIBannerPermanent says that the notice cannot be closed.
	UIBannerPermanent bool `json:"uiBannerPermanent,omitempty" protobuf:"varint,19,opt,name=uiBannerPermanent"`
	// UIBannerPosition is top, bottom or both. Empty means top.
	UIBannerPosition string `json:"uiBannerPosition,omitempty" protobuf:"bytes,20,opt,name=uiBannerPosition"`
}

// DexSettings say that Dex signs users in, under /api/dex.
type DexSettings struct {
	Connectors []DexConnector `json:"connectors,omitempty" protobuf:"bytes,1,rep,name=connectors"`
}

// DexConnector is one of the ways to sign in that Dex offers.
type DexConnector struct {
	Name string `json:"name,omitempty" protobuf:"bytes,1,opt,name=name"`
	Type string `json:"type,omitempty" protobuf:"bytes,2,opt,name=type"`
}

// OIDCSettings are the public part of oidc.config.
type OIDCSettings struct {
	Name          string                `json:"name,omitempty" protobuf:"bytes,1,opt,name=name"`
	Issuer        string                `json:"issuer,omitempty" protobuf:"bytes,2,opt,name=issuer"`
	ClientID      string                `json:"clientID,omitempty" protobuf:"bytes,3,opt,name=clientID"`
	CLIClientID   string                `json:"cliClientID,omitempty" protobuf:"bytes,4,opt,name=cliClientID"`
	Scopes        []string              `json:"scopes,omitempty" protobuf:"bytes,5,rep,name=scopes"`
	IDTokenClaims map[string]*OIDCClaim `json:"idTokenClaims,omitempty" protobuf:"bytes,6,rep,name=idTokenClaims"`
	// UserInfoGroups says that groups come from the provider's userinfo endpoint, for which the server needs the access token too.
	UserInfoGroups bool `json:"userInfoGroups,omitempty"`
}

// OIDCClaim asks a provider to put a claim in the ID token.
type OIDCClaim struct {
	Essential bool     `json:"essential,omitempty" protobuf:"varint,1,opt,name=essential"`
	Value     string   `json:"value,omitempty" protobuf:"bytes,2,opt,name=value"`
	Values    []string `json:"values,omitempty" protobuf:"bytes,3,rep,name=values"`
}

// KustomizeOptions say how the server runs Kustomize.
type KustomizeOptions struct {
	BuildOptions string `json:"BuildOptions" protobuf:"bytes,1,opt,name=buildOptions"`
}

// ResourceOverride is what argocd-cm says of one kind, or of a pattern of kinds.
type ResourceOverride struct {
	HealthLua string `json:"health.lua,omitempty" protobuf:"bytes,1,opt,name=healthLua"`
	// IgnoreDifferences is a text of YAML in JSON.
	IgnoreDifferences IgnoredFields    `json:"ignoreDifferences" protobuf:"bytes,2,opt,name=ignoreDifferences"`
	Actions           string           `json:"actions,omitempty" protobuf:"bytes,3,opt,name=actions"`
	KnownTypeFields   []KnownTypeField `json:"knownTypeFields,omitempty" protobuf:"bytes,4,rep,name=knownTypeFields"`
	UseOpenLibs       bool             `json:"health.lua.useOpenLibs,omitempty" protobuf:"varint,5,opt,name=useOpenLibs"`
}

// KnownTypeField says that a field of a custom resource holds one of Kubernetes' own types.
type KnownTypeField struct {
	Field string `json:"field,omitempty" protobuf:"bytes,1,opt,name=field"`
	Type  string `json:"type,omitempty" protobuf:"bytes,2,opt,name=type"`
}

// IgnoredFields name what a comparison leaves out.
type IgnoredFields struct {
	JSONPointers          []string `json:"jsonPointers" protobuf:"bytes,1,rep,name=jSONPointers"`
	JQPathExpressions     []string `json:"jqPathExpressions" protobuf:"bytes,2,rep,name=jqPathExpressions"`
	ManagedFieldsManagers []string `json:"managedFieldsManagers" protobuf:"bytes,3,rep,name=managedFieldsManagers"`
}

type plainIgnoredFields IgnoredFields

// MarshalJSON writes the fields as a text of YAML, as Argo CD does.
func (f IgnoredFields) MarshalJSON() ([]byte, error) {
	text, err := yaml.Marshal(plainIgnoredFields(f))
	if err != nil {
		return nil, err
	}
	return json.Marshal(string(text))
}

// UnmarshalJSON reads what MarshalJSON writes.
func (f *IgnoredFields) UnmarshalJSON(data []byte) error {
	var text string
	if err := json.Unmarshal(data, &text); err != nil {
		return err
	}
	return yaml.Unmarshal([]byte(text), (*plainIgnoredFields)(f))
}
