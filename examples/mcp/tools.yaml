# The tool greet of the MCP Go SDK's example server "everything", reached in both ways.
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: greet-stdio}
spec:
  description: Greets a person by name.
  parameters: {type: object, properties: {name: {type: string}}, required: [name]}
  risk: Low
  mcp: {tool: greet, command: [/everything]}
  sandbox: {image: registry.example/everything:1}
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: greet-http}
spec:
  description: Greets a person by name.
  parameters: {type: object, properties: {name: {type: string}}, required: [name]}
  risk: Low
  mcp: {tool: greet, url: "http://everything:8080"}
  exitCodes: {retry: [75], fatal: [77]}
  sandbox: {network: Open}
