package access

// GroupsIn returns the groups that a token's claims give, by the scopes in the data of the ConfigMap.
func GroupsIn(claims map[string]any, data map[string]string) []string {
	return Parse(map[string]string{"scopes": data["scopes"]}, nil).groups(User{Claims: claims})
}
