apiVersion: reins.dev/v1alpha1
kind: Agent
metadata: {name: librarian}
spec:
  model:
    name: your-model
    apiKeySecretRef: {name: model, key: apiKey}
  instructions: Answer only from the documents, and name the file and line. If they do not say, say so.
  tools: [search-documents, read-document, list-documents]
---
apiVersion: reins.dev/v1alpha1
kind: AgentTask
metadata: {name: backups}
spec:
  agent: librarian
  input: How long are database backups kept?
