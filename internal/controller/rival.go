package controller

import (
	"context"
	"log/slog"

	"k8s.io/client-go/rest"
)

// Unrivalled returns the function that a term runs. It calls lead.
func Unrivalled(_ *rest.Config, _ string, _ *slog.Logger, lead func(context.Context)) func(context.Context) {
	return lead
}
