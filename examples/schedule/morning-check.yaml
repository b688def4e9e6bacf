# A runbook that needs no model: each weekday morning, it records how the namespace's workloads stand. It needs:
#
#   kubectl apply -n shop -f config/tools/read.yaml
apiVersion: reins.dev/v1alpha1
kind: Agent
metadata: {name: morning-check}
spec:
  tools: [query-status]
---
apiVersion: reins.dev/v1alpha1
kind: Trigger
metadata: {name: morning-check}
spec:
  schedule: {cron: "0 9 * * MON-FRI", timeZone: Asia/Shanghai}
  historyLimit: 10
  task:
    agent: morning-check
    plan:
      - {id: status, type: ToolCall, tool: query-status}
      - {id: end, type: Stop, message: "{{ steps.status.stdout }}"}
