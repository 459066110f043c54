# The format is that of builtin.yaml.
apiVersion: serving.example.com/v1
kind: Service
cases:
- [no status, "", "", {}]
- [other conditions only, "", "", {status: {conditions: [{type: Accepted, status: "True"}, {type: Stalled, status: "False"}]}}]
- [conditions as a map, "", "", {status: {conditions: {Ready: "True"}}}]
- [ready, Healthy, fine, {status: {conditions: [{type: Ready, status: "True", message: fine}]}}]
- [unquoted status, Healthy, "", {status: {conditions: [{type: Ready, status: true}]}}]
- [available, Healthy, "", {status: {conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: NewReplicaSetAvailable}]}}]
- [rolling, Progressing, "", {status: {conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: ReplicaSetUpdated}]}}]
- [past its deadline, Degraded, "", {status: {conditions: [{type: Available, status: "True"}, {type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}}]
- [starting, Progressing, Creating, {status: {conditions: [{type: Ready, status: "False", reason: Creating}]}}]
- [undecided, Progressing, Ready is Unknown, {status: {conditions: [{type: Ready, status: Unknown}]}}]
- [failing while it retries, Degraded, BuildFailed, {status: {conditions: [{type: Reconciling, status: "True"}, {type: Ready, status: "False", reason: BuildFailed}]}}]
- [severe, Degraded, "", {status: {conditions: [{type: Ready, status: "False", severity: Error}]}}]
- [stalled, Degraded, "", {status: {conditions: [{type: Stalled, status: "True"}]}}]
- [reconciling, Progressing, "", {status: {conditions: [{type: Ready, status: "True"}, {type: Reconciling, status: "True"}]}}]
- [ready but cannot update, Degraded, "", {status: {conditions: [{type: Ready, status: "True"}, {type: Synced, status: "False", reason: ReconcileError}]}}]
- [ready but a part failed, Degraded, "", {status: {conditions: [{type: Ready, status: "True"}, {type: NodeFailed, status: "True"}]}}]
- [negated names, Healthy, "", {status: {conditions: [{type: Ready, status: "True"}, {type: NoError, status: "True"}, {type: NotReady, status: "False"}]}}]
- [failed phase, Degraded, "", {status: {phase: Failed, conditions: [{type: Ready, status: "True"}]}}]
- [later entry wins, Healthy, "", {status: {conditions: [{type: Ready, status: "False", reason: Failed}, {type: Ready, status: "True"}]}}]
- [old status, Progressing, latest change, {metadata: {generation: 2}, status: {observedGeneration: 1, conditions: [{type: Ready, status: "True"}]}}]
- [old quoted status, Progressing, latest change, {metadata: {generation: 2}, status: {observedGeneration: "1", conditions: [{type: Ready, status: "True"}]}}]
- [old condition, Progressing, latest change, {metadata: {generation: 2}, status: {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}}]
- [generation not reported, Healthy, "", {metadata: {generation: 2}, status: {conditions: [{type: Ready, status: "True"}]}}]
- [suspended, Suspended, "", {spec: {suspend: true}, status: {conditions: [{type: Ready, status: "True"}]}}]
- [unreadable, Unknown, "status.conditions[1] is not a map", {status: {conditions: [{type: Ready, status: "True"}, Failed]}}]
---
apiVersion: v1
kind: Node
cases:
- [a kind of Kubernetes, "", "", {status: {conditions: [{type: Ready, status: "True"}]}}]
---
apiVersion: argoproj.io/v1alpha1
kind: Application
cases:
- [a kind of Argo CD, "", "", {status: {health: {status: Degraded}, conditions: [{type: Ready, status: "True"}]}}]
---
apiVersion: widgets.example.k8s.io/v1
kind: Widget
cases:
- [a custom resource under k8s.io, Healthy, "", {status: {conditions: [{type: Ready, status: "True"}]}}]
