apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: reins
  namespace: reins-system
spec:
  groups:
    - name: reins
      rules:
        - alert: ReinsHasNoLeader
          expr: absent(leader_election_master_status{name=~"reins-manager.*"} == 1)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No Reins manager is leading, or none is scraped, so no task makes progress.
            description: Run kubectl reins doctor, and read the logs of deploy/reins-manager.
        - alert: ReinsStepOutcomeUnknown
          expr: sum by (namespace) (increase(reins_requests_total{kind="UnknownOutcome"}[15m])) > 0
          labels: {severity: warning}
          annotations:
            summary: A step that changes something may or may not have run.
            description: Find it with kubectl reins list -A --waiting, check its target, and use kubectl reins resolve.
        - alert: ReinsRequestUnanswered
          expr: max by (namespace) (reins_oldest_request_seconds) > 3600
          labels: {severity: info}
          annotations:
            summary: A task has waited more than an hour for a person.
            description: Run kubectl reins list -A --waiting.
        - alert: ReinsTasksFailing
          expr: |-
            sum(increase(reins_tasks_ended_total{phase="Failed"}[30m])) >= 5
            and sum(increase(reins_tasks_ended_total{phase="Failed"}[30m])) > sum(increase(reins_tasks_ended_total[30m])) / 2
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: More than half of the last half hour's tasks failed.
            description: Run kubectl reins list -A --phase Failed.
        - alert: ReinsModelCallsFailing
          expr: sum(rate(reins_model_calls_total{outcome!="OK"}[10m])) > sum(rate(reins_model_calls_total[10m])) / 2
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: More than half of the model calls give nothing usable.
            description: The outcome label of reins_model_calls_total says why. kubectl reins doctor tries each model.
        - alert: ReinsStepsStartSlowly
          expr: histogram_quantile(0.9, sum by (le) (rate(reins_step_start_seconds_bucket[10m]))) > 30
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: One step in ten waits more than 30 seconds for its pod.
            description: kubectl reins show TASK says what a step waits for, such as a quota, a node or an image.
        - alert: ReinsAlertsRefused
          expr: sum(increase(reins_alerts_total{outcome="refused"}[15m])) > 0
          labels: {severity: warning}
          annotations:
            summary: A Trigger refused alerts, so nothing investigates them.
            description: Run kubectl get triggers -A.
        - alert: ReinsNotificationsLost
          expr: sum(increase(reins_notifications_total{outcome="abandoned"}[15m])) > 0
          labels: {severity: warning}
          annotations:
            summary: A notification could not be delivered, so a task may wait unseen.
            description: The task's status.notifications holds the error.
        - alert: ReinsHistoryNearLimit
          expr: sum by (instance) (reins_history_bytes) > 0.8 * (max by (instance) (reins_history_limit_bytes) > 0)
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: Ended tasks hold more than 80% of their limit in etcd. Past it, the oldest lose their output unless an archive has it.
            description: reins_history_bytes says which namespaces hold the most. Set up an archive, delete old tasks, or raise archive.historyLimit.
        - alert: ReinsArchiveFailing
          expr: sum(reins_archive_backlog) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: Tasks cannot be written to the archive, and their deletion waits.
            description: Such a task's status.archive.error says why, and so does the log of deploy/reins-manager.
        - alert: ReinsRecordsLost
          expr: sum by (part) (increase(reins_records_lost_total[15m])) > 0
          labels: {severity: warning}
          annotations:
            summary: A task or its output left the cluster before any archive had it.
            description: The log of deploy/reins-manager names each such task, and says why.
