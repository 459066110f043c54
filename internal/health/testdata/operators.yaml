# Each document gives kinds, as group/Kind, and cases that hold for all of them. A case is: health ("" for no verdict
# from a rule), text in the message, conditions, and if needed the rest of the object. A condition is written
# Type=Status:Reason@observedGeneration!severity. The object's generation is 2.
kinds: [argoproj.io/Rollout]
cases:
- [Progressing, report, ""]
- [Healthy, "", "", {status: {phase: Healthy, observedGeneration: "2"}}]
- [Progressing, latest change, "", {status: {phase: Degraded, observedGeneration: "1"}}]
- [Suspended, "Paused: step 2", "", {status: {phase: Paused, message: step 2}}]
- [Degraded, "", "", {status: {phase: Degraded, conditions: {}}}]
- [Progressing, workload, "", {metadata: {annotations: {rollout.argoproj.io/workload-generation: "5"}}, spec: {workloadRef: {}}, status: {phase: Healthy, workloadObservedGeneration: "4"}}]
- [Degraded, RolloutAborted, "Progressing=False:RolloutAborted"]
- [Suspended, "", "", {status: {pauseConditions: [{}]}}]
- [Progressing, 0 of 1 pods are available, "", {status: {currentPodHash: b, updatedReplicas: 1}}]
- [Progressing, active service, "", {spec: {replicas: 0, strategy: {blueGreen: {}}}, status: {currentPodHash: b, blueGreen: {activeSelector: a}}}]
- [Progressing, stable, "", {spec: {replicas: 0, strategy: {canary: {}}}, status: {currentPodHash: b, stableRS: a}}]
- [Healthy, "", "", {spec: {replicas: 0, strategy: {canary: {}}}, status: {currentPodHash: b, stableRS: b}}]
---
kinds: [argoproj.io/AnalysisRun, argoproj.io/Experiment]
cases:
- [Healthy, "", "", {status: {phase: Successful}}]
- [Degraded, no metric, "", {status: {phase: Error, message: no metric}}]
- [Unknown, Inconclusive, "", {status: {phase: Inconclusive}}]
---
kinds: [argoproj.io/CronWorkflow]
cases:
- [Healthy, "", ""]
- [Degraded, "", SubmissionError=True]
---
kinds: [argoproj.io/ApplicationSet]
cases:
- [Progressing, ResourcesUpToDate, ""]
- [Healthy, "", ErrorOccurred=False ResourcesUpToDate=True]
- [Progressing, "", ResourcesUpToDate=True RolloutProgressing=True]
- [Degraded, "", ErrorOccurred=True ResourcesUpToDate=True]
---
kinds: [argoproj.io/EventBus, argoproj.io/EventSource, argoproj.io/Sensor]
cases:
- [Healthy, "", Deployed=True]
- [Progressing, EventBusNotReady, "Deployed=False:EventBusNotReady"]
- [Degraded, "", TriggersProvided=False Deployed=True]
---
kinds: [promoter.argoproj.io/ChangeTransferPolicy]
cases:
- [Healthy, "", Ready=True, {status: {active: {dry: {sha: a}}, proposed: {dry: {sha: a}}}}]
- [Progressing, from a to 1234567, Ready=True, {status: {active: {dry: {sha: a}}, proposed: {dry: {sha: "123456789"}}}}]
---
kinds: [promoter.argoproj.io/PromotionStrategy, promoter.argoproj.io/ArgoCDCommitStatus]
cases:
- [Degraded, " no ", Ready=True]
---
kinds: [promoter.argoproj.io/PromotionStrategy]
cases:
- [Progressing, Environment prod, Ready=True, {status: {environments: [
    {branch: dev, active: {dry: {sha: b}}, proposed: {dry: {sha: b}}}, {branch: prod, active: {dry: {sha: a}}, proposed: {dry: {sha: a}}}]}}]
- [Healthy, "", Ready=True, {status: {environments: [
    {active: {dry: {sha: b}}, proposed: {dry: {sha: b}}}, {active: {dry: {sha: a}}, proposed: {dry: {sha: a}, note: {drySha: b}}}]}}]
---
kinds: [promoter.argoproj.io/TimedCommitStatus]
cases:
- [Healthy, "", Ready=True, {status: {environments: [{phase: success}]}}]
- [Degraded, Environment b, Ready=True, {status: {environments: [{branch: a, phase: pending}, {branch: b, phase: failure}]}}]
---
# Ready is false only on failure.
kinds: [cert-manager.io/Certificate, cert-manager.io/ClusterIssuer, certmanager.k8s.io/Issuer, external-secrets.io/ExternalSecret,
  external-secrets.io/ClusterPushSecret, karpenter.sh/NodePool, karpenter.sh/NodeClaim, karpenter.azure.com/AKSNodeClass, keda.sh/ScaledJob,
  promoter.argoproj.io/ClusterScmProvider, serving.knative.dev/Service, serving.knative.dev/Revision]
