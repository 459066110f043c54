package argo

// SignatureKey names a GnuPG key.
type SignatureKey struct {
	KeyID string `json:"keyID" protobuf:"bytes,1,opt,name=keyID"`
}

// SourceIntegrity says how a project's sources are verified.
type SourceIntegrity struct {
	Git *SourceIntegrityGit `json:"git" protobuf:"bytes,1,opt,name=git"`
}

// SourceIntegrityGit holds the policies for Git sources.
type SourceIntegrityGit struct {
	Policies []*SourceIntegrityGitPolicy `json:"policies" protobuf:"bytes,1,rep,name=policies"`
}

// SourceIntegrityGitPolicy requires signatures in some repositories.
type SourceIntegrityGitPolicy struct {
	Repos []SourceIntegrityGitPolicyRepo `json:"repos" protobuf:"bytes,1,rep,name=repos"`
	GPG   *SourceIntegrityGitPolicyGPG   `json:"gpg" protobuf:"bytes,2,opt,name=gpg"`
}

// SourceIntegrityGitPolicyRepo is a pattern of repositories.
type SourceIntegrityGitPolicyRepo struct {
	URL string `json:"url" protobuf:"bytes,1,opt,name=url"`
}

// SourceIntegrityGitPolicyGPG says which commits must be signed, and by which keys.
type SourceIntegrityGitPolicyGPG struct {
	Mode SourceIntegrityGitPolicyGPGMode `json:"mode" protobuf:"bytes,1,opt,name=mode"`
	Keys []string                        `json:"keys" protobuf:"bytes,3,rep,name=keys"`
}

// SourceIntegrityGitPolicyGPGMode says how much of the history is verified.
type SourceIntegrityGitPolicyGPGMode string

// The values of SourceIntegrityGitPolicyGPGMode.
const (
	SourceIntegrityGitPolicyGPGModeNone   SourceIntegrityGitPolicyGPGMode = "none"
	SourceIntegrityGitPolicyGPGModeHead   SourceIntegrityGitPolicyGPGMode = "head"
	SourceIntegrityGitPolicyGPGModeStrict SourceIntegrityGitPolicyGPGMode = "strict"
)
