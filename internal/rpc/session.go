package rpc

// The methods on sessions.
var (
	CreateSession = unary[SessionRequest, Session]("session.SessionService/Create",
		"Signs a local account in with its password, and returns a token.", "POST /api/v1/session *").public()
	DeleteSession = unary[Empty, Session]("session.SessionService/Delete",
		"Signs out: the token of the call stops working. API tokens and project tokens are left alone.", "DELETE /api/v1/session").public()
	GetUserInfo = unary[Empty, UserInfo]("session.SessionService/GetUserInfo",
		"Says who the caller is.", "GET /api/v1/session/userinfo").public()
)

// SessionRequest signs a local account in.
type SessionRequest struct {
	Username string `json:"username,omitempty" protobuf:"bytes,1,opt,name=username"`
	Password string `json:"password,omitempty" protobuf:"bytes,2,opt,name=password"`
}

// Session is a sign-in.
type Session struct {
	// Token is sent as a bearer token with later calls.
	Token string `json:"token,omitempty" protobuf:"bytes,1,opt,name=token"`
}

// UserInfo says who a caller is.
type UserInfo struct {
	LoggedIn bool   `json:"loggedIn,omitempty" protobuf:"varint,1,opt,name=loggedIn"`
	Username string `json:"username,omitempty" protobuf:"bytes,2,opt,name=username"`
	// Issuer is argocd for a local account or a project role, and otherwise the provider's URL.
	Issuer string `json:"iss,omitempty" protobuf:"bytes,3,opt,name=iss"`
	// Groups are the values of the claims that the key scopes of argocd-rbac-cm names.
	Groups []string `json:"groups,omitempty" protobuf:"bytes,4,rep,name=groups"`
}

// The pages by which a browser signs in and out.
var (
	LoginPage    = page("GET /auth/login", "Sends a browser to the identity provider. The query's return_url says where it ends up.").public()
	CallbackPage = page("GET /auth/callback", "Takes a browser back from the identity provider, and sets its cookie.").public()
	LogoutPage   = page("GET /auth/logout", "Signs a browser out, and sends it to the provider's logoutURL if there is one.").public()
	RevokePage   = page("POST /auth/logout", "Signs the token of the request out.").public()
	DexPage      = page("* /api/dex/{rest=**}", "Leads to Dex, if dex.config is set.").public()
)
