# Copied from config/tools/files.yaml by make generate. DO NOT EDIT.
# Works on the task's workspace, with no network and no identity.
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: generate-report}
spec:
  description: >-
    Writes a Markdown report to a file, and prints it. Call it once you have the facts.
  parameters:
    type: object
    properties:
      title: {type: string}
      content: {type: string, description: the findings in Markdown}
      evidence: {type: string, description: output to quote as it is}
      path: {type: string, default: report.md}
    required: [title, content]
  risk: Low
  command: [reins-tool, generate-report]
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: list-files}
spec:
  description: >-
    Lists the files in the workspace, with their sizes.
  parameters:
    type: object
    properties:
      path: {type: string}
  risk: Low
  command: [reins-tool, list-files]
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: read-file}
spec:
  description: >-
    Prints a text file in the workspace, or some of its lines.
  parameters:
    type: object
    properties:
      path: {type: string}
      from: {type: integer, minimum: 1, description: first line}
      lines: {type: integer, minimum: 1}
      encoding: {type: string, description: if not UTF-8}
    required: [path]
  risk: Low
  command: [reins-tool, read-file]
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: search-files}
spec:
  description: >-
    Finds the passages in the workspace's files that best match some words.
  parameters:
    type: object
    properties:
      query: {type: string}
      path: {type: string}
    required: [query]
  risk: Low
  command: [reins-tool, search-files]
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata: {name: write-file}
spec:
  description: >-
    Writes a text file in the workspace.
  parameters:
    type: object
    properties:
      path: {type: string}
      content: {type: string}
      append: {type: boolean}
    required: [path, content]
  risk: Low
  command: [reins-tool, write-file]
