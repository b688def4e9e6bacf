# Copied from config/tools/documents.yaml by make generate. DO NOT EDIT.
# Reads the documents in the ConfigMap reins-documents, with no network and no identity. Make it with:
#   kubectl create configmap reins-documents --from-file=FOLDER
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: search-documents}
spec:
  description: >-
    Finds the passages in the team's documents and runbooks that best match some words, each with its file and line.
  parameters:
    type: object
    properties:
      query: {type: string}
      path: {type: string}
    required: [query]
  risk: Low
  command: [reins-tool, search-files, --root=/documents]
  sandbox:
    volumes: [{mountPath: /documents, configMap: reins-documents}]
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: read-document}
spec:
  description: >-
    Prints one of the team's documents, or some of its lines.
  parameters:
    type: object
    properties:
      path: {type: string}
      from: {type: integer, minimum: 1, description: first line}
      lines: {type: integer, minimum: 1}
      encoding: {type: string, description: if not UTF-8}
    required: [path]
  risk: Low
  command: [reins-tool, read-file, --root=/documents]
  sandbox:
    volumes: [{mountPath: /documents, configMap: reins-documents}]
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: list-documents}
spec:
  description: >-
    Lists the team's documents.
  parameters:
    type: object
    properties:
      path: {type: string}
  risk: Low
  command: [reins-tool, list-files, --root=/documents]
  sandbox:
    volumes: [{mountPath: /documents, configMap: reins-documents}]
