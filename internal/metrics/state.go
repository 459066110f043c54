package metrics

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

// State is what a process knows at the moment of a scrape.
type State struct {
	Leading, SettingsValid bool
	// Renders counts the renders that ran, and RenderHits those that the cache answered.
	Renders, RenderHits int64
	// Queue is how many apps wait for a look.
	Queue   int
	Restore Restore
	// Only the leader gives the rest, so that a sum over all replicas is right.
	Apps     []App
	Sets     []*argo.ApplicationSet
	Clusters []Cluster
}

// Restore is what a replica knows of restores of etcd.
type Restore struct {
	Holding, NoWitness bool
	// Held counts the apps and sets that are held, by how they compare with the witness. Only the leader's is shown.
	Held map[string]int
}

// App is an Application with what its spec does not say.
type App struct {
	*argo.Application
	// Server is that of its destination.
	Server       string
	Paused, Held bool
}

// Cluster is a destination that some app uses.
type Cluster struct {
	Server, Name, Version string
	Reachable             bool
	// Kinds is how many are watched, and Objects how many of theirs there are.
	Kinds, Objects int
	Connected      time.Time
	// Agent says that an agent runs its apps, so that there is no cache of it here.
	Agent bool
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

func describeApp(name, help string, labels ...string) *prometheus.Desc {
	return describe(name, help, append([]string{"namespace", "name", "project"}, labels...)...)
}

var (
	leader        = describe("moor_leader", "1 if this replica reconciles.")
	settingsValid = describe("moor_settings_valid", "0 while a ConfigMap has a bad value, and the last good settings hold.")
	renders       = describe("moor_renders_total", "Requests for a source's objects, by whether the cache had them.", "cache")
	queueDepth    = describe("workqueue_depth", "Apps that wait for a look.", "name")

	restoreHold = describe("moor_restore_hold", "1 while anything is held after a restore.")
	restoreHeld = describe("moor_restore_held", "Apps and ApplicationSets that are held after a restore.", "state")
	noWitness   = describe("moor_restore_witness_missing", "1 if this replica began with no witness, or cannot keep one.")

	appInfo = describeApp("argocd_app_info", "An app and its state.",
		"autosync_enabled", "repo", "dest_server", "dest_namespace", "sync_status", "health_status", "operation")
	appCondition = describeApp("argocd_app_condition", "An app's conditions of one type.", "condition")
	appDrift     = describeApp("moor_app_out_of_sync_objects", "Objects that differ from Git, for each app that has any.")
	appPaused    = describeApp("moor_app_paused", "1 for each app that is paused.")
	appHeld      = describeApp("moor_app_awaiting_approval", "1 for each app whose plan or deletions wait for approval.")

	setInfo = describe("argocd_appset_info", "An ApplicationSet and its state.", "namespace", "name", "resource_update_status")
	setApps = describe("argocd_appset_owned_applications", "Apps that an ApplicationSet has.", "namespace", "name")

	clusterInfo    = describe("argocd_cluster_info", "A cluster that some app uses.", "server", "k8s_version", "name")
	clusterUp      = describe("argocd_cluster_connection_status", "1 if a cluster answers.", "server", "k8s_version")
	clusterKinds   = describe("argocd_cluster_api_resources", "Kinds that are watched in a cluster.", "server")
	clusterObjects = describe("argocd_cluster_api_resource_objects", "Objects of the watched kinds.", "server")
	clusterAge     = describe("argocd_cluster_cache_age_seconds", "Seconds since a cluster's cache was started.", "server")
)

var notInLabelName = regexp.MustCompile(`[^a-zA-Z0-9_]`)

// Follow has each scrape ask for the state. appLabels are the labels of Applications that argocd_app_labels shows.
func (m *Metrics) Follow(state func() State, appLabels []string) error {
	c := stateCollector{state: state, appLabels: appLabels}
	var names []string
	for _, key := range appLabels {
		name := "label_" + notInLabelName.ReplaceAllString(key, "_")
		if slices.Contains(names, name) {
			return fmt.Errorf("%q and an earlier label would both be %s", key, name)
		}
		names = append(names, name)
	}
	c.labels = describeApp("argocd_app_labels", "An app's labels.", names...)
	return m.registry.Register(c)
}

type stateCollector struct {
	state     func() State
	appLabels []string
	labels    *prometheus.Desc
}

func emit(out chan<- prometheus.Metric, desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
	for i := range labels {
		labels[i] = label(labels[i])
	}
	out <- prometheus.MustNewConstMetric(desc, kind, value, labels...)
}

type gauges chan<- prometheus.Metric

func (g gauges) set(desc *prometheus.Desc, value int, labels ...string) {
	emit(g, desc, prometheus.GaugeValue, float64(value), labels...)
}

func one(is bool) int {
	if is {
		return 1
	}
	return 0
}

// Describe implements prometheus.Collector.
func (stateCollector) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (c stateCollector) Collect(out chan<- prometheus.Metric) {
	s, g := c.state(), gauges(out)
	g.set(leader, one(s.Leading))
	g.set(settingsValid, one(s.SettingsValid))
	g.set(restoreHold, one(s.Restore.Holding))
	g.set(noWitness, one(s.Restore.NoWitness))
	for state, count := range s.Restore.Held {
		if s.Leading {
			g.set(restoreHeld, count, state)
		}
	}
	g.set(queueDepth, s.Queue, "app_reconciliation_queue")
	emit(out, renders, prometheus.CounterValue, float64(s.Renders), "miss")
	emit(out, renders, prometheus.CounterValue, float64(s.RenderHits), "hit")
	owned := map[[2]string]int{}
	for _, app := range s.Apps {
		c.app(g, app)
		for _, owner := range app.OwnerReferences {
			if owner.Kind == "ApplicationSet" {
				owned[[2]string{app.Namespace, owner.Name}]++
			}
		}
	}
	for _, set := range s.Sets {
		status := "Unknown"
		for _, condition := range set.Status.Conditions {
			if condition.Type == argo.ApplicationSetConditionResourcesUpToDate {
				status = condition.Reason
			}
		}
		g.set(setInfo, 1, set.Namespace, set.Name, status)
		g.set(setApps, owned[[2]string{set.Namespace, set.Name}], set.Namespace, set.Name)
	}
	for _, cluster := range s.Clusters {
		g.set(clusterInfo, 1, cluster.Server, cluster.Version, cluster.Name)
		g.set(clusterUp, one(cluster.Reachable), cluster.Server, cluster.Version)
		if cluster.Agent {
			continue
		}
		g.set(clusterKinds, cluster.Kinds, cluster.Server)
		g.set(clusterObjects, cluster.Objects, cluster.Server)
		g.set(clusterAge, int(time.Since(cluster.Connected).Seconds()), cluster.Server)
	}
}

func (c stateCollector) app(g gauges, app App) {
	set := func(desc *prometheus.Desc, value int, labels ...string) {
		if value > 0 {
			g.set(desc, value, append([]string{app.Namespace, app.Name, cmp.Or(app.Spec.Project, "default")}, labels...)...)
		}
	}
	var repo, operation string
	if sources := app.Spec.AllSources(); len(sources) > 0 {
		// Argo CD's label has no scheme for SSH.
		repo = strings.TrimPrefix(manifest.NormalizeRepoURL(manifest.RedactURL(sources[0].RepoURL)), "ssh://")
	}
	if app.DeletionTimestamp != nil {
		operation = "delete"
	} else if app.Operation != nil {
		operation = "sync"
	}
	policy := app.Spec.SyncPolicy
	automated := policy != nil && policy.Automated != nil && (policy.Automated.Enabled == nil || *policy.Automated.Enabled)
	set(appInfo, 1, strconv.FormatBool(automated), repo, app.Server, app.Spec.Destination.Namespace,
		cmp.Or(string(app.Status.Sync.Status), "Unknown"), cmp.Or(string(app.Status.Health.Status), "Unknown"), operation)

	conditions := map[string]int{}
	for _, condition := range app.Status.Conditions {
		conditions[condition.Type]++
	}
	for name, count := range conditions {
		set(appCondition, count, name)
	}
	drifted := 0
	for i := range app.Status.Resources {
		drifted += one(app.Status.Resources[i].Status == argo.SyncStatusCodeOutOfSync)
	}
	set(appDrift, drifted)
	set(appPaused, one(app.Paused))
	set(appHeld, one(app.Held))

	var values []string
	for _, key := range c.appLabels {
		values = append(values, app.Labels[key])
	}
	set(c.labels, one(len(values) > 0), values...)
}
