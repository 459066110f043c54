# Run with: promtool test rules alerts_test.yaml
rule_files: [alerts.yaml]
tests:
- name: all is well
  interval: 1m
  input_series:
  - {series: 'moor_leader{job="moor", instance="a"}', values: 1x90}
  - {series: 'moor_leader{job="moor", instance="b"}', values: 0x90}
  - {series: 'moor_settings_valid{job="moor"}', values: 1x90}
  - {series: 'moor_credential_failing{kind="Secret", name="s"}', values: 0x76 1 1 1 1 0x9}
  - {series: 'moor_certificate_expiry_timestamp_seconds{kind="Secret", name="s", key="k"}', values: 1296000x90}
  - {series: 'moor_restore_hold{job="moor"}', values: 1 1 0x88}
  - {series: 'moor_restore_witness_missing{job="moor"}', values: 0x90}
  - {series: 'argocd_cluster_connection_status{server="s"}', values: 1 0 0 1x87}
  - {series: 'argocd_git_request_total{repo="r"}', values: 0+2x90}
  - {series: 'argocd_git_lsremote_fail_total{repo="r"}', values: 0 1x89}
  - {series: 'argocd_git_fetch_fail_total{repo="r"}', values: 0x90}
  - {series: 'argocd_app_info{namespace="n", name="manual", autosync_enabled="false", sync_status="OutOfSync"}', values: 1x90}
  - {series: 'argocd_app_info{namespace="n", name="paused", autosync_enabled="true", sync_status="OutOfSync"}', values: 1x90}
  - {series: 'moor_app_paused{namespace="n", name="paused"}', values: 1x90}
  - {series: 'moor_self_heals_total{project="p"}', values: 0 1 2x88}
  promql_expr_test:
  - {expr: 'ALERTS{alertstate="firing"}', eval_time: 80m, exp_samples: []}
- name: all is wrong
  interval: 1m
  input_series:
  - {series: 'moor_leader{job="moor"}', values: 0x90}
  - {series: 'moor_settings_valid{job="moor"}', values: 0x90}
  - {series: 'moor_credential_failing{kind="Secret", name="s"}', values: 1x90}
  - {series: 'moor_certificate_expiry_timestamp_seconds{kind="Secret", name="s", key="k"}', values: 1123200x90}
  - {series: 'moor_restore_hold{job="moor"}', values: 1x90}
  - {series: 'moor_restore_witness_missing{job="moor"}', values: 1x90}
  - {series: 'argocd_cluster_connection_status{server="s"}', values: 0x90}
  - {series: 'argocd_git_request_total{repo="r"}', values: 0+2x90}
  - {series: 'argocd_git_lsremote_fail_total{repo="r"}', values: 0x90}
  - {series: 'argocd_git_fetch_fail_total{repo="r"}', values: 0+1x90}
  - {series: 'argocd_app_info{namespace="n", name="a", autosync_enabled="true", sync_status="Unknown", health_status="Degraded"}', values: 1x90}
  - {series: 'argocd_app_condition{namespace="n", name="a", condition="SyncError"}', values: 1x90}
  - {series: 'moor_app_awaiting_approval{namespace="n", name="b"}', values: 1x90}
  - {series: 'moor_self_heals_total{project="p"}', values: 0+1x90}
  promql_expr_test:
  - expr: count by (alertname) (ALERTS{alertstate="firing"})
    eval_time: 80m
    exp_samples:
    - {labels: '{alertname="MoorHasNoLeader"}', value: 1}
    - {labels: '{alertname="MoorSettingsInvalid"}', value: 1}
    - {labels: '{alertname="MoorCredentialFailing"}', value: 1}
    - {labels: '{alertname="MoorCertificateExpiring"}', value: 1}
    - {labels: '{alertname="MoorHoldsAfterRestore"}', value: 1}
    - {labels: '{alertname="MoorHasNoWitness"}', value: 1}
    - {labels: '{alertname="MoorClusterUnreachable"}', value: 1}
    - {labels: '{alertname="MoorGitFailing"}', value: 1}
    - {labels: '{alertname="MoorAppDegraded"}', value: 1}
    - {labels: '{alertname="MoorAppNotSynced"}', value: 1}
    - {labels: '{alertname="MoorAppSyncFailed"}', value: 1}
    - {labels: '{alertname="MoorAppAwaitsApproval"}', value: 1}
    - {labels: '{alertname="MoorKeepsHealing"}', value: 1}
- name: no replica is scraped
  interval: 1m
  input_series: []
  promql_expr_test:
  - expr: count by (alertname) (ALERTS{alertstate="firing"})
    eval_time: 10m
    exp_samples: [{labels: '{alertname="MoorHasNoLeader"}', value: 1}]
