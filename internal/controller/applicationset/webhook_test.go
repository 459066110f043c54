package applicationset

import (
	"slices"
	"testing"

	"github.com/moorcd/moor/internal/source"
)

func TestWhatAWebhookConcerns(t *testing.T) {
	push := source.Push{URLs: []string{"https://example.com/acme/shop"}, Ref: "refs/heads/main", DefaultBranch: "main"}
	review := source.Review{Repository: []string{"acme/shop", "7"}}
	for generator, want := range map[string]bool{
		"{git: {repoURL: 'git@example.com:acme/shop.git', revision: HEAD}}":                               true,
		"{git: {repoURL: 'https://example.com/acme/shop', revision: other}}":                              false,
		"{git: {repoURL: 'https://example.com/acme/other', revision: '{{.branch}}'}}":                     false,
		"{matrix: {generators: [{merge: {generators: [{git: {repoURL: '{{.url}}', revision: main}}]}}]}}": true,
		"{merge: {generators: [{pullRequest: {github: {owner: Acme, repo: shop}}}]}}":                     true,
		"{pullRequest: {gitlab: {project: '7'}}}":                                                         true,
		"{pullRequest: {gitea: {owner: acme, repo: other}}}":                                              false,
		"{clusters: {}}": false,
	} {
		leaves := leavesOf(setWith("spec: {generators: [" + generator + "]}"))
		if got := slices.ContainsFunc(leaves, func(g leaf) bool { return g.follows(push) || g.lists(review) }); got != want {
			t.Errorf("%s: got %v", generator, got)
		}
	}
}
