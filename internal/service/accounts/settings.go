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
	plane, signedIn := s.env.Plane, c.Subject != "" || c.Local
	set := plane.Current().Settings
	if signedIn || c.Name == auth.Anonymous().Name {
		// By the namespace, the web UI knows that it need not ask its user to sign in.
		told.ControllerNamespace, told.AppsInAnyNamespaceEnabled = plane.Namespace, len(set.ApplicationNamespaces) > 0
	}
	if !signedIn {
		return told, nil
	}
	told.AdditionalURLs, told.PasswordPattern, told.ImpersonationEnabled = now.AdditionalURLs, now.PasswordPattern.String(), set.Impersonation
	told.UIBannerContent, told.UIBannerURL = now.banner.Content, now.banner.URL
	told.UIBannerPermanent, told.UIBannerPosition = now.banner.Permanent, now.banner.Position
	told.AppLabelKey, told.TrackingMethod, told.InstallationID = set.Tracking.LabelKey, string(set.Tracking.Method), set.Tracking.InstallationID
	told.ExecEnabled, told.StatusBadgeEnabled = set.Serving.Exec, set.Serving.Badge
	told.KustomizeOptions = &rpc.KustomizeOptions{BuildOptions: set.KustomizeBuildOptions}
	told.ResourceOverrides = settings.Overrides(plane.ConfigMap(settings.ArgoCDConfigMap))
	return told, nil
}