cases:
- [Progressing, report Ready, ""]
- [Progressing, Ready is Unknown, Ready=Unknown]
- [Healthy, "", Ready=True@2]
- [Degraded, NoSuchKey, "Ready=False:NoSuchKey"]
- [Progressing, latest change, Ready=False@1]
- [Progressing, latest change, Ready=False, {status: {observedGeneration: 1}}]
- [Unknown, status.conditions is not a list, "", {status: {conditions: Ready}}]
---
# Ready is false during a start too.
kinds: [cert-manager.io/CertificateRequest, sailoperator.io/Istio, serving.knative.dev/DomainMapping, eventing.knative.dev/Trigger,
  messaging.knative.dev/Subscription, flows.knative.dev/Sequence, sources.knative.dev/PingSource, sinks.knative.dev/JobSink,
  pubsub.cnrm.cloud.google.com/PubSubTopic]
cases:
- [Progressing, Pending, "Ready=False:Pending"]
- [Degraded, UpdateFailed, "Ready=False:UpdateFailed"]
- [Healthy, "", Ready=True]
---
kinds: [cert-manager.io/Certificate]
cases:
- [Progressing, "", Ready=False Issuing=True]
- [Degraded, Failed, "Ready=False:DoesNotExist Issuing=False:Failed"]
---
kinds: [acme.cert-manager.io/Order]
cases:
- [Healthy, "", "", {status: {state: valid}}]
- [Progressing, ready, "", {status: {state: ready}}]
- [Degraded, rate limit, "", {status: {state: errored, reason: rate limit}}]
---
kinds: [bitnami.com/SealedSecret, trust.cert-manager.io/Bundle]
cases:
- [Healthy, "", Synced=True]
- [Degraded, "", "Synced=False:Failed"]
---
kinds: [external-secrets.io/ClusterExternalSecret]
cases:
- [Healthy, "", NotReady=True Ready=True]
- [Degraded, PartiallyReady, Ready=True PartiallyReady=True]
---
kinds: [kubernetes-client.io/ExternalSecret]
cases:
- [Degraded, team/db, "", {status: {status: "ERROR, no team/db"}}]
---
kinds: [source.toolkit.fluxcd.io/GitRepository, source.toolkit.fluxcd.io/HelmRepository, source.extensions.fluxcd.io/ArtifactGenerator,
  kustomize.toolkit.fluxcd.io/Kustomization, helm.toolkit.fluxcd.io/HelmRelease, image.toolkit.fluxcd.io/ImagePolicy, notification.toolkit.fluxcd.io/Receiver]
cases:
- [Progressing, "", "", {status: {observedGeneration: -1}}]
- [Healthy, "", Ready=True@2 Released=True@1]
- [Suspended, "", Ready=True@1, {spec: {suspend: true}}]
- [Progressing, "", "Reconciling=True:Progressing Ready=Unknown"]
- [Progressing, "", "Reconciling=True:NewGeneration Ready=False"]
- [Degraded, BuildFailed, "Reconciling=True:ProgressingWithRetry Ready=False:BuildFailed@2", {status: {observedGeneration: 1}}]
- [Progressing, latest change, "Stalled=True@1 Ready=False@1"]
---
kinds: [source.toolkit.fluxcd.io/HelmRepository]
cases:
- [Healthy, "", "", {spec: {type: oci}}]
---
kinds: [gateway.networking.k8s.io/GatewayClass]
cases:
- [Degraded, "", Accepted=False]
---
kinds: [gateway.networking.k8s.io/Gateway, gateway.networking.x-k8s.io/XListenerSet]
cases:
- [Progressing, Programmed, Accepted=True]
- [Healthy, "", Accepted=True Programmed=True]
- [Degraded, Listener web, Accepted=True Programmed=False, {status: {listeners: [{name: web, conditions: [{type: Conflicted, status: "True"}]}]}}]
---
kinds: [gateway.networking.k8s.io/HTTPRoute, gateway.networking.k8s.io/TLSRoute]
cases:
- [Progressing, a parent, ""]
- [Degraded, Parent b, "", {status: {parents: [&a {parentRef: {name: a}, conditions: [{type: Accepted, status: "True", observedGeneration: 2}]},
    {parentRef: {name: b}, conditions: [{type: ResolvedRefs, status: "False"}]}]}}]
- [Healthy, Parent a, "", {spec: {parentRefs: [{name: a}]}, status: {parents: [*a,
    &old {parentRef: {name: b}, conditions: [{type: Accepted, status: "False", observedGeneration: 1}]}]}}]
