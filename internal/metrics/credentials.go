package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/moorcd/moor/internal/credential"
)

// Credentials is what the leader knows of logins and certificates.
type Credentials struct {
	Verdicts     []credential.Verdict
	Certificates []credential.Certificate
}

var (
	credentialFailing = describe("moor_credential_failing", "1 for a Secret or ConfigMap of credentials that has failed since it was changed, else 0.", "kind", "name")
	certificateExpiry = describe("moor_certificate_expiry_timestamp_seconds", "When the first certificate under a key expires.", "kind", "name", "key")
)

// FollowCredentials has each scrape ask for the credentials. It is called once.
func (m *Metrics) FollowCredentials(known func() Credentials) {
	m.registry.MustRegister(credentialCollector{known})
}

type credentialCollector struct{ known func() Credentials }

// Describe implements prometheus.Collector.
func (credentialCollector) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (c credentialCollector) Collect(out chan<- prometheus.Metric) {
	known := c.known()
	for _, v := range known.Verdicts {
		gauges(out).set(credentialFailing, one(v.Blame != ""), v.Kind, v.Name)
	}
	for _, certificate := range known.Certificates {
		emit(out, certificateExpiry, prometheus.GaugeValue, float64(certificate.NotAfter.Unix()), certificate.Kind, certificate.Name, certificate.Key)
	}
}
