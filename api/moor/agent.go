package moor

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Agent is a Moor in another cluster that takes apps from this one, its hub. Apps name it in spec.destination, and its labels
// are those of that destination. Only those in the control namespace count.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$') && self.metadata.name != 'in-cluster'",message="the name must be a DNS label other than in-cluster"
// +kubebuilder:printcolumn:name="Environment",type=string,JSONPath=`.spec.environment`
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Agent struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              AgentSpec   `json:"spec,omitempty"`
	Status            AgentStatus `json:"status,omitempty"`
}

// AgentList is a list of Agents.
//
// +kubebuilder:object:root=true
type AgentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Agent `json:"items"`
}

// AgentScheme begins the server of an agent as a destination. Its name follows.
const AgentScheme = "agent://"

// EnvironmentLabel is the label under which generators and policies see an agent's environment.
const EnvironmentLabel = "moorcd.io/environment"

// Server returns what stands for the agent where a cluster has its URL.
func (a *Agent) Server() string { return AgentScheme + a.Name }

// AgentSpec is what the hub's users say about an agent.
type AgentSpec struct {
	// Environment groups agents, for instance dev or prod.
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)?$`
	Environment string `json:"environment,omitempty"`
	// ShareCredentials has the hub send the logins of those repositories that the agent's apps name.
	ShareCredentials bool `json:"shareCredentials,omitempty"`
	// LocalProject is the hub's project in which the apps that were made in the agent's cluster are shown. The default is default.
	LocalProject string `json:"localProject,omitempty"`
}

// AgentState says whether an agent is in touch with its hub.
type AgentState string

// The states. An agent with none is AgentPending.
const (
	AgentPending      AgentState = "Pending"
	AgentConnected    AgentState = "Connected"
	AgentDisconnected AgentState = "Disconnected"
	AgentRevoked      AgentState = "Revoked"
)

// AgentStatus is written by the hub. What admits an agent is here and not in the spec, so that no manifest can set it.
type AgentStatus struct {
	State AgentState `json:"state,omitempty"`
	// Since is when the state began. For a disconnected or revoked agent it is when the hub last heard of it, and so the date of all that it has reported.
	Since *metav1.Time `json:"since,omitempty"`
	// Enrolment is set while a token can be redeemed.
	Enrolment *AgentEnrolment `json:"enrolment,omitempty"`
	// Key is set while the agent may connect.
	Key *AgentKey `json:"key,omitempty"`
	// Protocol is the version that the two have agreed on.
	Protocol int32 `json:"protocol,omitempty"`
	// Refusal is set while the hub turns away someone who has that key: a copy of the agent, or a version that it cannot speak with.
	Refusal *AgentCheck `json:"refusal,omitempty"`
	// AgentProfile is what the agent has last said of itself.
	AgentProfile `json:",inline"`
	// ImageDigest is that of the image which the agent runs, if it is installed by digest and may read its Deployment.
	ImageDigest string `json:"imageDigest,omitempty"`
	// Upgrade is the last one that was asked for.
	Upgrade *AgentUpgrade `json:"upgrade,omitempty"`
}

// AgentEnrolment stands for a token, and does not give it away.
type AgentEnrolment struct {
	Digest  string      `json:"digest"`
	Expires metav1.Time `json:"expires"`
}

// AgentKey is the public half of a key that an agent has made.
type AgentKey struct {
	Public []byte      `json:"public"`
	Since  metav1.Time `json:"since"`
}

// AgentProfile is an agent's account of itself.
type AgentProfile struct {
	// Version is Moor's.
	Version    string `json:"version,omitempty"`
	Kubernetes string `json:"kubernetes,omitempty"`
	// Attached says that Argo CD syncs the agent's apps.
	Attached bool         `json:"attached,omitempty"`
	Checks   []AgentCheck `json:"checks,omitempty"`
	// Settings has a digest of each key's value, by the name of its ConfigMap.
	Settings map[string]map[string]string `json:"settings,omitempty"`
}

// AgentCheck is one part of an agent's health.
type AgentCheck struct {
	Name string `json:"name"`
	// +kubebuilder:validation:Enum=Pass;Warn;Fail
	Result string `json:"result"`
	// Cause and Remedy are set unless it passes.
	Cause  string `json:"cause,omitempty"`
	Remedy string `json:"remedy,omitempty"`
}

// The results of a check.
const (
	CheckPass = "Pass"
	CheckWarn = "Warn"
	CheckFail = "Fail"
)

// AgentUpgrade is the course of one upgrade.
type AgentUpgrade struct {
	ID string `json:"id"`
	// Digest names the image. The agent takes it from the repository that it is installed from.
	Digest string `json:"digest"`
	// By is who asked for it. It is empty for an automatic one.
	By string `json:"by,omitempty"`
	// Until is the last moment at which it may begin.
	Until   metav1.Time  `json:"until"`
	Phase   UpgradePhase `json:"phase"`
	Since   metav1.Time  `json:"since"`
	Message string       `json:"message,omitempty"`
}

// UpgradePhase says how far an upgrade has got.
type UpgradePhase string

// The phases.
const (
	UpgradeAsked UpgradePhase = "Asked"
	// UpgradeLapsed means that it had not begun in time.
	UpgradeLapsed UpgradePhase = "Lapsed"
	// UpgradeRolling means that the new pod has not reached the hub yet, and the old one still works.
	UpgradeRolling UpgradePhase = "Rolling"
	UpgradeDone    UpgradePhase = "Done"
	// UpgradeRefused means that nothing was changed.
	UpgradeRefused UpgradePhase = "Refused"
	// UpgradeFailed means that the new pod never reached the hub, and the old image is back.
	UpgradeFailed UpgradePhase = "Failed"
)
