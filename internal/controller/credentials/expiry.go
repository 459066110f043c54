package credentials

import (
	"slices"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/credential"
	"github.com/moorcd/moor/internal/settings"
)

// warning is a certificate that has expired or soon will.
type warning struct {
	credential.Certificate
	text string
}

// Warnings tells of each certificate that an app needs and that has expired or soon will. A nil watcher has none.
func (w *Watcher) Warnings(app *argo.Application) (texts []string) {
	if w == nil {
		return nil
	}
	for _, expiring := range w.warnings() {
		if w.needs(app, expiring.Certificate) {
			texts = append(texts, expiring.text)
		}
	}
	return texts
}

func (w *Watcher) warnings() []warning {
	if known := w.expiring.Load(); known != nil {
		return *known
	}
	return nil
}

func (w *Watcher) needs(app *argo.Application, c credential.Certificate) bool {
	routes := routesOf(w.plane.Current())
	return slices.ContainsFunc(pipeline.Targets(app), func(target credential.Target) bool { return routes.Needs(target, c) })
}

// reviewCertificates returns all certificates. It announces each new warning, and wakes the apps if any has come or gone.
func (t *term) reviewCertificates(current *control.Snapshot) []credential.Certificate {
	if t.edition != current.Edition {
		t.certificates, t.edition = credential.Certificates(current.Origins), current.Edition
	}
	all := append(slices.Clip(t.certificates), t.serving()...)
	var warnings []warning
	for _, c := range all {
		if text := c.Warning(time.Now(), current.Settings.ExpiryWarning); text != "" {
			warnings = append(warnings, warning{c, text})
		}
	}
	if slices.EqualFunc(warnings, t.warned, func(a, b warning) bool { return a.text == b.text }) {
		return all
	}
	for _, w := range warnings {
		if !slices.ContainsFunc(t.warned, func(old warning) bool { return old.text == w.text }) {
			t.record(w.Ref, control.Event{Reason: "CertificateExpiring", Message: w.text, Warning: true})
		}
	}
	t.warned = warnings
	t.expiring.Store(&warnings)
	t.wake(nil)
	return all
}

// serving returns the port's certificate, and that of argocd-server-tls if it is another: a proxy may serve it.
func (t *term) serving() (found []credential.Certificate) {
	if t.Serving != nil {
		if c, ok := t.Serving(); ok {
			found = append(found, c)
		}
	}
	if secret := t.plane.WholeSecret(settings.ServerTLSSecret); secret != nil && (found == nil || found[0].Ref != credential.OfSecret(secret).Ref) {
		found = append(found, credential.Certificates([]credential.Object{credential.OfSecret(secret)})...)
	}
	return found
}
