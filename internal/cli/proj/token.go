package proj

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/spf13/cobra"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func (c commands) createToken() *cobra.Command {
	var expiresIn, id string
	var tokenOnly bool
	cmd := c.leaf("create-token PROJECT ROLE", "Issue a token for a role, and show it once", "role create-token shop ci --expires-in 30d --token-only",
		func(ctx context.Context, args []string) error {
			seconds, err := lifetime(expiresIn)
			if err != nil {
				return err
			}
			made, err := rpc.CreateProjectToken.Call(ctx, c, &rpc.ProjectTokenCreateRequest{Project: args[0], Role: args[1], ID: id, ExpiresIn: seconds})
			if err != nil {
				return err
			}
			var claims jwt.RegisteredClaims
			if _, _, unread := jwt.NewParser().ParseUnverified(made.Token, &claims); tokenOnly || unread != nil {
				return c.say(made.Token)
			}
			unix := func(date *jwt.NumericDate) int64 {
				if date == nil {
					return 0
				}
				return date.Unix()
			}
			return c.say("Create token succeeded for "+claims.Subject+".", "  ID: "+claims.ID,
				"  Issued At: "+moment(unix(claims.IssuedAt), false), "  Expires At: "+moment(unix(claims.ExpiresAt), false), "  Token: "+made.Token)
		})
	cmd.Aliases = []string{"token-create"}
	cmd.Flags().StringVarP(&expiresIn, "expires-in", "e", "", "how long the token is valid, such as 12h or 7d (default: for ever)")
	cmd.Flags().StringVarP(&id, "id", "i", "", "the token's ID (default: a random one)")
	cmd.Flags().BoolVarP(&tokenOnly, "token-only", "t", false, "print only the token")
	return cmd
}

// lifetime returns seconds. It refuses less than one, which would be taken for never.
func lifetime(text string) (int64, error) {
	if text == "" {
		return 0, nil
	}
	if days, ok := strings.CutSuffix(text, "d"); ok {
		if n, err := strconv.ParseUint(days, 10, 32); err == nil {
			return int64(n) * 24 * 60 * 60, nil
		}
	}
	if length, err := time.ParseDuration(text); err == nil && (length == 0 || length >= time.Second) {
		return int64(length / time.Second), nil
	}
	return 0, fmt.Errorf("--expires-in: %q is not a length of time such as 90s, 12h or 7d", text)
}

func moment(seconds int64, unix bool) string {
	switch {
	case unix:
		return strconv.FormatInt(seconds, 10)
	case seconds == 0:
		return "Never"
	}
	return time.Unix(seconds, 0).Format(time.RFC3339)
}

func tokenRows(tokens []argo.JWTToken, unix bool) [][]string {
	rows := [][]string{{"ID", "ISSUED AT", "EXPIRES AT"}}
	for _, token := range tokens {
		rows = append(rows, []string{token.ID, moment(token.IssuedAt, unix), moment(token.ExpiresAt, unix)})
	}
	return rows
}

func (c commands) listTokens() *cobra.Command {
	var unix bool
	cmd := c.leaf("list-tokens PROJECT ROLE", "List the tokens of a role, newest first", "role list-tokens shop ci", func(ctx context.Context, args []string) error {
		role, err := c.readRole(ctx, args)
		if err != nil {
			return err
		} else if len(role.JWTTokens) == 0 {
			return c.say(fmt.Sprintf("No tokens for %s.%s", args[0], args[1]))
		}
		return command.Table(c.Out, tokenRows(role.JWTTokens, unix))
	})
	cmd.Aliases = []string{"list-token", "token-list"}
	cmd.Flags().BoolVarP(&unix, "unixtime", "u", false, "print times as Unix seconds")
	return cmd
}

func (c commands) deleteToken() *cobra.Command {
	cmd := c.leaf("delete-token PROJECT ROLE ID", "Revoke a token, named by its ID or by the Unix time of its issue", "role delete-token shop ci release-2\nrole delete-token shop ci 1696769937",
		func(ctx context.Context, args []string) error {
			role, err := c.readRole(ctx, args)
			if err != nil {
				return err
			}
			request := &rpc.ProjectTokenDeleteRequest{Project: args[0], Role: args[1]}
			if i := slices.IndexFunc(role.JWTTokens, func(t argo.JWTToken) bool { return t.ID == args[2] }); i >= 0 {
				request.ID, request.IssuedAt = args[2], role.JWTTokens[i].IssuedAt
			} else if i = slices.IndexFunc(role.JWTTokens, func(t argo.JWTToken) bool { return moment(t.IssuedAt, true) == args[2] }); i >= 0 {
				request.IssuedAt = role.JWTTokens[i].IssuedAt
			} else {
				// What was given may be the token itself.
				return fmt.Errorf("role %s has no token with that ID or time; see 'moor proj role list-tokens'", args[1])
			}
			if _, err := rpc.DeleteProjectToken.Call(ctx, c, request); err != nil {
				return err
			}
			return c.say(fmt.Sprintf("Token '%s' deleted", args[2]))
		})
	cmd.Aliases = []string{"token-delete", "remove-token"}
	return cmd
}
