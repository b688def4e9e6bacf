# Investigates each incident that Alertmanager sends, and proposes a fix for a person to approve. It needs:
#
#   kubectl apply -n shop -f config/tools/read.yaml -f config/tools/change.yaml
#   kubectl create secret generic hook -n shop --from-literal=token="$(openssl rand -hex 32)"
apiVersion: reins.dev/v1alpha1
kind: Agent
metadata: {name: on-call}
spec:
  model: {name: some-model, baseURL: "http://models.example:8000/v1"}
  instructions: Find the cause of the alert. Propose the smallest change that fixes it.
  tools: [query-status, run-diagnostic, query-logs, query-events, rollout-history, rollout-restart, rollout-undo]
---
apiVersion: reins.dev/v1alpha1
kind: Trigger
metadata: {name: pages}
spec:
  alertmanager:
    tokenSecretRef: {name: hook, key: token}
    matchers:
      - {name: severity, matchType: "=~", value: "critical|warning"}
  task:
    agent: on-call
    input: "Investigate {{ alert.labels.alertname }}."
    # This evidence is gathered before the first model call. With no Stop, the model takes over from it.
    plan:
      - {id: overview, type: ToolCall, tool: query-status}
      - {id: named, type: Condition, when: "has(alert.labels.deployment) || has(alert.labels.pod)"}
      - id: diagnosis
        type: ToolCall
        tool: run-diagnostic
        args: {name: '{{ alert.labels.?deployment.or(alert.labels.?pod).value() }}'}
        dependsOn: [named]
