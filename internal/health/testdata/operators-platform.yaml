# Networking, policy, observability and outside services. operators.yaml explains the format.
kinds: [gateway.solo.io/VirtualService, gloo.solo.io/Upstream]
cases:
- [Progressing, report, ""]
- [Healthy, "", "", {status: {state: 1}}]
- [Suspended, "", "", {status: {statuses: {a: {state: 0}}}}]
- [Degraded, "Gloo in b: Rejected: no route", "", {status: {statuses: {a: {state: Accepted}, b: {state: Rejected, reason: no route}}}}]
---
kinds: [networking.gke.io/ManagedCertificate]
cases:
- [Healthy, "", "", {status: {certificateStatus: Active, domainStatus: [{domain: a.example, status: Active}]}}]
- [Degraded, a.example, "", {status: {certificateStatus: Provisioning, domainStatus: [{domain: a.example, status: FailedCaaForbidden}]}}]
---
kinds: [nmstate.io/NodeNetworkConfigurationPolicy]
cases:
- [Suspended, "", Available=False Ignored=True]
---
kinds: [proclaim.dogmatiq.io/DNSSDServiceInstance]
cases:
- [Healthy, "", Discoverable=True]
- [Progressing, "", Discoverable=False]
- [Degraded, "", "Advertised=Unknown:AdvertiseError Discoverable=True"]
- [Unknown, "", "Discoverable=Unknown:DiscoveryError"]
---
kinds: [projectcontour.io/HTTPProxy, projectcontour.io/ExtensionService]
cases:
- [Healthy, "", Valid=True]
- [Degraded, "", Valid=False]
- [Progressing, IncludeNotFound, "", {status: {conditions: [{type: Valid, status: "False", errors: [{reason: IncludeNotFound}]}]}}]
- [Degraded, no secret, "", {status: {conditions: [{type: Valid, status: "False", errors: [{reason: IncludeNotFound}, {reason: SecretNotValid, message: no secret}]}]}}]
---
kinds: [apps.3scale.net/APIManager]
cases:
- [Healthy, "", Available=True, {status: {deployments: {ready: [a]}}}]
- [Progressing, 1 of 2, Available=False, {status: {deployments: {ready: [a], starting: [b]}}}]
- [Degraded, "", "Available=False:NoSecret"]
---
kinds: [capabilities.3scale.net/Product, capabilities.3scale.net/DeveloperUser]
cases:
- [Healthy, "", Synced=True Ready=True Failed=False]
- [Progressing, "", Synced=False Ready=False]
- [Degraded, "", Synced=True Ready=True Orphan=True]
---
kinds: [capabilities.3scale.net/Application]
cases:
- [Suspended, "", Ready=True, {status: {state: suspended}}]
---
kinds: [capabilities.3scale.net/Tenant, onepassword.com/OnePasswordItem, grafana-org-operator.kubitus-project.gitlab.io/GrafanaOrg]
cases:
- [Progressing, "", ""]
- [Healthy, "", Ready=True]
- [Degraded, "", Ready=False]
---
kinds: [kyverno.io/Policy]
cases:
- [Healthy, "", Ready=True]
- [Progressing, "", "Ready=False:Failed"]
---
kinds: [policy.open-cluster-management.io/CertificatePolicy, policy.open-cluster-management.io/ConfigurationPolicy, policy.open-cluster-management.io/Policy]
cases:
- [Progressing, report, ""]
- [Healthy, "", "", {status: {compliant: Compliant}}]
- [Degraded, "", "", {status: {compliant: NonCompliant}}]
---
kinds: [policy.open-cluster-management.io/ConfigurationPolicy]
cases:
- [Progressing, latest change, "", {status: {compliant: Compliant, lastEvaluatedGeneration: 1}}]
- [Degraded, no quota, "", {status: {compliant: NonCompliant, compliancyDetails: [{conditions: [{type: violation, status: "True", message: no quota}]}]}}]
---
kinds: [policy.open-cluster-management.io/Policy]
cases:
- [Healthy, turned off, "", {spec: {disabled: true}}]
- [Healthy, no cluster, "", {status: {placement: [{}]}}]
- [Progressing, "", "", {status: {placement: [{}], status: [{clustername: east}]}}]
- [Degraded, Cluster east, "", {status: {compliant: NonCompliant, status: [{clustername: east, compliant: NonCompliant}]}}]
---
kinds: [policy.open-cluster-management.io/OperatorPolicy, coralogix.com/Alert, datadoghq.com/DatadogMetric]
cases:
- [Progressing, report, ""]
- [Healthy, "", Compliant=True RemoteSynced=True Valid=True]
- [Degraded, "", Compliant=False RemoteSynced=False Valid=False]
---
kinds: [core.humio.com/HumioCluster]
cases:
- [Healthy, "", "", {status: {state: Running}}]
- [Degraded, "", "", {status: {state: ConfigError}}]
---
kinds: [core.humio.com/HumioView]
cases:
- [Healthy, "", "", {status: {state: Exists}}]
- [Missing, "", "", {status: {state: NotFound}}]
---
kinds: [grafana.integreatly.org/Grafana]
cases:
- [Healthy, "", "", {status: {stage: complete, stageStatus: success}}]
- [Progressing, "", "", {status: {stage: service, stageStatus: success}}]
- [Degraded, "", "", {status: {stage: service, stageStatus: failed}}]
---
kinds: [grafana.integreatly.org/GrafanaDashboard, grafana.integreatly.org/GrafanaFolder, grafana.integreatly.org/GrafanaDatasource]
cases:
- [Progressing, report, ""]
- [Healthy, "", DashboardSynchronized=True FolderSynchronized=True DatasourceSynchronized=True]
- [Degraded, "", NoMatchingInstance=True]
- [Degraded, "", DashboardSynchronized=False]
---
kinds: [grafana.integreatly.org/GrafanaDatasource]
cases:
- [Healthy, "", "", {status: {uid: a}}]
- [Degraded, refused, "", {status: {uid: a, lastMessage: refused}}]
---
kinds: [jaegertracing.io/Jaeger]
cases:
- [Healthy, "", "", {status: {phase: Running}}]
- [Degraded, "", "", {status: {phase: Failed}}]
---
kinds: [kiali.io/Kiali]
cases:
- [Healthy, "", "Running=True:Successful Successful=True"]
- [Progressing, "", "Running=True:Running Successful=True"]
- [Degraded, "", Failure=True]
---
kinds: [opentelemetry.io/OpenTelemetryCollector]
cases:
- [Progressing, report, ""]
- [Healthy, 3/3, "", {status: {scale: {statusReplicas: 3/3}}}]
- [Progressing, 0 of 3, "", {status: {scale: {statusReplicas: 0/3}}}]
- [Progressing, 0 of 1, "", {status: {scale: {statusReplicas: 0/0}}}]
- [Healthy, "", "", {spec: {mode: daemonset}, status: {scale: {statusReplicas: 0/0}}}]
- [Healthy, other pods, "", {spec: {mode: sidecar}, status: {}}]
- [Unknown, statusReplicas is not a count, "", {status: {scale: {statusReplicas: some}}}]
---
kinds: [operator.victoriametrics.com/VMCluster]
cases:
- [Healthy, "", "", {status: {updateStatus: operational}}]
- [Progressing, "", "", {status: {updateStatus: expanding}}]
- [Degraded, no disk, "", {status: {updateStatus: failed, reason: no disk}}]
---
kinds: [iammanager.keikoproj.io/Iamrole]
cases:
- [Healthy, "", "", {status: {state: Ready}}]
- [Degraded, too wide, "", {status: {state: PolicyNotAllowed, errorDescription: too wide}}]
---
kinds: [k8s.keycloak.org/Keycloak]
cases:
- [Healthy, "", Ready=True HasErrors=False]
- [Progressing, "", Ready=True RollingUpdate=True]
- [Degraded, "", Ready=True HasErrors=True]
---
kinds: [services.cloud.sap.com/ServiceInstance]
cases:
- [Healthy, "", Succeeded=True Ready=True]
- [Progressing, "", "Succeeded=False:CreateInProgress Ready=False"]
- [Degraded, "", "Succeeded=False:UpdateFailed Ready=True"]
