package e2e

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
)

// podSpec is a patch to a workload's pod template.
func podSpec(fields string) string { return "spec: {template: {spec: {" + fields + "}}}" }

const (
	podField       = "{.spec.template.spec."
	containerField = podField + "containers[0]."
)

func TestSyncFindsNoDriftInWhatTheServerNormalises(t *testing.T) {
	each(t, map[string]files{
		"defaults": app(deployment("web").container("{ports: [{containerPort: 80}], readinessProbe: {httpGet: {port: 80}}}"),
			service("lb", "spec: {type: LoadBalancer}"), job("once"), task("bare")),
		"quantities": app(deployment("web").container("resources: {requests: {cpu: 0.5, memory: 1024Mi}, limits: {cpu: 2000m, memory: 1.5Gi}}"),
			thing("v1", "ResourceQuota", "quota", "spec: {hard: {pods: 1000, requests.storage: 2048Gi}}")),
		"zero values": app(deployment("web", "spec: {paused: false, minReadySeconds: 0}", podSpec("hostNetwork: false, nodeName: ''")).
			container("{env: [{name: EMPTY, value: ''}], stdin: false}"), service("s", "spec: {clusterIP: '', ports: [{port: 80, nodePort: 0}]}")),
		"nulls and empties": {"app/all.yaml": `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, creationTimestamp: null, labels: null, annotations: {}}
spec:
  strategy: {}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {creationTimestamp: null, labels: {app: web}, annotations: null}
    spec:
      affinity: {}
      tolerations: []
      nodeSelector: {}
      volumes: null
      containers: [{name: main, image: web, env: null, args: [], resources: {}}]
status: {}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: empty}, data: {}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: empty}, rules: []}`},
		"status in Git": app(deployment("web", "status: {replicas: 9}")),
		"Secrets":       app(secret("s", "{stringData: {a: one, both: wins}, data: {b: dHdv, both: bG9zZXM=}}")),
		"claims": app(thing("v1", "PersistentVolumeClaim", "data", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}"),
			deployment("db", "kind: StatefulSet", `spec: {serviceName: db, volumeClaimTemplates: [
				{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}`)),
		"atomic lists": app(thing("networking.k8s.io/v1", "NetworkPolicy", "policy", "spec: {podSelector: {}, ingress: [{ports: [{port: 80}]}]}"),
			thing("rbac.authorization.k8s.io/v1", "RoleBinding", "binding",
				"{roleRef: {apiGroup: '', kind: ClusterRole, name: view}, subjects: [{kind: User, name: ada}]}")),
		"custom defaults": app(widget("w", "spec: {parts: [{}]}"), widgetCRD(`{type: object, properties: {spec: {type: object, properties: {
			size: {type: integer, default: 3}, parts: {type: array, items: {type: object, properties: {count: {type: integer, default: 1}}}}}}}}`)),
		"duplicate env keys":  app(deployment("web").container("env: [{name: A, value: first}, {name: A, value: last}]")),
		"duplicate port keys": app(deployment("web").container("ports: [{name: a, containerPort: 80}, {name: b, containerPort: 80}]")),
		"one port, two ways":  app(service("dns", "spec: {ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}]}")),
	}, func(s *story, tree files) {
		s.deploy(tree, noSelfHeal)
		s.health(argo.HealthStatusHealthy)
		s.rests()
		s.wroteTimes(0, "change")
	})
}

func TestSyncFindsNoDriftInAggregatedRules(t *testing.T) {
	s := begin(t)
	s.deploy(app(
		clusterRole("_name_", "{rules: [], aggregationRule: {clusterRoleSelectors: [{matchLabels: {part-of: _name_}}]}}"),
		clusterRole("_name_-part", "metadata: {labels: {part-of: _name_}}", "rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]")))
	s.gets("ClusterRole/_name_", "{.rules[*].verbs[*]}", "get")
	s.rests()
	s.wroteTimes(0, "change")
}

func TestSyncFindsNoDriftInWhatOthersAdd(t *testing.T) {
	s := begin(t)
	s.deploy(app(deployment("web"), configMap("a")))
	s.edit("Deployment/web", "spec: {replicas: 2, template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}}}}")
	s.edit("ConfigMap/a", "{metadata: {labels: {theirs: x}}, data: {theirs: x}}")
	s.gets("Deployment/web", "{.status.updatedReplicas}", "2")
	s.rests()
	s.wroteTimes(0, "change")
}

// serveTLS starts a server that the API server can call, and returns its clientConfig.
func (s *story) serveTLS(handler http.HandlerFunc) string {
	server := httptest.NewTLSServer(handler)
	s.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return fmt.Sprintf("{url: %q, caBundle: %q}", server.URL, base64.StdEncoding.EncodeToString(authority))
}

