package migrate

import "github.com/moorcd/moor/internal/settings"

const (
	alike      = "Moor behaves that way"
	oneProcess = "Moor is one process, with no Redis, shards or worker counts"
	ownLog     = "Moor has one log, set by --log-level"
	notInUI    = "Moor's UI does not have it"
	noHydrator = "Moor has no source hydrator"
	noMetrics  = "Moor has no traces, and --metrics-listen says where its metrics are"
	notRead    = "Moor does not read it"
)

// onlyValidated are the keys that Moor reads just to say whether they are valid.
var onlyValidated = []rule{
	{"resource.customizations.ignoreResourceUpdates.* resource.ignoreResourceUpdatesEnabled", NotNeeded, "a change that Git does not care about costs Moor no request"},
	{"resource.compareoptions", NotNeeded, "Moor never compares status, nor the rules of an aggregated role"},
}

// configMapRules are for the keys that Moor has not read.
var configMapRules = map[string][]rule{
	settings.ArgoCDConfigMap: {
		{"helm.enable=true kustomize.enable=true jsonnet.enable=true timeout.hard.reconciliation=0 timeout.hard.reconciliation=0s", NotNeeded, alike},
		{"server.rbac.log.enforce.enable", NotNeeded, "logs always need a right of their own, as in Argo CD 3"},
		{"webhook.refresh.jitter*", NotNeeded, "the apps of a repository share one fetch"},
		{"helm.enable kustomize.enable jsonnet.enable", NotHonoured, "Moor cannot turn a tool off, and renders such apps"},
		{"kustomize.path.* kustomize.version.* kustomize.buildOptions.*", NotHonoured, "Moor has one Kustomize, built in"},
		{"ui.* help.* ga.* *.links extension.* resource.customLabels application.allowedNodeLabels", NotHonoured, notInUI},
		{"sourceHydrator.* commit.author.*", NotHonoured, noHydrator},
		{"*", NotHonoured, notRead},
	},
	settings.ParamsConfigMap: {
		{`hydrator.enabled=false controller.sync.timeout.seconds=0 controller.sync.wave.delay.seconds=0 controller.self.heal.timeout.seconds=0
			controller.repo.error.grace.period.seconds=180 reposerver.allow.oob.symlinks=false *.enable.git.submodule=true
			applicationsetcontroller.enable.github.api.metrics=false`, NotNeeded, alike},
		{"controller.diff.server.side", NotNeeded, "Moor has the API server confirm every difference"},
		{"controller.resource.health.persist", NotNeeded, "Moor always keeps health in the status"},
		{"log.* *.log.* *.debug", NotNeeded, ownLog},
		{`redis.* repo.server commit.server *.repo.server.* *.processors *.processors.count *.parallelism.limit *.workers *.cache.* *.k8s.* *.k8sclient.*
			*.grpc.* *.profile.enabled *.sharding.* *.leader.election *.concurrent.reconciliations.max reposerver.*listen.address reposerver.tls.*
			reposerver.disable.tls reposerver.client.ca.path reposerver.streamed.* commitserver.*`, NotNeeded, oneProcess},
		{"controller.self.heal.*", NotHonoured, "Moor backs off for each object, at its own pace"},
		{"reposerver.*.size", NotHonoured, "Moor's limits are in moor-cm"},
		{"dexserver.*", NotNeeded, "it is for Dex, which is deployed apart from Moor"},
		{"hydrator.*", NotHonoured, noHydrator},
		{"otlp.* *.metrics *.metrics.*", NotHonoured, noMetrics},
		{"notificationscontroller.selfservice.enabled=false", NotNeeded, alike},
		{"notificationscontroller.selfservice.enabled", NotHonoured, "Moor reads only the control namespace's argocd-notifications-cm"},
		{"*", NotHonoured, notRead},
	},
}

// secretRules are for the Secrets that Argo CD knows by name. A key that no rule fits is one that Moor reads, or that a setting refers to.
var secretRules = map[string][]rule{
	"argocd-redis":           {{"*", NotNeeded, oneProcess}},
	"argocd-repo-server-tls": {{"*", NotNeeded, oneProcess}},
}

const onlyConfigMaps = "Moor reads no flag or variable of Argo CD's. If a ConfigMap has a key for it, set that"

var flagRules = []rule{
	{"--loglevel --logformat --gloglevel --debug", NotNeeded, ownLog},
	{`--redis* --sentinel* --*repo-server* --commit-server --*-processors --*-parallelism-limit --concurrent-reconciliations --*-cache-expiration
		--sharding-method --enable-leader-election --*-addr --metrics-port --persist-resource-health --wq-*`, NotNeeded, oneProcess},
	{"*", NotHonoured, onlyConfigMaps},
}

// variableRules are for variables with a value of their own. The stock ones take theirs from the ConfigMaps.
var variableRules = []rule{
	{"ARGOCD_*LOG*", NotNeeded, ownLog},
	{"ARGOCD_CONTROLLER_REPLICAS ARGOCD_*_NAME ARGOCD_K8S_* ARGOCD_*SHARD* ARGOCD_*CLUSTER_DISTRIBUTION ARGOCD_*CACHE* ARGOCD_*REDIS*", NotNeeded, oneProcess},
	{"ARGOCD_*", NotHonoured, onlyConfigMaps},
}
