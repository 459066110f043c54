// Package notifications serves what the configuration of notifications holds, and tries it on an app.
package notifications

import (
	"context"
	"fmt"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/notification"
	"github.com/moorcd/moor/internal/notify"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

type service struct {
	env   *api.Env
	world *notification.World
}

// Handlers returns those of the NotificationService.
func Handlers(env *api.Env) []api.Handler {
	s := &service{env, notification.NewWorld(env.Plane, env.Sources)}
	return []api.Handler{
		api.Unary(rpc.ListNotificationTriggers, s.list((*notify.Config).Triggers)),
		api.Unary(rpc.ListNotificationServices, s.list((*notify.Config).Services)),
		api.Unary(rpc.ListNotificationTemplates, s.list((*notify.Config).Templates)),
		api.Unary(rpc.TryNotification, s.try),
	}
}

// list answers anyone who is signed in, as Argo CD does: the names are what a subscriber must know.
func (s *service) list(names func(*notify.Config) []string) func(context.Context, *api.Caller, *rpc.Empty) (*rpc.NotificationNames, error) {
	return func(context.Context, *api.Caller, *rpc.Empty) (*rpc.NotificationNames, error) {
		list := &rpc.NotificationNames{}
		for _, name := range names(s.world.Config()) {
			list.Items = append(list.Items, rpc.NotificationName{Name: name})
		}
		return list, nil
	}
}

// try needs the right to update the app, with which the caller could subscribe to the same messages.
func (s *service) try(ctx context.Context, c *api.Caller, request *rpc.NotificationTrialRequest) (*rpc.NotificationTrial, error) {
	app, err := s.env.App(ctx, c, api.AppRef{Name: request.Name, Namespace: request.AppNamespace}, access.Update)
	if err != nil {
		return nil, err
	}
	if request.Trigger == "" && (request.Send || request.Recipient != "") {
		return nil, rpc.Errorf(rpc.InvalidArgument, "name a trigger in order to send, or to try another recipient")
	}
	config, subject, trial := s.world.Config(), s.world.Subject(app), &rpc.NotificationTrial{}
	for _, problem := range config.Problems {
		trial.Problems = append(trial.Problems, problem.String())
	}
	subscriptions, invalid := config.Subscriptions(app, subject.Project)
	if subscriptions, err = chosen(config, subscriptions, request); err != nil {
		return nil, err
	}
	findings, failed := config.Evaluate(ctx, subject, subscriptions)
	trial.Problems = append(append(trial.Problems, invalid...), failed...)
	var ledger notify.Ledger
	ledger.Load(app.Annotations[notify.Annotation])
	for _, f := range findings {
		tried := rpc.TriedNotification{Trigger: f.Trigger, Recipient: config.Redact(f.To.String()), Holds: f.Holds, Recorded: f.Holds && ledger.Has(f.Key), Remark: f.Remark}
		if f.Holds || request.Trigger != "" {
			tried.Fields, err = config.Preview(ctx, subject, f)
			if err == nil && request.Send {
				err = s.send(ctx, c, config, subject, f)
				tried.Sent = err == nil
			}
			if err != nil {
				tried.Error = err.Error()
			}
		}
		trial.Messages = append(trial.Messages, tried)
	}
	return trial, nil
}

// chosen narrows an app's subscriptions to those that a request asks for.
func chosen(config *notify.Config, all []notify.Subscription, request *rpc.NotificationTrialRequest) (some []notify.Subscription, err error) {
	if request.Trigger == "" {
		return all, nil
	}
	if err := config.CheckTrigger(request.Trigger); err != nil {
		return nil, rpc.Errorf(rpc.InvalidArgument, "%w", err)
	}
	if request.Recipient != "" {
		return []notify.Subscription{{Trigger: request.Trigger, To: notify.ParseDestination(request.Recipient)}}, nil
	}
	for _, subscription := range all {
		if subscription.Trigger == request.Trigger {
			some = append(some, subscription)
		}
	}
	if some == nil {
		return nil, rpc.Errorf(rpc.FailedPrecondition, "the app has no valid subscription to %s; name a recipient to try it with", request.Trigger)
	}
	return some, nil
}

func (s *service) send(ctx context.Context, c *api.Caller, config *notify.Config, subject notify.Subject, f notify.Finding) error {
	message, err := config.Compose(ctx, subject, f)
	if err != nil {
		return err
	}
	s.env.Audit(ctx, c, argo.GroupVersion.WithKind("Application"), subject.App, "NotificationTried", config.Redact(fmt.Sprintf("sent a trial of %s to %s", f.Trigger, f.To)))
	ctx, cancel := context.WithTimeout(ctx, notification.AttemptTime)
	defer cancel()
	return config.Send(ctx, f.To, message)
}