- [Progressing, Parent b, "", {spec: {parentRefs: [{name: a}, {name: b}]}, status: {parents: [*a, *old]}}]
---
kinds: [gateway.networking.k8s.io/BackendTLSPolicy]
cases:
- [Progressing, a gateway, ""]
- [Healthy, "", "", {status: {ancestors: [{conditions: [{type: Accepted, status: "True"}]}]}}]
---
kinds: [install.istio.io/IstioOperator]
cases:
- [Healthy, "", "", {status: {status: 3}}]
- [Degraded, "", "", {status: {status: ERROR}}]
- [Progressing, RECONCILING, "", {status: {status: RECONCILING}}]
---
kinds: [networking.istio.io/VirtualService]
cases:
- ["", "", "", {status: {validationMessages: [{level: WARNING}]}}]
- [Degraded, IST0101, "", {status: {validationMessages: [{level: ERROR, type: {code: IST0101}}]}}]
---
kinds: [operator.knative.dev/KnativeServing]
cases:
- [Progressing, "", "InstallSucceeded=True DeploymentsAvailable=False:NotReady Ready=False"]
- [Degraded, "", "InstallSucceeded=False:Error Ready=False"]
- [Healthy, "", InstallSucceeded=True Ready=True]
---
kinds: [s3.aws.crossplane.io/Bucket, appconfig.aws.m.upbound.io/Extension, cognitoidp.aws.upbound.io/IdentityProviderConfig]
cases:
- [Progressing, "", ""]
- [Progressing, Creating, "Synced=True Ready=False:Creating"]
- [Healthy, "", Synced=True Ready=True]
- [Progressing, latest change, Synced=True@1 Ready=True]
- [Degraded, "", Synced=False Ready=True]
- [Degraded, "", Synced=True Ready=True LastAsyncOperation=False]
- [Suspended, "", "Synced=False:ReconcilePaused Ready=True"]
---
kinds: [aws.upbound.io/ProviderConfig, helm.crossplane.io/ProviderConfig, apiextensions.crossplane.io/Composition, pkg.crossplane.io/DeploymentRuntimeConfig]
cases:
- [Healthy, settings, ""]
---
kinds: [apiextensions.crossplane.io/CompositeResourceDefinition]
cases:
- [Healthy, "", Established=True]
- [Progressing, Offered, Established=True Offered=False]
---
kinds: [pkg.crossplane.io/Provider, pkg.crossplane.io/Function]
cases:
- [Progressing, Healthy, Installed=True]
- [Healthy, "", Installed=True Healthy=True]
---
kinds: [stacks.crossplane.io/StackInstall]
cases:
- [Healthy, "", "", {status: {conditionedStatus: {conditions: [{type: Ready, status: "True"}]}}}]
---
kinds: [sql.cnrm.cloud.google.com/SQLUser]
cases:
- [Suspended, "", "Ready=False:DependencyNotReady"]
- [Degraded, "", "Ready=False:DependencyNotFound"]
---
kinds: [core.cnrm.cloud.google.com/ConfigConnector, customize.core.cnrm.cloud.google.com/ControllerResource]
cases:
- [Healthy, "", "", {status: {healthy: true}}]
- [Degraded, no key, "", {status: {healthy: false, errors: [no key]}}]
---
kinds: [cluster.x-k8s.io/Cluster]
cases:
- [Healthy, "", Ready=True, {status: {phase: Provisioned}}]
- [Progressing, "", Available=False, {status: {phase: Provisioned}}]
- [Progressing, "", Ready=False!Info, {status: {phase: Provisioning}}]
- [Degraded, "", Ready=False!Warning, {status: {phase: Provisioned}}]
---
kinds: [cluster.x-k8s.io/Machine, cluster.x-k8s.io/MachineDeployment, cluster.x-k8s.io/MachinePool]
cases:
- [Healthy, "", "", {status: {phase: Running}}]
- [Progressing, "", Ready=False, {status: {phase: Running}}]
- [Degraded, no quota, "", {status: {phase: Failed, failureMessage: no quota}}]
- [Suspended, "", "", {metadata: {annotations: {cluster.x-k8s.io/paused: ""}}}]
---
kinds: [cluster.x-k8s.io/MachineSet, controlplane.cluster.x-k8s.io/AWSManagedControlPlane, controlplane.cluster.x-k8s.io/KubeadmControlPlane,
  infrastructure.cluster.x-k8s.io/AWSCluster]
