package lint

import (
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
)

// statefulKinds lists, by API group, the kinds whose deletion loses data. A group also stands for those that end in it.
var statefulKinds = map[string][]string{
	"":                     {"PersistentVolumeClaim", "PersistentVolume", "Namespace"},
	"apps":                 {"StatefulSet"},
	"apiextensions.k8s.io": {"CustomResourceDefinition"},

	"acid.zalan.do":                     {"postgresql"},
	"ceph.rook.io":                      {"CephCluster", "CephBlockPool", "CephFilesystem", "CephObjectStore"},
	"clickhouse.altinity.com":           {"ClickHouseInstallation"},
	"cluster.x-k8s.io":                  {"Cluster"},
	"crdb.cockroachlabs.com":            {"CrdbCluster"},
	"elasticsearch.k8s.elastic.co":      {"Elasticsearch"},
	"k8s.mariadb.com":                   {"MariaDB", "Database"},
	"k8ssandra.io":                      {"K8ssandraCluster"},
	"kafka.strimzi.io":                  {"Kafka", "KafkaNodePool", "KafkaTopic"},
	"minio.min.io":                      {"Tenant"},
	"mongodbcommunity.mongodb.com":      {"MongoDBCommunity"},
	"mysql.oracle.com":                  {"InnoDBCluster"},
	"objectbucket.io":                   {"ObjectBucketClaim"},
	"percona.com":                       {"PerconaXtraDBCluster", "PerconaServerMongoDB", "PerconaPGCluster"},
	"postgres-operator.crunchydata.com": {"PostgresCluster"},
	"postgresql.cnpg.io":                {"Cluster"},
	"rabbitmq.com":                      {"RabbitmqCluster"},
	"snapshot.storage.k8s.io":           {"VolumeSnapshot", "VolumeSnapshotContent"},

	// AWS Controllers for Kubernetes, Config Connector and Azure Service Operator.
	"services.k8s.aws":      {"Bucket", "DBCluster", "DBInstance", "Table", "FileSystem", "Key", "ReplicationGroup", "HostedZone"},
	"cnrm.cloud.google.com": {"SQLInstance", "SQLDatabase", "StorageBucket", "SpannerInstance", "SpannerDatabase", "BigQueryDataset", "ComputeDisk", "KMSCryptoKey", "ContainerCluster"},
	"azure.com":             {"ResourceGroup", "StorageAccount", "FlexibleServer", "DatabaseAccount", "Vault", "ManagedCluster"},

	// Crossplane's providers.
	"upbound.io":              {"Bucket", "DatabaseInstance", "FlexibleServer", "ResourceGroup"},
	"rds.aws.upbound.io":      {"Instance", "Cluster"},
	"dynamodb.aws.upbound.io": {"Table"},
	"crossplane.io":           {"Bucket", "RDSInstance", "DBInstance", "DBCluster", "CloudSQLInstance"},
}

func isStateful(key manifest.Key) bool {
	for group, more := key.Group, true; more; _, group, more = strings.Cut(group, ".") {
		if slices.Contains(statefulKinds[group], key.Kind) {
			return true
		}
	}
	return false
}

func checkProtection(o *manifest.Object, body map[string]any) []problem {
	options := o.Marks.Options(nil)
	guarded := func(option string) bool { return options.Get(option) == "false" || options.Get(option) == "confirm" }
	_, isDecided := o.Marks[manifest.Protect]
	switch {
	case !isStateful(o.Key), isDecided, o.Marks.IsHook(), guarded("Prune") && guarded("Delete"), textAt(body, "spec", "deletionPolicy") == "Orphan":
	case o.GroupKind() == manifest.NamespaceKind:
		return []problem{{rule: unprotected, text: "is not protected, and all in it goes with it"}}
	case o.GroupKind() == manifest.CRDKind:
		return []problem{{rule: unprotected, text: "is not protected, and all its resources go with it"}}
	default:
		return []problem{{rule: unprotected, text: "holds state and is not protected"}}
	}
	return nil
}
