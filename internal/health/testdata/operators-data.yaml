# Databases, messaging, data jobs and storage. operators.yaml explains the format.
kinds: [acid.zalan.do/postgresql]
cases:
- [Progressing, report, ""]
- [Progressing, Creating, "", {status: {PostgresClusterStatus: Creating}}]
- [Healthy, Running, "", {status: {PostgresClusterStatus: Running}}]
- [Degraded, SyncFailed, "", {status: {PostgresClusterStatus: SyncFailed}}]
- [Progressing, latest change, "", {status: {PostgresClusterStatus: SyncFailed, observedGeneration: 1}}]
- [Unknown, status.PostgresClusterStatus is not a string, "", {status: {PostgresClusterStatus: [Running]}}]
---
kinds: [cassandra.rook.io/Cluster]
cases:
- [Progressing, report, ""]
- [Healthy, "", "", {status: {racks: {a: {members: 2, readyMembers: 2}}}}]
- [Progressing, "Rack b: 0 of 2", "", {status: {racks: {a: {members: 2, readyMembers: 2}, b: {members: 2}}}}]
- [Progressing, "Rack a: 2 of 3", "", {spec: {datacenter: {racks: [{name: a, members: 3}]}}, status: {racks: {a: {members: 2, readyMembers: 2}}}}]
- [Unknown, status.racks is not a map, "", {status: {racks: [a]}}]
---
kinds: [clickhouse.altinity.com/ClickHouseInstallation, clickhouse-keeper.altinity.com/ClickHouseKeeperInstallation]
cases:
- [Healthy, "", "", {status: {status: Completed}}]
- [Progressing, "", "", {status: {status: InProgress}}]
- [Degraded, "Aborted: no disk", "", {status: {status: Aborted, error: no disk}}]
---
kinds: [db.atlasgo.io/AtlasSchema, db.atlasgo.io/AtlasMigration]
cases:
- [Healthy, "", Ready=True]
- [Progressing, "", "Ready=False:GettingDevDB"]
- [Degraded, "", "Ready=False:ReadSchema"]
---
kinds: [k8s.mariadb.com/MariaDB, mariadb.mmontes.io/MariaDB]
cases:
- [Healthy, "", Ready=True]
- [Progressing, Ready, Updated=True]
- [Progressing, Updating, "Ready=True Updated=False:Updating"]
- [Degraded, "", "Updated=False:Updating Ready=False:Failed"]
- [Suspended, "", "Ready=False:Suspended"]
---
kinds: [k8s.mariadb.com/Backup, k8s.mariadb.com/SqlJob]
cases:
- [Healthy, "", "Complete=True:JobComplete"]
- [Progressing, "", "Complete=False:JobRunning"]
- [Degraded, "", "Complete=True:JobFailed"]
- [Degraded, last run, "", {status: {conditions: [{type: Complete, status: "False", message: Failed}]}}]
---
kinds: [k8s.mariadb.com/Grant, astra.netapp.io/Application, camel.apache.org/Integration]
cases:
- [Progressing, "", ""]
- [Healthy, "", Ready=True]
- [Degraded, "", Ready=False]
---
kinds: [psmdb.percona.com/PerconaServerMongoDB, pxc.percona.com/PerconaXtraDBCluster]
cases:
- [Healthy, "", "", {status: {state: ready}}]
- [Suspended, "", "", {status: {state: paused}}]
- [Progressing, "", "", {status: {state: stopping}}]
- [Degraded, "error: no quorum", "", {status: {state: error, message: [no quorum]}}]
- [Unknown, odd, "", {status: {state: odd}}]
---
kinds: [solr.apache.org/SolrCloud]
cases:
- [Progressing, report, ""]
- [Healthy, "", "", {spec: {replicas: 1}, status: {solrNodes: [{}], readyReplicas: 1, upToDateNodes: 1}}]
- [Progressing, 1 of 3 nodes are ready, "", {spec: {replicas: 3}, status: {solrNodes: [{}], replicas: 1, readyReplicas: 1, upToDateNodes: 1}}]
- [Progressing, up to date, "", {status: {solrNodes: [{}], readyReplicas: 1}}]
---
kinds: [zookeeper.pravega.io/ZookeeperCluster]
cases:
- [Progressing, 0 of 1, ""]
- [Progressing, 2 of 3, "", {status: {replicas: 3, readyReplicas: 2}}]
- [Healthy, "", Error=False, {status: {replicas: 3, readyReplicas: 3}}]
- [Degraded, "", Error=True, {status: {replicas: 3, readyReplicas: 3}}]
---
kinds: [kafka.banzaicloud.io/KafkaCluster]
cases:
- [Progressing, report, ""]
- [Progressing, ClusterRollingUpgrading, "", {status: {state: ClusterRollingUpgrading, brokersState: {"7": {configurationState: ConfigOutOfSync}}}}]
- [Degraded, Broker 7, "", {status: {state: ClusterRunning, brokersState: {"7": {configurationState: ConfigOutOfSync}}}}]
- [Progressing, Broker 7, "", {status: {state: ClusterRunning, brokersState: {"7": {gracefulActionState: {cruiseControlState: GracefulUpscaleRunning}}}}}]
- [Healthy, "", "", {status: {state: ClusterRunning, cruiseControlTopicStatus: CruiseControlTopicReady, brokersState: {"7": {configurationState: ConfigInSync}}}}]
---
kinds: [platform.confluent.io/Kafka, platform.confluent.io/KsqlDB]
cases:
- [Progressing, "", "", {status: {phase: PROVISIONING}}]
- [Healthy, "", "", {status: {phase: RUNNING}}]
---
kinds: [platform.confluent.io/Connector]
cases:
- [Healthy, "", "", {status: {state: CREATED, connectorState: RUNNING}}]
- [Suspended, "", "", {status: {state: CREATED, connectorState: PAUSED}}]
- [Degraded, 2 of its tasks, "", {status: {state: CREATED, connectorState: RUNNING, failedTasksCount: 2}}]
- [Degraded, "", "", {status: {state: ERROR}}]
---
kinds: [flink.apache.org/FlinkDeployment]
cases:
- [Progressing, deployed, ""]
- [Healthy, READY, "", {status: {reconciliationStatus: {state: DEPLOYED}, jobManagerDeploymentStatus: READY}}]
- [Progressing, DEPLOYING, "", {spec: {job: {}}, status: {reconciliationStatus: {state: DEPLOYED}, jobManagerDeploymentStatus: DEPLOYING}}]
- [Healthy, RUNNING, "", {spec: {job: {}}, status: {reconciliationStatus: {success: true}, jobManagerDeploymentStatus: READY, jobStatus: {state: RUNNING}}}]
- [Degraded, FAILED, "", {spec: {job: {}}, status: {reconciliationStatus: {state: DEPLOYED}, jobManagerDeploymentStatus: READY, jobStatus: {state: FAILED}}}]
- [Healthy, "", "", {spec: {job: {state: suspended}}, status: {reconciliationStatus: {state: DEPLOYED}, jobStatus: {state: FINISHED}}}]
- [Healthy, never started, "", {spec: {job: {state: suspended}}, status: {reconciliationStatus: {state: DEPLOYED}}}]
- [Progressing, "", "", {spec: {job: {state: suspended}}, status: {reconciliationStatus: {state: DEPLOYED}, jobStatus: {state: RUNNING}}}]
- [Degraded, no jar, "", {status: {error: no jar}}]
---
kinds: [serving.kserve.io/InferenceService]
cases:
- [Progressing, "", Ready=False]
- [Healthy, "", Ready=True Stopped=False, {status: {observedGeneration: 1, modelStatus: {transitionStatus: UpToDate}}}]
- [Progressing, "", Ready=True LatestDeploymentReady=Unknown]
- [Degraded, "", Ready=True, {status: {modelStatus: {transitionStatus: InvalidSpec}}}]
- [Suspended, "", Ready=False Stopped=True]
---
kinds: [sparkoperator.k8s.io/SparkApplication]
cases:
- [Healthy, "", "", {status: {applicationState: {state: COMPLETED}}}]
- [Degraded, no quota, "", {status: {applicationState: {state: SUBMISSION_FAILED, errorMessage: no quota}}}]
- [Missing, "", "", {status: {applicationState: {state: INVALIDATING}}}]
- [Progressing, 1 of 2, "", {spec: {executor: {instances: 2}}, status: {applicationState: {state: RUNNING}, executorState: {a: RUNNING, b: PENDING}}}]
- [Healthy, "", "", {spec: {executor: {instances: 2}, dynamicAllocation: {enabled: true, minExecutors: 1}}, status: {applicationState: {state: RUNNING}, executorState: {a: RUNNING}}}]
- [Progressing, 0 of 3, "", {spec: {sparkConf: {spark.dynamicAllocation.enabled: "true", spark.dynamicAllocation.minExecutors: "3"}}, status: {applicationState: {state: RUNNING}}}]
- [Unknown, is not a number, "", {spec: {sparkConf: {spark.dynamicAllocation.enabled: "true", spark.dynamicAllocation.minExecutors: few}}, status: {applicationState: {state: RUNNING}}}]
---
kinds: [numaflow.numaproj.io/Pipeline, numaflow.numaproj.io/Vertex]
cases:
- [Healthy, "", Deployed=True, {status: {phase: Running}}]
- [Healthy, Paused, Deployed=True, {status: {phase: Paused}}]
- [Progressing, "", "", {status: {phase: Pausing}}]
- [Degraded, "", "", {status: {phase: Failed}}]
- [Degraded, "", "PodsHealthy=False:CrashLoopBackOff", {status: {phase: Running}}]
- [Degraded, upgrade, "", {metadata: {labels: {numaplane.numaproj.io/progressive-result-state: failed}}, status: {phase: Running}}]
---
kinds: [numaplane.numaproj.io/PipelineRollout]
cases:
- [Healthy, "", ChildResourcesHealthy=True]
- [Healthy, "", ChildResourcesHealthy=Unknown PipelinePausingOrPaused=True]
- [Progressing, "", ChildResourcesHealthy=True, {status: {upgradeInProgress: pause-and-drain}}]
- [Degraded, "", ChildResourcesHealthy=True ProgressiveUpgradeSucceeded=False, {status: {upgradeInProgress: progressive}}]
- [Degraded, "", "ChildResourcesHealthy=False:PipelineFailed PipelinePausingOrPaused=True"]
---
kinds: [astra.netapp.io/AppVault]
cases:
- [Healthy, "", "", {status: {state: Available}}]
- [Degraded, "", "", {status: {state: failed}}]
---
kinds: [astra.netapp.io/Backup, astra.netapp.io/Snapshot]
cases:
- [Healthy, "", "", {status: {state: Completed}}]
- [Progressing, "", "", {status: {state: Running}}]
- [Degraded, "", "", {status: {state: Removed}}]
---
kinds: [astra.netapp.io/ExecHook]
cases:
- [Progressing, "", ""]
- [Healthy, "", "", {spec: {enabled: true}}]
- [Suspended, "", "", {spec: {enabled: false}}]
---
kinds: [astra.netapp.io/Schedule]
cases:
- [Healthy, settings, ""]
- [Degraded, no vault, "", {status: {error: no vault}}]
---
kinds: [ceph.rook.io/CephCluster]
cases:
- [Progressing, "", "", {status: {state: Created}}]
- [Progressing, Updating, "", {status: {state: Updating, ceph: {health: HEALTH_OK}}}]
- [Healthy, "", "", {status: {state: Connected, ceph: {health: HEALTH_OK}}}]
- [Degraded, "MON_DISK_LOW mon a is low", "", {status: {state: Created, ceph: {health: HEALTH_WARN, details: {MON_DISK_LOW: {message: mon a is low}}}}}]
- [Degraded, "", "", {status: {state: Error, observedGeneration: 1}}]
---
kinds: [ceph.rook.io/CephObjectStore]
cases:
- [Healthy, "", "", {status: {phase: Ready}}]
- [Degraded, "", "", {status: {phase: Failure, observedGeneration: 1}}]
---
kinds: [minio.min.io/Tenant]
cases:
- [Healthy, "", "", {status: {currentState: Initialized, healthStatus: green}}]
- [Progressing, red, "", {status: {currentState: Initialized, healthStatus: red}}]
- [Progressing, "", "", {status: {currentState: Provisioning a pool, healthStatus: red}}]
- [Degraded, "", "", {status: {currentState: Its credentials are not set}}]
---
kinds: [objectbucket.io/ObjectBucketClaim]
cases:
- [Healthy, "", "", {status: {phase: Bound}}]
- [Degraded, "", "", {status: {phase: Failed}}]
---
kinds: [snapshot.storage.k8s.io/VolumeSnapshot, snapshot.storage.k8s.io/VolumeSnapshotContent]
cases:
- [Progressing, "", "", {status: {readyToUse: false}}]
- [Healthy, "", "", {status: {readyToUse: true}}]
- [Degraded, no class, "", {status: {error: {message: no class}}}]
- [Degraded, not be taken, "", {status: {error: {}}}]
- [Unknown, status.readyToUse is not a boolean, "", {status: {readyToUse: "yes"}}]
---
kinds: [trident.netapp.io/TridentBackendConfig]
cases:
- [Healthy, "", "", {status: {phase: Bound, lastOperationStatus: Success}}]
- [Degraded, "", "", {status: {phase: Bound, lastOperationStatus: Failed}}]
---
kinds: [trident.netapp.io/TridentOrchestrator]
cases:
- [Healthy, "", "", {status: {status: Installed}}]
- [Degraded, "", "", {status: {status: Failed}}]
