package auth

import (
	"encoding/base64"
	"strings"
)

// accessMark is in no JWT, and may be in a cookie and in a bearer token.
const accessMark = "~"

// JoinAccess returns a provider's ID token and access token as one. Any replica can then ask the provider for the
// user's groups, with no store between them.
func JoinAccess(idToken, accessToken string) string {
	return idToken + accessMark + base64.RawURLEncoding.EncodeToString([]byte(accessToken))
}

// SplitAccess undoes JoinAccess. Any other token comes back as it is.
func SplitAccess(token string) (idToken, accessToken string) {
	idToken, rest, _ := strings.Cut(token, accessMark)
	access, err := base64.RawURLEncoding.DecodeString(rest)
	if err != nil {
		return token, ""
	}
	return idToken, string(access)
}
