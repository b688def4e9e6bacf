apiVersion: v2
name: reins
description: Turns a model into an agent whose steps never run twice or unapproved.
type: application
version: 0.1.0
appVersion: "0.1.0"
# ValidatingAdmissionPolicy, which guards approvals, is generally available from 1.30.
kubeVersion: ">=1.30.0-0"
keywords: [agent, llm, operator, on-call]
