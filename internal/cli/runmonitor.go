package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/applicationset"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/guarding"
	"github.com/moorcd/moor/internal/metrics"
)

// monitoring holds the flags of moor run that say how it is watched.
type monitoring struct {
	logLevel, logFormat, listen string
	appLabels                   []string
	profile                     bool
}

func (o *monitoring) bind(flags *pflag.FlagSet) {
	flags.StringVar(&o.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.StringVar(&o.logFormat, "log-format", "text", "text or json")
	flags.StringVar(&o.listen, "metrics-listen", "", "address to serve /metrics on, with no TLS and no token (default: none)")
	flags.StringSliceVar(&o.appLabels, "metrics-application-labels", nil, "labels of Applications that argocd_app_labels shows")
	flags.BoolVar(&o.profile, "pprof", false, "also serve /debug/pprof on the address of the metrics")
}

// logger also takes over the log of the Kubernetes libraries.
func (o *monitoring) logger(w io.Writer) (*slog.Logger, error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(o.logLevel)); err != nil {
		return nil, fmt.Errorf("--log-level: %q is none of debug, info, warn, error", o.logLevel)
	}
	if o.logFormat != "text" && o.logFormat != "json" {
		return nil, fmt.Errorf("--log-format: %q is neither text nor json", o.logFormat)
	}
	at := func(level slog.Level) *slog.Logger {
		if o.logFormat == "json" {
			return slog.New(slog.NewJSONHandler(w, &slog.HandlerOptions{Level: level}))
		}
		return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: level}))
	}
	klog.SetSlogLogger(at(max(level, slog.LevelWarn)))
	return at(level), nil
}

// start serves the metrics until stop is called.
func (o *monitoring) start(ctx context.Context, plane *control.Plane, apps *application.Controller, sets *applicationset.Controller, log *slog.Logger) (stop func(), err error) {
	if o.listen == "" && o.profile {
		return nil, errors.New("--pprof needs --metrics-listen")
	} else if o.listen == "" {
		return func() {}, nil
	}
	m := plane.Metrics
	err = m.Follow(func() metrics.State {
		state := apps.Measure()
		if state.Restore = guarding.Measure(plane); state.Leading {
			state.Sets = sets.Sets().List()
		}
		return state
	}, o.appLabels)
	if err != nil {
		return nil, fmt.Errorf("--metrics-application-labels: %w", err)
	}
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", o.listen)
	if err != nil {
		return nil, fmt.Errorf("--metrics-listen: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", m.Handler())
	if o.profile {
		mux.HandleFunc("GET /debug/pprof/", pprof.Index)
		mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	}
	httpServer := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 5 * time.Minute}
	log.Info("serving metrics", "address", listener.Addr().String())
	go func() {
		if err := httpServer.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error("metrics are no longer served", "error", err)
		}
	}()
	return func() { _ = httpServer.Close() }, nil
}
