# A Tool of your own that brings data into the workspace.
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: fetch-orders}
spec:
  description: Copies the orders to orders.csv in the workspace, and prints the file's path and line count as JSON.
  risk: Low
  script: |
    cat /orders/orders.csv >orders.csv
    printf '{"path": "orders.csv", "lines": %d}\n' "$(wc -l <orders.csv)"
  sandbox:
    volumes: [{mountPath: /orders, configMap: orders}]
---
apiVersion: reins.dev/v1alpha1
kind: Agent
metadata: {name: analyst}
spec:
  tools: [fetch-orders, query-data, generate-report]
---
apiVersion: reins.dev/v1alpha1
kind: AgentTask
metadata: {name: revenue}
spec:
  agent: analyst
  plan:
    - {id: fetch, type: ToolCall, tool: fetch-orders}
    - id: totals
      type: ToolCall
      tool: query-data
      args:
        path: "{{ steps.fetch.json.path }}"
        query: 'group_by(.region) | map({region: .[0].region, total: map(.amount) | add}) | sort_by(-.total)'
    - id: refunds
      type: ToolCall
      tool: query-data
      args: {path: "{{ steps.fetch.json.path }}", query: map(select(.amount < 0)) | length}
    - id: report
      type: ToolCall
      tool: generate-report
      args:
        title: Revenue by region
        content: >-
          {{ steps.totals.json[0].region }} leads with {{ steps.totals.json[0].total }}. Refunds: {{ steps.refunds.json }}.
        evidence: "{{ steps.totals.stdout }}"
    - {id: end, type: Stop, message: "{{ steps.report.stdout }}"}