cases:
- [Healthy, "", Ready=True Creating=False!Info]
- [Degraded, VpcReady, Ready=False VpcReady=False!Error]
---
kinds: [cluster.x-k8s.io/MachineHealthCheck]
cases:
- [Degraded, 1 of 2, "", {status: {currentHealthy: 1, expectedMachines: 2}}]
- [Healthy, 2 of 2, "", {status: {currentHealthy: 2, expectedMachines: 2}}]
---
kinds: [addons.cluster.x-k8s.io/ClusterResourceSet]
cases:
- [Healthy, "", ResourcesApplied=True]
---
kinds: [keda.sh/ScaledObject]
cases:
- [Healthy, "", Ready=True Active=False]
- [Degraded, "", Ready=True Fallback=True]
- [Degraded, "", "Ready=Unknown:PartialTriggerError"]
- [Suspended, "", Ready=True Paused=True]
---
kinds: [monitoring.coreos.com/Prometheus, monitoring.coreos.com/Alertmanager]
cases:
- [Healthy, "", Available=True Reconciled=True]
- [Progressing, "", "Available=Degraded:SomePodsNotReady"]
- [Degraded, "", Available=True Reconciled=False]
- [Degraded, "", "Available=False:NoPodReady"]
---
kinds: [kafka.strimzi.io/Kafka, kafka.strimzi.io/KafkaMirrorMaker2]
cases:
- [Healthy, "", Warning=True Ready=True]
- [Progressing, "", "NotReady=True:Creating"]
- [Degraded, TimeoutException, "NotReady=True:TimeoutException"]
- [Suspended, "", ReconciliationPaused=True, {status: {observedGeneration: 1}}]
---
kinds: [postgresql.cnpg.io/Cluster]
cases:
- [Healthy, "", Ready=True, {status: {phase: Cluster in healthy state}}]
- [Progressing, "", Ready=False, {status: {phase: Cluster in healthy state}}]
- [Progressing, "", "", {status: {phase: Online upgrade in progress}}]
- [Degraded, "", "", {status: {phase: Cluster is unrecoverable and needs manual intervention}}]
- [Suspended, "", cnpg.io/hibernation=True]
- [Unknown, Something new, "", {status: {phase: Something new}}]
---
kinds: [postgresql.cnpg.io/Backup]
cases:
- [Degraded, no bucket, "", {status: {phase: failed, error: no bucket}}]
---
kinds: [postgresql.cnpg.io/Database]
cases:
- [Healthy, "", "", {status: {applied: true}}]
- [Degraded, no role, "", {status: {applied: false, message: no role, observedGeneration: 1}}]
---
kinds: [rabbitmq.com/RabbitmqCluster]
cases:
- [Healthy, "", AllReplicasReady=True ClusterAvailable=True]
- [Progressing, "", AllReplicasReady=False ClusterAvailable=True]
- [Degraded, "", AllReplicasReady=True ClusterAvailable=True ReconcileSuccess=False]
---
kinds: [rabbitmq.com/Queue, rabbitmq.com/Federation]
cases:
- [Unknown, report, ""]
- [Healthy, "", Ready=True]
- [Degraded, "", Ready=False, {status: {observedGeneration: 1}}]
---
kinds: [elasticsearch.k8s.elastic.co/Elasticsearch]
cases:
- [Healthy, "", "", {status: {phase: Ready, health: green}}]
- [Progressing, 2 of 3 nodes, "", {spec: {nodeSets: [{count: 1}, {count: 2}]}, status: {phase: Ready, health: green, availableNodes: 2}}]
- [Degraded, "", "", {status: {phase: Stalled, health: green}}]
---
kinds: [beat.k8s.elastic.co/Beat, logstash.k8s.elastic.co/Logstash]
cases:
- [Degraded, red, "", {status: {health: red}}]
---
kinds: [kibana.k8s.elastic.co/Kibana]
cases:
- [Progressing, red, "", {status: {health: red}}]
- [Healthy, green, "", {status: {health: green}}]
---
# A wave must not wait for these: they get no status, or none until another object refers to them.
kinds: [argoproj.io/Application, argoproj.io/WorkflowTemplate, argoproj.io/AnalysisTemplate, notification.toolkit.fluxcd.io/Alert,
  gateway.networking.k8s.io/ReferenceGrant, networking.istio.io/Gateway, monitoring.coreos.com/ServiceMonitor, keda.sh/TriggerAuthentication,
  kafka.strimzi.io/KafkaNodePool, generators.external-secrets.io/Password, postgresql.cnpg.io/Pooler, core.cnrm.cloud.google.com/ServiceMapping,
  infrastructure.cluster.x-k8s.io/AWSMachineTemplate, infrastructure.cluster.x-k8s.io/AWSCluster, notcrossplane.io/Bucket]
cases:
- ["", "", ""]
