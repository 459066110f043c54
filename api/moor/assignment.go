package moor

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// What a hub puts on its Applications.
const (
	// AgentFinalizerPrefix and an agent's name make the finalizer that an app has for as long as that agent may be running it.
	AgentFinalizerPrefix = "agent.moorcd.io/"
	// RefreshCommand is the annotation that has the id and the deadline of a refresh which an agent is to make.
	RefreshCommand = "command.moorcd.io/refresh"
	// LocalAppAnnotation, on an Application that only shows an app of an agent's cluster, is the name of that app.
	LocalAppAnnotation = "moorcd.io/local-app"
)

// Types of the conditions that a hub gives to the apps of its agents.
const (
	// ConditionDisconnected says that the agent is silent, and when the status is from.
	ConditionDisconnected = "Disconnected"
	// ConditionAgentPending says that the agent has yet to answer the app's spec.
	ConditionAgentPending = "AgentPending"
	// ConditionAgentError says that the Agent is missing, or has refused the app.
	ConditionAgentError = "AgentError"
	// ConditionAgentWarning says that the agent does not act as the app on the hub would have one think.
	ConditionAgentWarning = "AgentWarning"
	// ConditionCommandError says that a refresh or a termination was not carried out.
	ConditionCommandError = "AgentCommandError"
)

// IsAgentFinalizer reports whether a finalizer is one that a hub sets and removes by itself.
func IsAgentFinalizer(finalizer string) bool {
	return strings.HasPrefix(finalizer, AgentFinalizerPrefix)
}

// LocalApp returns the agent and the name of the app that an Application only shows, or "" twice. It goes by the
// owner and not by the annotation, since neither the API nor an ApplicationSet lets anyone name an owner.
func LocalApp(app metav1.Object) (agent, name string) {
	owner := metav1.GetControllerOfNoCopy(app)
	if owner == nil || owner.Kind != "Agent" || !strings.HasPrefix(owner.APIVersion, GroupVersion.Group+"/") {
		return "", ""
	}
	if name, prefixed := strings.CutPrefix(app.GetName(), owner.Name+"."); prefixed {
		return owner.Name, name
	}
	return "", ""
}
