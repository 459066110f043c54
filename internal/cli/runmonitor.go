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
	logLevel, logFormat                   string
	listen, listenAPI, listenRepositories string
	appLabels                             []string
	profile                               bool
}

func (o *monitoring) bind(flags *pflag.FlagSet) {
	flags.StringVar(&o.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.StringVar(&o.logFormat, "log-format", "text", "text or json")
	flags.StringVar(&o.listen, "metrics-listen", "", "address to serve /metrics on, with no TLS and no token (default: none)")
	flags.StringVar(&o.listenAPI, "metrics-listen-api", "", "address that serves the metrics of the API instead, as Argo CD's port 8083 does")
	flags.StringVar(&o.listenRepositories, "metrics-listen-repo", "", "address that serves those of Git instead, as Argo CD's port 8084 does")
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
	if o.listen == "" && (o.profile || o.listenAPI+o.listenRepositories != "") {
		return nil, errors.New("--pprof, --metrics-listen-api and --metrics-listen-repo need --metrics-listen")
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
	var servers []*http.Server
	stop = func() {
		for _, server := range servers {
			_ = server.Close() // Nothing is lost with a scrape.
		}
	}
	rest := []metrics.Part{metrics.Controller}
	for _, apart := range []struct {
		flag, address string
		part          metrics.Part
	}{{"--metrics-listen-api", o.listenAPI, metrics.API}, {"--metrics-listen-repo", o.listenRepositories, metrics.Repositories}} {
		if apart.address == "" {
			rest = append(rest, apart.part)
			continue
		}
		server, err := serveMetrics(ctx, apart.flag, apart.address, m.Handler(apart.part), false, log)
		if err != nil {
			stop()
			return nil, err
		}
		servers = append(servers, server)
	}
	server, err := serveMetrics(ctx, "--metrics-listen", o.listen, m.Handler(rest...), o.profile, log)
	if err != nil {
		stop()
		return nil, err
	}
	servers = append(servers, server)
	return stop, nil
}

func serveMetrics(ctx context.Context, flag, address string, handler http.Handler, profile bool, log *slog.Logger) (*http.Server, error) {
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", handler)
	if profile {
		mux.HandleFunc("GET /debug/pprof/", pprof.Index)
		mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
		mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 5 * time.Minute}
	log.Info("serving metrics", "address", listener.Addr().String(), "flag", flag)
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error("metrics are no longer served", "error", err)
		}
	}()
	return server, nil
}
