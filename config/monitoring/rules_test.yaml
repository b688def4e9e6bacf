# For promtool. test/e2e writes rules.json from rules.yaml and the dashboard's queries.
rule_files: [rules.json]
tests:
  - name: a healthy manager raises nothing
    interval: 1m
    input_series:
      - {series: 'leader_election_master_status{name="reins-manager"}', values: 1x30}
      - {series: reins_oldest_request_seconds, values: 0+60x30}
      - {series: 'reins_requests_total{kind="Approval"}', values: 0+1x30}
      - {series: 'reins_tasks_ended_total{phase="Failed"}', values: 0+1x30}
      - {series: 'reins_tasks_ended_total{phase="Succeeded"}', values: 0+9x30}
      - {series: 'reins_model_calls_total{outcome="ModelError"}', values: 0+1x30}
      - {series: 'reins_model_calls_total{outcome="OK"}', values: 0+9x30}
      - {series: 'reins_step_start_seconds_bucket{le="1"}', values: 0+9x30}
      - {series: 'reins_step_start_seconds_bucket{le="+Inf"}', values: 0+9x30}
      - {series: 'reins_alerts_total{outcome="started"}', values: 0+1x30}
      - {series: 'reins_notifications_total{outcome="failed"}', values: 0+1x30}
      - {series: 'reins_history_bytes{instance="leader", namespace="shop"}', values: 790x30}
      - {series: 'reins_history_limit_bytes{instance="leader"}', values: 1000x30}
      - {series: 'reins_history_bytes{instance="shard-with-no-limit", namespace="bank"}', values: 5000x30}
      - {series: 'reins_history_limit_bytes{instance="shard-with-no-limit"}', values: 0x30}
      - {series: reins_archive_backlog, values: 0x20 3x3 0x6}
      - {series: 'reins_records_lost_total{part="task"}', values: 2x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 30m, exp_samples: []}
  - name: each fault raises its alert
    interval: 1m
    input_series:
      - {series: 'leader_election_master_status{name="reins-manager"}', values: 0x30}
      - {series: 'leader_election_master_status{name="another-operator"}', values: 1x30}
      - {series: 'reins_oldest_request_seconds{namespace="shop"}', values: 3000+60x30}
      - {series: 'reins_oldest_request_seconds{namespace="bank"}', values: 0x30}
      - {series: 'reins_requests_total{kind="UnknownOutcome"}', values: 0x25 1x5}
      - {series: 'reins_tasks_ended_total{phase="Failed"}', values: 0+1x30}
      - {series: 'reins_model_calls_total{outcome="ModelError"}', values: 0+1x30}
      - {series: 'reins_step_start_seconds_bucket{le="30"}', values: 0x30}
      - {series: 'reins_step_start_seconds_bucket{le="60"}', values: 0+1x30}
      - {series: 'reins_step_start_seconds_bucket{le="+Inf"}', values: 0+1x30}
      - {series: 'reins_alerts_total{outcome="refused"}', values: 0x25 1x5}
      - {series: 'reins_notifications_total{outcome="abandoned"}', values: 0x25 1x5}
      - {series: 'reins_history_bytes{instance="leader", namespace="shop"}', values: 410x30}
      - {series: 'reins_history_bytes{instance="leader", namespace="bank"}', values: 400x30}
      - {series: 'reins_history_limit_bytes{instance="leader"}', values: 1000x30}
      - {series: 'reins_history_limit_bytes{instance="standby"}', values: 0x30}
      - {series: reins_archive_backlog, values: 3x30}
      - {series: 'reins_records_lost_total{part="output"}', values: 0x25 1x5}
    promql_expr_test:
      - expr: count by (namespace) (ALERTS{alertname="ReinsRequestUnanswered"})
        eval_time: 30m
        exp_samples: [{labels: '{namespace="shop"}', value: 1}]
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="ReinsHasNoLeader"}', value: 1}
          - {labels: '{alertname="ReinsStepOutcomeUnknown"}', value: 1}
          - {labels: '{alertname="ReinsRequestUnanswered"}', value: 1}
          - {labels: '{alertname="ReinsTasksFailing"}', value: 1}
          - {labels: '{alertname="ReinsModelCallsFailing"}', value: 1}
          - {labels: '{alertname="ReinsStepsStartSlowly"}', value: 1}
          - {labels: '{alertname="ReinsAlertsRefused"}', value: 1}
          - {labels: '{alertname="ReinsNotificationsLost"}', value: 1}
          - {labels: '{alertname="ReinsHistoryNearLimit"}', value: 1}
          - {labels: '{alertname="ReinsArchiveFailing"}', value: 1}
          - {labels: '{alertname="ReinsRecordsLost"}', value: 1}
