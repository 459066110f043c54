package accounts

import (
	"context"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/settings"
)

func (s *Service) settings(_ context.Context, c *api.Caller, _ *rpc.Empty) (*rpc.Settings, error) {
	now := s.now()
	told := &rpc.Settings{URL: now.URL, UserLoginsDisabled: true}
	for _, account := range now.Accounts {
		told.UserLoginsDisabled = told.UserLoginsDisabled && account.Allows(auth.Login) != nil
	}
	if o := now.OIDC; o != nil {
		told.OIDCConfig = &rpc.OIDCSettings{
			Name: o.Name, Issuer: o.Issuer, ClientID: o.ClientID, CLIClientID: o.CLIClientID,
			Scopes: o.RequestedScopes, IDTokenClaims: o.RequestedIDTokenClaims, UserInfoGroups: o.EnableUserInfoGroups,
		}
	} else if now.Dex != nil {
		told.DexConfig = &rpc.DexSettings{Connectors: now.Dex.Connectors}
	}
	if c.Subject == "" && !c.Local {
		return told, nil
	}
	plane := s.env.Plane
	set := plane.Current().Settings
	told.AdditionalURLs, told.PasswordPattern, told.ControllerNamespace = now.AdditionalURLs, now.PasswordPattern.String(), plane.Namespace
	told.AppLabelKey, told.TrackingMethod, told.InstallationID = set.Tracking.LabelKey, string(set.Tracking.Method), set.Tracking.InstallationID
	told.AppsInAnyNamespaceEnabled, told.ImpersonationEnabled = len(set.ApplicationNamespaces) > 0, set.Impersonation
	told.KustomizeOptions = &rpc.KustomizeOptions{BuildOptions: set.KustomizeBuildOptions}
	told.ResourceOverrides = settings.Overrides(plane.ConfigMap(settings.ArgoCDConfigMap))
	return told, nil
}
