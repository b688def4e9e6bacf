apiVersion: reins.dev/v1alpha1
kind: Agent
metadata: {name: operations}
spec:
  tools: [run-diagnostic, rollout-undo, generate-report]
---
# Rolls web back if it is unhealthy, once a person approves. It needs no model.
apiVersion: reins.dev/v1alpha1
kind: AgentTask
metadata: {name: mend-web}
spec:
  agent: operations
  plan:
    - {id: look, type: ToolCall, tool: run-diagnostic, args: {name: web}}
    - {id: broken, type: Condition, when: "steps.look.stdout.startsWith('Deployment web: UNHEALTHY')"}
    - {id: undo, type: ToolCall, tool: rollout-undo, args: {name: web}, reason: web is unhealthy, dependsOn: [broken]}
    - id: report
      type: ToolCall
      tool: generate-report
      args: {title: web was rolled back, content: "{{ steps.undo.stdout }}", evidence: "{{ steps.look.stdout }}"}
    - {id: mended, type: Stop, message: "{{ steps.report.stdout }}"}
    - {id: healthy, type: Condition, when: "!steps.look.stdout.startsWith('Deployment web: UNHEALTHY')"}
    - {id: untouched, type: Stop, message: web is healthy., dependsOn: [healthy]}
