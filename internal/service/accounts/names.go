package accounts

// Names that a backup must know too.
const (
	// InitialSecret holds the admin's first password.
	InitialSecret = initialSecret
	// PendingMark is on it until argocd-secret has taken that password.
	PendingMark = pendingMark
	// RevokedSecret lists the sessions that were signed out.
	RevokedSecret = revokedSecret
	// RevokedKey is its key.
	RevokedKey = revokedKey
	// DexTLSSecret holds the certificate by which Dex is known.
	DexTLSSecret = dexTLSSecret
)
