# Alert rules for Prometheus. For the Prometheus Operator, put "groups" under the spec of a PrometheusRule.
groups:
- name: moor
  rules:
  - alert: MoorHasNoLeader
    expr: max by (job) (moor_leader) == 0 or absent(moor_leader)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No replica of Moor reconciles, so every status is old.
      description: Read Moor's log and the Lease "moor".
  - alert: MoorSettingsInvalid
    expr: min by (job) (moor_settings_valid) == 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: A ConfigMap has a bad value, so no change to the settings counts.
      description: Moor's log names the key.
  - alert: MoorCredentialFailing
    expr: max by (kind, name) (moor_credential_failing) == 1
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: "{{ $labels.kind }} {{ $labels.name }} was changed and has failed since."
      description: Its Event CredentialFailing, and Moor's log, say when, by which manager and why.
  - alert: MoorCertificateExpiring
    expr: min by (kind, name, key) (moor_certificate_expiry_timestamp_seconds) - time() < 14 * 86400
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The certificate in {{ $labels.key }} of {{ $labels.kind }} {{ $labels.name }} has less than 14 days left.
      description: Renew it. Moor takes the new one without a restart.
  - alert: MoorHoldsAfterRestore
    expr: max by (job) (moor_restore_hold) == 1
    labels: {severity: critical}
    annotations:
      summary: Moor's state has been restored, and apps are held.
      description: "Run: moor recover"
  - alert: MoorHasNoWitness
    expr: max by (job) (moor_restore_witness_missing) == 1
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: A replica of Moor began with no witness or cannot keep one, so it may miss a restore of etcd.
      description: Keep --data-dir on a volume that outlives the pod.
  - alert: MoorClusterUnreachable
    expr: max by (server) (argocd_cluster_connection_status) == 0
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: Cluster {{ $labels.server }} does not answer.
      description: "Run: moor cluster list"
  - alert: MoorGitFailing
    expr: |
      sum by (repo) (rate(argocd_git_lsremote_fail_total[10m]) + rate(argocd_git_fetch_fail_total[10m]))
        / sum by (repo) (rate(argocd_git_request_total[10m])) > 0.4
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Requests to {{ $labels.repo }} keep failing.
      description: "Run: moor repo list"
  - alert: MoorAppDegraded
    expr: max by (namespace, name) (argocd_app_info{health_status="Degraded"})
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: App {{ $labels.name }} is Degraded.
      description: "Run: moor app why {{ $labels.name }}"
  - alert: MoorAppNotSynced
    expr: |
      max by (namespace, name) (argocd_app_info{autosync_enabled="true", sync_status!="Synced"})
        unless on (namespace, name) (moor_app_paused or moor_app_awaiting_approval)
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: App {{ $labels.name }} syncs automatically, but is not Synced.
      description: "Run: moor app why {{ $labels.name }}"
  - alert: MoorAppSyncFailed
    expr: max by (namespace, name) (argocd_app_condition{condition="SyncError"})
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: The automatic sync of app {{ $labels.name }} has failed, and is not tried again.
      description: "Run: moor app why {{ $labels.name }}"
  - alert: MoorAppAwaitsApproval
    expr: max by (namespace, name) (moor_app_awaiting_approval)
    for: 1h
    labels: {severity: info}
    annotations:
      summary: App {{ $labels.name }} waits for an approval.
      description: "Run: moor app why {{ $labels.name }}"
  - alert: MoorKeepsHealing
    expr: sum by (project) (increase(moor_self_heals_total[1h])) > 10
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Something keeps changing objects of project {{ $labels.project }}.
      description: "\"moor app why\" on an app that is OutOfSync names the field and who sets it."
