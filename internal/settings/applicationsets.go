package settings

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// ApplicationSets are the settings of the ApplicationSet controller.
type ApplicationSets struct {
	// Namespaces may hold ApplicationSets, beside the control namespace.
	Namespaces Namespaces
	// Policy is sync, create-only, create-update or create-delete. PolicyOverride lets a set choose its own.
	Policy         string
	PolicyOverride bool
	// DryRun makes the controller change no Application.
	DryRun           bool
	ProgressiveSyncs bool
	// NewGlobbing makes * stop at / in the paths of the Git files generator.
	NewGlobbing bool
	// HiddenDirectories lets the Git directories generator match names that start with a dot.
	HiddenDirectories bool
	// SCMProviders allows the generators that ask a Git host. AllowedSCMProviders, unless empty, are the only API addresses that they may name.
	SCMProviders        bool
	AllowedSCMProviders []string
	// StrictTokenRef limits those generators to Secrets of the type scm-creds.
	StrictTokenRef bool
	// RequeueAfter is the time between two runs of the generators that have no longer default.
	RequeueAfter time.Duration
	// PreservedAnnotations and PreservedLabels are left alone on all generated apps.
	PreservedAnnotations, PreservedLabels []string
	// MaxResources is the most apps that a set's status lists. Zero is no limit.
	MaxResources int
}

func defaultApplicationSets() ApplicationSets {
	return ApplicationSets{Policy: "sync", PolicyOverride: true, SCMProviders: true, RequeueAfter: 3 * time.Minute, MaxResources: 5000}
}

func (a *ApplicationSets) read(r *reader) {
	const prefix = "applicationsetcontroller."
	read(r, prefix+"namespaces", &a.Namespaces, namespaceList)
	read(r, prefix+"policy", &a.Policy, applicationsPolicy)
	// A policy that someone chose holds for all sets, unless they say otherwise.
	a.PolicyOverride = strings.TrimSpace(r.data[prefix+"policy"]) == ""
	read(r, prefix+"enable.policy.override", &a.PolicyOverride, boolean)
	read(r, prefix+"dryrun", &a.DryRun, boolean)
	read(r, prefix+"enable.progressive.syncs", &a.ProgressiveSyncs, boolean)
	read(r, prefix+"enable.new.git.file.globbing", &a.NewGlobbing, boolean)
	read(r, "reposerver.include.hidden.directories", &a.HiddenDirectories, boolean)
	read(r, prefix+"enable.scm.providers", &a.SCMProviders, boolean)
	read(r, prefix+"allowed.scm.providers", &a.AllowedSCMProviders, list)
	read(r, prefix+"enable.tokenref.strict.mode", &a.StrictTokenRef, boolean)
	read(r, prefix+"requeue.after", &a.RequeueAfter, positiveDuration)
	read(r, prefix+"global.preserved.annotations", &a.PreservedAnnotations, list)
	read(r, prefix+"global.preserved.labels", &a.PreservedLabels, list)
	read(r, prefix+"status.max.resources.count", &a.MaxResources, between(0, maxCount))
}

func applicationsPolicy(value string) (string, error) {
	if policies := []string{"sync", "create-only", "create-update", "create-delete"}; !slices.Contains(policies, value) {
		return "", fmt.Errorf("%q is none of %s", value, strings.Join(policies, ", "))
	}
	return value, nil
}
