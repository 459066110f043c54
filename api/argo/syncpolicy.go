package argo

// SyncPolicy says when and how an app is synced.
type SyncPolicy struct {
	// Automated syncs without being asked.
	Automated *SyncPolicyAutomated `json:"automated,omitempty" protobuf:"bytes,1,opt,name=automated"`
	// SyncOptions apply to every sync of the app.
	SyncOptions SyncOptions `json:"syncOptions,omitempty" protobuf:"bytes,2,rep,name=syncOptions"`
	// Retry repeats a sync that failed.
	Retry *RetryStrategy `json:"retry,omitempty" protobuf:"bytes,3,opt,name=retry"`
	// ManagedNamespaceMetadata goes on the namespace that CreateNamespace=true makes.
	ManagedNamespaceMetadata *ManagedNamespaceMetadata `json:"managedNamespaceMetadata,omitempty" protobuf:"bytes,4,opt,name=managedNamespaceMetadata"`
}

// SyncPolicyAutomated says what an automatic sync may do.
type SyncPolicyAutomated struct {
	// Prune deletes objects that left the source.
	Prune *bool `json:"prune,omitempty" protobuf:"varint,1,opt,name=prune"`
	// SelfHeal undoes changes made in the cluster.
	SelfHeal *bool `json:"selfHeal,omitempty" protobuf:"varint,2,opt,name=selfHeal"`
	// AllowEmpty permits pruning every object of the app.
	AllowEmpty *bool `json:"allowEmpty,omitempty" protobuf:"varint,3,opt,name=allowEmpty"`
	// Enabled turns automatic sync off when false; unset means on.
	Enabled *bool `json:"enabled,omitempty" protobuf:"varint,4,opt,name=enabled"`
}

// SyncOptions is a list of Name=value settings.
type SyncOptions []string

// RetryStrategy says how often a failed sync is tried again.
type RetryStrategy struct {
	// Limit is the number of retries; a negative one never stops.
	Limit   int64    `json:"limit,omitempty" protobuf:"varint,1,opt,name=limit"`
	Backoff *Backoff `json:"backoff,omitempty" protobuf:"bytes,2,opt,name=backoff"`
	// Refresh makes a retry use the newest revision.
	Refresh bool `json:"refresh,omitempty" protobuf:"varint,3,opt,name=refresh"`
}

// Backoff is the growing wait between retries.
type Backoff struct {
	// Duration is the first wait: seconds, or a duration such as 2m.
	Duration string `json:"duration,omitempty" protobuf:"bytes,1,opt,name=duration"`
	// Factor multiplies the wait after each failure.
	Factor *int64 `json:"factor,omitempty" protobuf:"varint,2,opt,name=factor"`
	// MaxDuration caps the wait.
	MaxDuration string `json:"maxDuration,omitempty" protobuf:"bytes,3,opt,name=maxDuration"`
}

// ManagedNamespaceMetadata holds labels and annotations for the destination namespace.
type ManagedNamespaceMetadata struct {
	Labels      map[string]string `json:"labels,omitempty" protobuf:"bytes,1,rep,name=labels"`
	Annotations map[string]string `json:"annotations,omitempty" protobuf:"bytes,2,rep,name=annotations"`
}
