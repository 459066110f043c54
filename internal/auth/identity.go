// Package auth says who a caller is: it checks passwords, and makes and checks tokens.
package auth

import "time"

// Identity is what a valid token says of its bearer.
type Identity struct {
	// Subject is the name that RBAC knows: a local account, proj:PROJECT:ROLE, or a provider's id of a user.
	Subject string
	// Name is for people to read, such as an e-mail address.
	Name   string
	Issuer string
	// Claims are all that the token says. RBAC takes groups from them.
	Claims map[string]any
	// Expires is zero for a token that never does.
	Expires time.Time
}

// Issuer is the issuer of the tokens of local accounts and project roles. No provider can have it.
const Issuer = "argocd"

// Anonymous is the caller with no token, where users.anonymous.enabled lets one in. It has no Subject, and so the default role only.
func Anonymous() Identity { return Identity{Name: "anonymous"} }

// Account returns the name of the local account that the identity is, or "".
func (i Identity) Account() string {
	if _, _, isRole := ProjectRole(i.Subject); isRole || i.Issuer != Issuer {
		return ""
	}
	return i.Subject
}
