# A pinned plan, which needs no model. It gathers the evidence and draws no conclusion.
apiVersion: reins.dev/v1alpha1
kind: AgentTask
metadata: {generateName: runbook-}
spec:
  input: Gather the evidence on why checkout is failing.
  plan:
    - {id: status, type: ToolCall, tool: query-status}
    - {id: logs, type: ToolCall, tool: query-logs, args: {name: checkout}}
    - {id: database, type: ToolCall, tool: query-logs, args: {name: database}}
    - id: report
      type: ToolCall
      tool: generate-report
      args:
        title: Evidence on checkout
        content: The state of the namespace, then the logs of checkout and of its database.
        evidence: "{{ steps.status.stdout }}\n{{ steps.logs.stdout }}\n{{ steps.database.stdout }}"
    - {id: end, type: Stop, message: "{{ steps.report.stdout }}"}