// mutate is an admission webhook that moves the first image to a mirror and adds a sidecar.
func mutate(w http.ResponseWriter, r *http.Request) {
	var review struct {
		Request struct {
			UID    string
			Object struct {
				Spec struct {
					Template struct {
						Spec struct{ Containers []map[string]any }
					}
				}
			}
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	containers := review.Request.Object.Spec.Template.Spec.Containers
	containers[0]["image"] = "mirror/" + strings.TrimPrefix(containers[0]["image"].(string), "mirror/")
	if len(containers) == 1 {
		containers = append(containers, parse("{name: sidecar, image: proxy}"))
	}
	admitPatched(w, review.Request.UID, object{"op": "replace", "path": "/spec/template/spec/containers", "value": containers})
}

func admitPatched(w http.ResponseWriter, uid string, operation object) {
	patch, _ := json.Marshal([]object{operation})
	_ = json.NewEncoder(w).Encode(object{
		"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
		"response": object{"uid": uid, "allowed": true, "patchType": "JSONPatch", "patch": patch},
	})
}

// mutatesWith has a webhook see the story's Deployments, and waits until it puts a word into them.
func (s *story) mutatesWith(webhook http.HandlerFunc, word string) {
	s.Helper()
	s.add(thing("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "_name_", `
webhooks:
  - name: mirror.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: _name_}}
    rules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}]
    clientConfig: `+s.serveTLS(webhook)))
	s.eventually("the webhook is called", func() bool {
		probe, err := s.tryAdd(deployment("probe"), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		return err == nil && strings.Contains(string(s.encode(probe)), word)
	})
}

func TestSyncFindsNoDriftInWhatAWebhookChanges(t *testing.T) {
	s := begin(t)
	s.mutatesWith(mutate, "sidecar")
	s.deploy(app(deployment("web")))
	s.has("Deployment/web", image, "mirror/web:1 proxy")
	s.health(argo.HealthStatusHealthy)
	s.rests()
	s.wroteTimes(0, "change")

	s.edit("Deployment/web", podSpec("containers: [{name: main, image: 'web:9'}]"))
	s.gets("Deployment/web", image, "mirror/web:1 proxy")
	s.rests()
}

func TestSyncTakesNoAdditionOfABrokenWebhookForACommit(t *testing.T) {
	s := beginAlone(t, "{}")
	var broken atomic.Bool
	s.mutatesWith(func(w http.ResponseWriter, r *http.Request) {
		var review struct{ Request struct{ UID string } }
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil || broken.Load() {
			http.Error(w, "not today", http.StatusInternalServerError)
			return
		}
		admitPatched(w, review.Request.UID, object{"op": "add", "path": "/spec/template/spec/nodeSelector", "value": object{"kubernetes.io/os": "linux", "pool": "spot"}})
	}, "spot")
	web := deployment("web").with(podSpec("nodeSelector: {kubernetes.io/os: linux}"))
	s.deploy(app(web))

	// The new process cannot know whether Git had the key, and the API server cannot tell it.
	var sha string
	s.restart(func() {
		broken.Store(true)
		sha = s.commit(app(web, configMap("a")))
	})
	s.synced(sha)
	s.exist("ConfigMap/a")
	s.has("Deployment/web", podField+"nodeSelector.pool}", "spot")
}

func TestSyncFindsAndHealsEdits(t *testing.T) {
	type row struct {
		object      object
		edit, field string
	}
	main := func(fields string) string {
		return podSpec("containers: [{name: main, image: 'web:1', " + fields + "}]")
	}
	web := deployment("web")
	each(t, map[string]row{
		"removed key":    {configMap("a"), "data: {k: null}", value},
		"label":          {configMap("a", "metadata: {labels: {team: red}}"), "metadata: {labels: {team: blue}}", "{.metadata.labels}"},
		"tracking mark":  {configMap("a"), "metadata: {annotations: null}", trackingID},
		"Secret":         {secret("s", "stringData: {k: v}"), "stringData: {k: edited}", value},
		"zero replicas":  {web.with("spec: {replicas: 0}"), "spec: {replicas: 1}", replicas},
		"false":          {web.with(podSpec("hostNetwork: false")), podSpec("hostNetwork: true"), podField + "hostNetwork}"},
		"quantity":       {web.container("resources: {limits: {cpu: 0.5}}"), main("resources: {limits: {cpu: 501m}}"), containerField + "resources}"},
		"argument order": {web.container("args: [a, b]"), main("args: [b, a]"), containerField + "args}"},
		"service port":   {service("s"), "spec: {ports: [{name: http, port: 83}]}", "{.spec.ports[*].port}"},
		"port protocol":  {service("s"), "spec: {ports: [{name: http, port: 80, protocol: UDP}]}", "{.spec.ports[*].protocol}"},
		"container name": {web, podSpec("containers: [{name: renamed, image: 'web:1'}]"), podField + "containers[*].name}"},
		"container port": {
			web.container("ports: [{name: http, containerPort: 80}]"), main("ports: [{name: http, containerPort: 81}]"), containerField + "ports}",
		},
		"env source": {
			web.container("env: [{name: A, value: x}]"), main("env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]"), containerField + "env}",
		},
		"duplicate env keys": {
			web.container("env: [{name: A, value: first}, {name: A, value: last}]"),
			main("env: [{name: A, value: first}, {name: A, value: edited}]"), containerField + "env}",
		},
		"probe kind": {
			web.container("livenessProbe: {httpGet: {port: 80}}"), main("livenessProbe: {tcpSocket: {port: 80}}"), containerField + "livenessProbe}",
		},
		"volume kind": {
			web.with(podSpec("volumes: [{name: v, emptyDir: {}}]")), podSpec("volumes: [{name: v, hostPath: {path: /srv}}]"), podField + "volumes}",
		},
		"strategy": {
			web.with("spec: {strategy: {type: Recreate}}"), "spec: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2}}}", "{.spec.strategy}",
		},
		"service type": {service("s", "spec: {type: ClusterIP}"), "spec: {type: NodePort}", "{.spec.type}{.spec.ports[*].nodePort}"},
		"role rules": {
			clusterRole("_name_", "rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]"),
			"rules: [{apiGroups: [''], resources: [pods], verbs: [get]}, {apiGroups: [''], resources: [secrets], verbs: [get]}]", "{.rules}",
		},
	}, func(s *story, c row) {
		s.deploy(app(c.object), noSelfHeal)
		ref := c.object.ref()
		want := s.get(ref, c.field+" "+uid)
		s.edit(ref, c.edit)
		s.becomes(argo.SyncStatusCodeOutOfSync)

		s.change("syncPolicy: {automated: {selfHeal: true}}")
		s.gets(ref, c.field+" "+uid, want)
		s.rests()
	})
}

func TestSyncAppliesAwkwardChanges(t *testing.T) {
	type row struct {
		before, after object
		field, want   string
	}
	web := deployment("web")
	each(t, map[string]row{
		"Secret key removed": {secret("s", "stringData: {a: '1', b: '2'}"), secret("s", "stringData: {a: '1'}"), "{.data}", `{"a":"MQ=="}`},
		"to Recreate":        {web, web.with("spec: {strategy: {type: Recreate}}"), "{.spec.strategy}", `{"type":"Recreate"}`},
		"port renumbered":    {service("s"), service("s", "spec: {ports: [{name: http, port: 81}]}"), "{.spec.ports[*].port}", "81"},
		"to ClusterIP":       {service("s", "spec: {type: NodePort}"), service("s"), "{.spec.type}{.spec.ports[*].nodePort}", "ClusterIP"},
		"env removed":        {web.container("env: [{name: A, value: x}]"), web, containerField + "env}", ""},
		"env reordered": {
			web.container("env: [{name: A, value: x}, {name: B, value: x}]"), web.container("env: [{name: B, value: x}, {name: A, value: x}]"),
			containerField + "env[*].name}", "B A",
		},
		"env no longer duplicate": {
			web.container("env: [{name: A, value: first}, {name: A, value: last}]"), web.container("env: [{name: A, value: only}]"),
			containerField + "env[*].value}", "only",
		},
	}, func(s *story, c row) {
		s.deploy(app(c.before), syncOptions("ServerSideApply=true"))
		s.ship(app(c.after))
		s.has(c.after.ref(), c.field, c.want)
		s.wroteTimes(0, "delete")
		s.rests()
	})
}

func TestSyncLeavesTheCountToAnAutoscaler(t *testing.T) {
	s := begin(t)
	s.deploy(app(deployment("web", "spec: {replicas: 4}")))
	s.ship(app(deployment("web"), thing("autoscaling/v2", "HorizontalPodAutoscaler", "scaler",
		"spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 2, maxReplicas: 9}")))
	s.has("Deployment/web", replicas, "4")
	s.ship(app(deployment("web").container("image: web:2")))
	s.has("Deployment/web", replicas, "4")

	s.edit("Deployment/web", "spec: {replicas: 3}", "scale")
	s.rests()
	s.has("Deployment/web", replicas, "3")
}
