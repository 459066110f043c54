package service

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/health/lua"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// Selection picks objects of an app. An empty field matches all.
type Selection struct{ Group, Kind, Namespace, Name string }

func (s Selection) matches(key manifest.Key) bool {
	is := func(wanted, value string) bool { return wanted == "" || wanted == value }
	return is(s.Group, key.Group) && is(strings.ToLower(s.Kind), strings.ToLower(key.Kind)) && is(s.Namespace, key.Namespace) && is(s.Name, key.Name)
}

// Offer is an action that an object offers.
type Offer struct {
	Object manifest.Key
	lua.Action
}

// selected returns the live objects that are the app's own. With a source that cannot be rendered, they are those that it tracks.
func (s *Session) selected(ctx context.Context, app string, selection Selection) (*application.Look, []*plan.Item, error) {
	look, err := s.Look(ctx, app, application.LookOptions{TrustStatus: true})
	if err != nil {
		if look, err = s.Look(ctx, app, application.LookOptions{TrustStatus: true, LiveOnly: true}); err != nil {
			return nil, nil, err
		}
	}
	return look, slices.DeleteFunc(slices.Clone(look.Items), func(item *plan.Item) bool {
		return item.Live == nil || item.Live.Owner != look.Pass.Instance || !selection.matches(item.Key)
	}), nil
}

// Actions lists what the selected objects of an app offer.
func (s *Session) Actions(ctx context.Context, app string, selection Selection) (offers []Offer, err error) {
	look, items, err := s.selected(ctx, app, selection)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		actions, err := look.Pass.Settings.Actions(item.GroupKind()).List(item.Live.Body(), time.Now())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", item.Key, err)
		}
		for _, action := range actions {
			offers = append(offers, Offer{item.Key, action})
		}
	}
	return offers, nil
}

// Act runs an action on the one selected object of an app or, with all, on each. It stops at the first
// that fails, and returns a line for each write and warning until then.
func (s *Session) Act(ctx context.Context, app string, selection Selection, all bool, action pipeline.Action) (lines []string, err error) {
	look, items, err := s.selected(ctx, app, selection)
	switch {
	case err != nil:
		return nil, err
	case len(items) == 0:
		return nil, fmt.Errorf("app %s has no such object in its cluster", app)
	case len(items) > 1 && !all:
		return nil, fmt.Errorf("%d objects match, such as %s and %s; pick one with --resource-name, or add --all", len(items), items[0].Key, items[1].Key)
	}
	action.Closed = look.Closed()
	for _, item := range items {
		done, err := look.Pass.Act(ctx, item, look.Items, action)
		if lines = append(lines, done...); err != nil {
			return lines, err
		}
	}
	return lines, nil
}
