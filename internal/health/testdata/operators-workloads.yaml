# OpenShift, OpenKruise, virtual machines, functions and delivery. operators.yaml explains the format.
kinds: [apps.openshift.io/DeploymentConfig]
cases:
- [Progressing, report, ""]
- [Progressing, "", Available=False Progressing=Unknown]
- [Progressing, ReplicationControllerUpdated, "Available=True Progressing=True:ReplicationControllerUpdated", {status: {replicas: 1}}]
- [Healthy, "", "Available=True Progressing=True:NewReplicationControllerAvailable", {status: {replicas: 1}}]
- [Healthy, zero, Available=False, {spec: {replicas: 0}}]
- [Degraded, "", "Available=True Progressing=False:ProgressDeadlineExceeded"]
- [Suspended, "", "", {spec: {paused: true}}]
---
kinds: [operator.openshift.io/IngressController, ocs.openshift.io/StorageCluster, nmstate.io/NodeNetworkConfigurationPolicy]
cases:
- [Progressing, Available, ""]
- [Healthy, "", Available=True Progressing=False Degraded=False]
- [Progressing, "", Available=True Progressing=True]
- [Degraded, "", Available=True Progressing=True Degraded=True]
---
kinds: [operators.coreos.com/Subscription]
cases:
- [Progressing, report, CatalogSourcesUnhealthy=False]
- [Healthy, "", "InstallPlanMissing=True:ReferencedInstallPlanNotFound", {status: {state: AtLatestKnown}}]
- [Degraded, "", InstallPlanMissing=True, {status: {state: AtLatestKnown}}]
- [Degraded, "", ResolutionFailed=True, {status: {state: AtLatestKnown}}]
- [Progressing, "", "InstallPlanPending=True:RequiresApproval", {spec: {installPlanApproval: Manual}, status: {state: UpgradePending}}]
- [Healthy, shop.v1 is installed, "InstallPlanPending=True:RequiresApproval", {spec: {installPlanApproval: Manual}, status: {state: UpgradePending, installedCSV: shop.v1}}]
---
kinds: [route.openshift.io/Route]
cases:
- [Progressing, router, "", {status: {ingress: []}}]
- [Healthy, "", "", {status: {ingress: [{routerName: a, conditions: [{type: Admitted, status: "True"}]}]}}]
- [Degraded, Router b, "", {status: {ingress: [{routerName: a, conditions: [{type: Admitted, status: "True"}]}, {routerName: b, conditions: [{type: Admitted, status: "False"}]}]}}]
---
kinds: [apps.kruise.io/CloneSet]
cases:
- [Progressing, report, "", {spec: {replicas: 0}}]
- [Progressing, 0 of 2, "", {spec: {replicas: 2}, status: {observedGeneration: 2}}]
- [Healthy, "", "", {spec: {replicas: 2, updateStrategy: {partition: 1}}, status: {observedGeneration: 2, updatedAvailableReplicas: 2}}]
- [Progressing, 2 of 3, "", {spec: {replicas: 2}, status: {observedGeneration: 2, replicas: 3, updatedReplicas: 2, updatedAvailableReplicas: 2}}]
- [Suspended, 1 of 3, "", {spec: {replicas: 3, updateStrategy: {partition: 50%}}, status: {observedGeneration: 2, updatedReplicas: 1}}]
- [Suspended, paused, "", {spec: {updateStrategy: {paused: true}}, status: {observedGeneration: 2}}]
- [Degraded, "", FailedScale=True, {status: {observedGeneration: 2}}]
- [Unknown, partition is not, "", {spec: {updateStrategy: {partition: half}}, status: {observedGeneration: 2}}]
---
kinds: [apps.kruise.io/StatefulSet, game.kruise.io/GameServerSet]
cases:
- [Healthy, "", "", {status: {observedGeneration: 2, updatedAvailableReplicas: 1, updatedReadyReplicas: 1}}]
- [Progressing, "", "", {spec: {replicas: 4, updateStrategy: {rollingUpdate: {partition: 1}}}, status: {observedGeneration: 2, updatedReplicas: 2}}]
- [Suspended, "", "", {spec: {replicas: 4, updateStrategy: {rollingUpdate: {partition: 1}}}, status: {observedGeneration: 2, updatedReplicas: 3}}]
---
kinds: [apps.kruise.io/DaemonSet]
cases:
- [Progressing, "", "", {status: {observedGeneration: 2}}]
- [Progressing, 1 of 2, "", {status: {observedGeneration: 2, desiredNumberScheduled: 2, updatedNumberScheduled: 1, numberAvailable: 2}}]
- [Healthy, "", "", {status: {observedGeneration: 2, desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2}}]
---
kinds: [apps.kruise.io/AdvancedCronJob]
cases:
- [Progressing, first run, ""]
- [Progressing, active, "", {status: {lastScheduleTime: "2025-01-01T00:00:00Z", active: [{}]}}]
- [Healthy, "", "", {status: {lastScheduleTime: "2025-01-01T00:00:00Z"}}]
- [Suspended, "", "", {spec: {paused: true}}]
---
kinds: [apps.kruise.io/BroadcastJob]
cases:
- [Healthy, "", "", {status: {phase: completed}}]
- [Progressing, "", "", {status: {phase: running, failed: 1}}]
- [Degraded, 1 of 4, "", {status: {phase: completed, failed: 1, desired: 4}}]
---
kinds: [game.kruise.io/GameServer]
cases:
- [Healthy, "", "", {status: {currentState: Ready, desiredState: Ready}}]
- [Progressing, Updating, "", {status: {currentState: Ready, desiredState: Updating}}]
- [Degraded, "", "", {status: {currentState: Crash, desiredState: Ready}}]
- [Degraded, "", "", {status: {currentState: Ready, podStatus: {conditions: [{type: KruisePodReady, status: "False"}]}}}]
---
kinds: [rollouts.kruise.io/Rollout]
cases:
- [Healthy, "", "", {status: {phase: Healthy}}]
- [Progressing, "", "", {status: {phase: Progressing, canaryStatus: {currentStepState: StepUpgrade}}}]
- [Suspended, "", "", {status: {phase: Progressing, canaryStatus: {currentStepState: StepPaused}}}]
---
kinds: [cdi.kubevirt.io/DataVolume]
cases:
- [Healthy, "", "", {status: {phase: Succeeded}}]
- [Progressing, "", "", {status: {phase: WaitForFirstConsumer}}]
- [Degraded, "", "Running=False:Error", {status: {phase: CloneInProgress}}]
---
kinds: [kubevirt.io/VirtualMachine]
cases:
- [Healthy, "", Ready=True, {status: {observedGeneration: 1}}]
- [Progressing, "", Ready=False, {status: {printableStatus: Provisioning}}]
- [Suspended, "", Ready=False, {status: {printableStatus: Stopped}}]
- [Degraded, "", Ready=False, {status: {printableStatus: CrashLoopBackOff}}]
---
kinds: [kubevirt.io/VirtualMachineInstance]
cases:
- [Healthy, "", Ready=True, {status: {phase: Running}}]
- [Progressing, "", Ready=False, {status: {phase: Scheduling}}]
- [Suspended, "", Ready=False Paused=True, {status: {phase: Running}}]
- [Degraded, "", Ready=False, {status: {phase: Running}}]
---
kinds: [core.gardener.cloud/Shoot]
cases:
- [Progressing, "", ""]
- [Healthy, "", "", {metadata: {labels: {shoot.gardener.cloud/status: healthy}}}]
- [Degraded, "", "", {metadata: {labels: {shoot.gardener.cloud/status: unhealthy}}}]
- [Degraded, no quota, "", {metadata: {labels: {shoot.gardener.cloud/status: healthy}}, status: {lastOperation: {state: Failed, description: no quota}}}]
---
kinds: [core.spinkube.dev/SpinApp]
cases:
- [Healthy, "", "Available=True Progressing=True:NewReplicaSetAvailable", {status: {readyReplicas: 1}}]
- [Progressing, "", "Available=False Progressing=True:ReplicaSetUpdated"]
- [Progressing, 1 of 2, Available=True, {spec: {replicas: 2}, status: {readyReplicas: 1}}]
- [Degraded, "", "Available=True Progressing=False:ProgressDeadlineExceeded"]
---
kinds: [openfaas.com/Function]
cases:
- [Healthy, "", Ready=True, {status: {replicas: 1}}]
- [Progressing, "", Ready=True Healthy=False, {status: {replicas: 1}}]
- [Suspended, zero, Ready=True]
- [Degraded, "", Stalled=True]
---
kinds: [flagger.app/Canary]
cases:
- [Healthy, "", "", {status: {phase: Initialized}}]
- [Progressing, "", "", {status: {phase: Initializing}}]
- [Suspended, "", "", {status: {phase: WaitingPromotion}}]
- [Degraded, "", "", {status: {phase: Failed}}]
---
kinds: [lifecycle.keptn.sh/KeptnTask, lifecycle.keptn.sh/KeptnEvaluation]
cases:
- [Healthy, "", "", {status: {status: Succeeded, overallStatus: Succeeded}}]
- [Degraded, "", "", {status: {status: Failed, overallStatus: Failed}}]
---
kinds: [metrics.keptn.sh/Analysis]
cases:
- [Healthy, warning, "", {status: {state: Completed, pass: false, warning: true}}]
- [Progressing, "", "", {status: {state: Progressing}}]
- [Degraded, not pass, "", {status: {state: Completed}}]
---
kinds: [metrics.keptn.sh/KeptnMetric]
cases:
- [Healthy, "7", "", {status: {value: "7"}}]
- [Degraded, no provider, "", {status: {value: "7", errMsg: no provider}}]
---
kinds: [spot.io/SpotDeployment]
cases:
- [Progressing, "", ""]
- [Healthy, "", "", {status: {phase: Healthy}}]
- [Degraded, "", "Progressing=False:RolloutAborted"]
---
kinds: [tower.ansible.com/AnsibleJob]
cases:
- [Healthy, "", "", {status: {ansibleJobResult: {status: successful}}}]
- [Degraded, canceled, "", {status: {ansibleJobResult: {status: canceled}}}]
- [Unknown, status.ansibleJobResult is not a map, "", {status: {ansibleJobResult: successful}}]
---
kinds: [work.karmada.io/ResourceBinding, work.karmada.io/ClusterResourceBinding]
cases:
- [Progressing, scheduled, ""]
- [Progressing, 1 of 2, "", {spec: {clusters: [{}, {}]}, status: {aggregatedStatus: [{health: Healthy}]}}]
- [Healthy, "", "", {spec: {clusters: [{}]}, status: {aggregatedStatus: [{applied: true, health: Unknown}]}}]
- [Progressing, latest change, "", {spec: {clusters: [{}]}, status: {schedulerObservedGeneration: 1, aggregatedStatus: [{health: Healthy}]}}]
- [Degraded, Cluster east, "", {spec: {clusters: [{}]}, status: {aggregatedStatus: [{clusterName: east, applied: true, health: Unhealthy}]}}]
- [Degraded, not applied, "", {spec: {clusters: [{}]}, status: {aggregatedStatus: [{health: Unknown}]}}]
