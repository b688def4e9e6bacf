# Put this beside an application's manifests. After each sync Argo CD creates the task and waits for it, and a
# task that fails fails the sync. That takes the health checks in config/argocd.
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: checkout-health}
spec:
  description: Returns the checkout service's own report on its health.
  risk: Low
  command: [wget, -qO-, "http://checkout/healthz"]
  sandbox: {network: Open}
---
apiVersion: reins.dev/v1alpha1
kind: Agent
metadata: {name: smoke-test}
spec:
  tools: [checkout-health]
---
apiVersion: reins.dev/v1alpha1
kind: AgentTask
metadata:
  name: smoke-test
  annotations:
    argocd.argoproj.io/hook: PostSync
    # The task stays, to be read, until the next sync replaces it.
    argocd.argoproj.io/hook-delete-policy: BeforeHookCreation
spec:
  agent: smoke-test
  plan:
    - {id: health, type: ToolCall, tool: checkout-health}
    - {id: sick, type: Condition, when: 'steps.health.stdout.trim() != "ok"'}
    - {id: fail, type: Stop, outcome: Failed, message: "Checkout says: {{ steps.health.stdout }}", dependsOn: [sick]}
    - {id: pass, type: Stop, message: Checkout is healthy., dependsOn: [health]}
