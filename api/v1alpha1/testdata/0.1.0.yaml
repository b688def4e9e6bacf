# Objects as version 0.1.0 stored them, in a run with a scripted model. Never edit this file.
apiVersion: reins.dev/v1alpha1
kind: Agent
metadata:
  creationTimestamp: '2027-01-02T08:31:19Z'
  generation: 1
  name: default
  uid: 388aed79-a996-404f-8899-6803a9a642f3
spec:
  maxTokensPerDay: 1000000
  model:
    baseURL: http://10.213.0.1:39969/v1
    name: scripted
    prices:
      input: '1'
      output: '2'
    provider: OpenAI
  notifications:
  - name: hook
    webhook:
      url: http://10.213.0.1:41377
  rules:
  - action: Deny
    when: tool == "none"
  tools:
  - shell
  - change
status:
  conditions:
  - lastTransitionTime: '2027-01-02T08:31:19Z'
    message: The Agent can be used
    observedGeneration: 1
    reason: Valid
    status: 'True'
    type: Ready
  observedGeneration: 1
  subscriptions:
  - event: WaitingHuman
    name: hook
    since: '2027-01-02T08:31:19.000000Z'
  - event: Succeeded
    name: hook
    since: '2027-01-02T08:31:19.000000Z'
  - event: Failed
    name: hook
    since: '2027-01-02T08:31:19.000000Z'
  today:
    date: '2027-01-02'
    tokens: 13549
---
apiVersion: reins.dev/v1alpha1
kind: Agent
metadata:
  creationTimestamp: '2027-01-02T08:31:20Z'
  generation: 1
  name: runbooks
  uid: 39e15f39-da49-427c-bd2b-b4d912358ad1
spec:
  tools:
  - shell
  - change
status:
  conditions:
  - lastTransitionTime: '2027-01-02T08:31:20Z'
    message: The Agent can be used
    observedGeneration: 1
    reason: Valid
    status: 'True'
    type: Ready
  observedGeneration: 1
---
apiVersion: reins.dev/v1alpha1
kind: AgentTask
metadata:
  creationTimestamp: '2027-01-02T08:31:21Z'
  generation: 1
  name: finished
  uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
spec:
  agent: default
  input: Look into it.
  plan:
  - args:
      code: echo kept >f; yes line | head -c 40000
    dependsOn: []
    id: big
    tool: shell
    type: ToolCall
  - args:
      text: <<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<
    dependsOn: []
    id: fix
    tool: change
    type: ToolCall
  session: incident
status:
  activity: Finished
  calls:
  - completionTime: '2027-01-02T08:31:27.538125Z'
    cost: '0.00449'
    error:
      message: 'the reply holds no plan: send only JSON of the form {"steps": [...]}'
      reason: InvalidPlan
    inputTokens: 4484
    model: scripted
    number: 1
    outputTokens: 3
    purpose: Plan
    round: 1
    startTime: '2027-01-02T08:31:27.401839Z'
  - completionTime: '2027-01-02T08:31:27.715501Z'
    cost: '0.004558'
    inputTokens: 4508
    model: scripted
    number: 2
    outputTokens: 25
    purpose: Plan
    round: 1
    startTime: '2027-01-02T08:31:27.538125Z'
  - completionTime: '2027-01-02T08:31:29.570166Z'
    cost: '0.004553'
    inputTokens: 4505
    model: scripted
    number: 3
    outputTokens: 24
    purpose: Plan
    round: 2
    startTime: '2027-01-02T08:31:29.441529Z'
  completionTime: '2027-01-02T08:31:29.570166Z'
  conditions:
  - lastTransitionTime: '2027-01-02T08:31:29Z'
    message: line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line li…
    observedGeneration: 1
    reason: Completed
    status: 'True'
    type: Ready
  end:
    message: line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line li…
    reason: Completed
  message: line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line line li…
  notifications:
  - attempts: 1
    delivered: true
    event: WaitingHuman/fix/587f6879f3ec
    name: hook
    time: '2027-01-02T08:31:24Z'
  - attempts: 1
    delivered: true
    event: Succeeded
    name: hook
    time: '2027-01-02T08:31:29Z'
  observedGeneration: 1
  pausedMs: 655
  phase: Succeeded
  progress: 4/4
  result: "line\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\n[... 7232 bytes cut ...]\nine\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\n"
  resultArtifact: answer-7ea1ed50cbb39e6f1a13cf6c380ae4c7
  round: 3
  startTime: '2027-01-02T08:31:21.427101Z'
  steps:
  - args:
      code: echo kept >f; yes line | head -c 40000
    attempts: 1
    completionTime: '2027-01-02T08:31:24.042830Z'
    id: big
    job: reins-step-689rzdbcsn
    phase: Succeeded
    result:
      artifact: output-b496d392c030fd29d3ecab7bfb9041bd
      durationMs: 24
      exitCode: 0
      filesArtifact: files-44ec2caaf7c2a25cbf3c7ab93d1fb1a0
      stderr: ''
      stdout: "line\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\n[... 37952 bytes cut ...]\nine\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\n"
      truncated: false
    round: 1
    startTime: '2027-01-02T08:31:23.777998Z'
    tool: shell
    type: ToolCall
  - attempts: 1
    completionTime: '2027-01-02T08:31:27.401839Z'
    decisions:
    - approval: finished-vtb4d
      by: on-call
      comment: my word
      decision: Approve
      serial: 1
      time: '2027-01-02T08:31:24Z'
    digest: sha256:abdc6fdf6baaec998ea9200bf3d18afe6ce1b2559a2e711a26d1587f6879f3ec
    id: fix
    job: reins-step-z4pgbvjzc6
    lock: target
    phase: Succeeded
    planArtifact: step-c167b02a7afb8a4fe3fe1d9589726b22
    request:
      approvers: 1
      artifact: request-aa0a7899885d3725451dbb2a848349ac
      expires: '2027-01-03T08:31:24.170672Z'
      granted: true
      kind: Approval
      message: the Tool change needs approval
      preview: "before\n"
      previewDigest: sha256:9160d4be34c8695bd172a76c7c7966587ea5a4d991ad22c87b2b91af54aa9ebb
      risk: High
      serial: 1
      time: '2027-01-02T08:31:24.170672Z'
    result:
      artifact: output-96883f459f5cb62b4b6ccc691c77d1d2
      durationMs: 11
      exitCode: 0
      stderr: ''
      stdout: "<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<\n[... 953 bytes cut ...]\n<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<\n"
      truncated: false
      verified: true
    round: 1
    startTime: '2027-01-02T08:31:27.222030Z'
    tool: change
    type: ToolCall
  - args:
      code: cat f
    attempts: 1
    completionTime: '2027-01-02T08:31:29.441529Z'
    id: more
    job: reins-step-22xp6rq55d
    phase: Succeeded
    result:
      durationMs: 15
      exitCode: 0
      stderr: ''
      stdout: "kept\n"
      truncated: false
    round: 2
    startTime: '2027-01-02T08:31:29.190541Z'
    startedAhead: true
    tool: shell
    type: ToolCall
  - completionTime: '2027-01-02T08:31:29.570166Z'
    dependsOn:
    - big
    id: end
    message: '{{ steps.big.stdout }}'
    outcome: Succeeded
    phase: Succeeded
    round: 3
    startTime: '2027-01-02T08:31:29.570166Z'
    type: Stop
  updateTime: '2027-01-02T08:31:29.570166Z'
  usage:
    cost: '0.013601'
    inputTokens: 13497
    modelCalls: 3
    outputTokens: 52
---
apiVersion: reins.dev/v1alpha1
kind: AgentTask
metadata:
  creationTimestamp: '2027-01-02T08:31:29Z'
  generation: 1
  name: open
  uid: ddbf07ad-0031-4d2e-9c26-38165465c33a
spec:
  agent: runbooks
  plan:
  - args:
      text: now
    dependsOn: []
    id: fix
    tool: change
    type: ToolCall
  - id: q
    message: Which?
    type: Ask
  - args:
      code: exit 1
    dependsOn: []
    id: fails
    tool: shell
    type: ToolCall
  - args:
      code: 'true'
    dependsOn:
    - fails
    id: skipped
    tool: shell
    type: ToolCall
  - args:
      code: sleep 25
    dependsOn: []
    id: runs
    tool: shell
    type: ToolCall
status:
  activity: ToolCalling
  conditions:
  - lastTransitionTime: '2027-01-02T08:31:29Z'
    message: Step fix (change) needs approval, and has 0 of 1
    observedGeneration: 1
    reason: WaitingHuman
    status: 'False'
    type: Ready
  - lastTransitionTime: '2027-01-02T08:31:29Z'
    message: Step fix (change) needs approval, and has 0 of 1
    observedGeneration: 1
    reason: WaitingHuman
    status: 'True'
    type: Reconciling
  message: Step fix (change) needs approval, and has 0 of 1
  observedGeneration: 1
  phase: WaitingHuman
  progress: 2/5
  round: 1
  startTime: '2027-01-02T08:31:29.955749Z'
  steps:
  - args:
      text: now
    digest: sha256:d3fcc6b16aa689df42de91b92eecb7b92ac3eb0f0921211ed56ea427b1f00598
    id: fix
    job: reins-step-6dcbrwbr29
    phase: WaitingHuman
    request:
      approvers: 1
      args: '{"text":"now"}'
      command:
      - echo
      - now
      expires: '2027-01-03T08:31:34.186242Z'
      kind: Approval
      message: the Tool change needs approval
      preview: "before\n"
      previewDigest: sha256:9160d4be34c8695bd172a76c7c7966587ea5a4d991ad22c87b2b91af54aa9ebb
      risk: High
      serial: 1
      time: '2027-01-02T08:31:34.186242Z'
    round: 1
    tool: change
    type: ToolCall
  - digest: sha256:a1a473d48f5700e71e6cb2eb696295c33a173f2af509c554633957f4cf57f103
    id: q
    message: Which?
    phase: WaitingHuman
    request:
      expires: '2027-01-03T08:31:29.955749Z'
      kind: Question
      message: Which?
      serial: 1
      time: '2027-01-02T08:31:29.955749Z'
    round: 1
    startTime: '2027-01-02T08:31:29.955749Z'
    type: Ask
  - args:
      code: exit 1
    attempts: 1
    completionTime: '2027-01-02T08:31:34.403090Z'
    error:
      message: exit code 1
      reason: ExitCode
    id: fails
    job: reins-step-95p88lxmj4
    phase: Failed
    result:
      durationMs: 35
      exitCode: 1
      stderr: ''
      stdout: ''
      truncated: false
    round: 1
    startTime: '2027-01-02T08:31:33.958668Z'
    tool: shell
    type: ToolCall
  - args:
      code: 'true'
    completionTime: '2027-01-02T08:31:34.403090Z'
    dependsOn:
    - fails
    id: skipped
    phase: Skipped
    round: 1
    skipped: fails failed
    tool: shell
    type: ToolCall
  - args:
      code: sleep 25
    attempts: 1
    id: runs
    job: reins-step-jw7vwdhtt6
    phase: Running
    release:
      action: c2613968cc5ab70f44c604bc898d5c2f
      deadline: '2027-01-02T08:33:04.071443Z'
      idempotent: true
      pod: reins-step-jw7vwdhtt6-v6v69
      podUID: c82368d3-1b3a-43a0-a2f8-3fa3654dee6a
      time: '2027-01-02T08:31:34.071443Z'
    round: 1
    startTime: '2027-01-02T08:31:34.071443Z'
    tool: shell
    type: ToolCall
  updateTime: '2027-01-02T08:31:34.403090Z'
---
apiVersion: reins.dev/v1alpha1
kind: AgentTask
metadata:
  annotations:
    reins.dev/firing: d96e78a8
  creationTimestamp: '2027-01-02T08:31:20Z'
  generation: 1
  labels:
    reins.dev/incident: fbd94611fad8
    reins.dev/trigger: pages
  name: pages-down-fbd94611fad8-1
  ownerReferences:
  - apiVersion: reins.dev/v1alpha1
    controller: true
    kind: Trigger
    name: pages
    uid: b1eb6202-bbb6-48fd-9e3b-b6feec2d4bdd
  uid: d43df3e7-d9e3-406e-8c76-fdf1588dbae8
spec:
  agent: runbooks
  alerts:
  - labels:
      alertname: Down
    status: firing
  plan:
  - id: end
    type: Stop
  queue:
    maxRunning: 5
    name: trigger/pages
status:
  activity: Finished
  completionTime: '2027-01-02T08:31:20.378810Z'
  conditions:
  - lastTransitionTime: '2027-01-02T08:31:20Z'
    message: every step succeeded
    observedGeneration: 1
    reason: Completed
    status: 'True'
    type: Ready
  end:
    message: every step succeeded
    reason: Completed
  message: every step succeeded
  observedGeneration: 1
  phase: Succeeded
  progress: 1/1
  round: 1
  startTime: '2027-01-02T08:31:20.378810Z'
  steps:
  - completionTime: '2027-01-02T08:31:20.378810Z'
    id: end
    phase: Succeeded
    round: 1
    startTime: '2027-01-02T08:31:20.378810Z'
    type: Stop
  updateTime: '2027-01-02T08:31:20.378810Z'
---
apiVersion: reins.dev/v1alpha1
kind: Approval
metadata:
  creationTimestamp: '2027-01-02T08:31:24Z'
  generateName: finished-
  generation: 1
  name: finished-vtb4d
  ownerReferences:
  - apiVersion: reins.dev/v1alpha1
    controller: true
    kind: AgentTask
    name: finished
    uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  uid: 5d7fb7e2-834b-4166-af16-934cae0bdd22
spec:
  by: on-call
  comment: my word
  decision: Approve
  digest: sha256:abdc6fdf6baaec998ea9200bf3d18afe6ce1b2559a2e711a26d1587f6879f3ec
  step: fix
  task: finished
  tool: change
status:
  conditions:
  - lastTransitionTime: '2027-01-02T08:31:24Z'
    message: the decision is recorded in the task
    observedGeneration: 1
    reason: Honoured
    status: 'True'
    type: Ready
  observedGeneration: 1
---
apiVersion: reins.dev/v1alpha1
kind: Session
metadata:
  creationTimestamp: '2027-01-02T08:31:29Z'
  generation: 1
  name: incident-bacf481984fb0cae1ab2
  ownerReferences:
  - apiVersion: reins.dev/v1alpha1
    kind: Agent
    name: default
    uid: 388aed79-a996-404f-8899-6803a9a642f3
  uid: 0afc0021-faf0-499a-b4fd-ac3209a4c363
spec:
  agent: default
  session: incident
  turns:
  - answer: "line\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nlin\n[... 28698 bytes cut ...]\nne\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\n"
    findings: "big: shell {\"code\":\"echo kept \\u003ef; yes line | head -c 40000\"} -> succeeded\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nlin\n[... 618 bytes cut ...]\nne\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\nline\n\nfix: change {\"text\":\"\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u003c\\u00… -> succeeded and verified\n<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<\n[... 737 bytes cut ...]\n<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<<\n\nmore: shell {\"code\":\"cat f\"} -> succeeded\nkept"
    input: Look into it.
    number: 1
    phase: Succeeded
    taskUID: a4170b01-42f7-41ee-9e5d-f457d1d19458
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata:
  creationTimestamp: '2027-01-02T08:31:19Z'
  generation: 1
  name: change
  uid: 6739c7e1-0c89-4287-a6f5-d2b208adb6b7
spec:
  approvers: 1
  command:
  - echo
  - '{{ args.text }}'
  description: Changes it.
  exitCodes:
    retry:
    - 75
  lock: target
  parameters:
    properties:
      text:
        type: string
  preview:
  - echo
  - before
  risk: High
  verify:
  - 'true'
status:
  conditions:
  - lastTransitionTime: '2027-01-02T08:31:19Z'
    message: The Tool can be used
    observedGeneration: 1
    reason: Valid
    status: 'True'
    type: Ready
  observedGeneration: 1
---
apiVersion: reins.dev/v1alpha1
kind: Tool
metadata:
  creationTimestamp: '2027-01-02T08:31:19Z'
  generation: 1
  name: shell
  uid: 7711806f-bf9c-4118-831c-299828d1ec65
spec:
  command:
  - sh
  - -c
  - eval "$1"
  - sh
  - '{{ args.code }}'
  description: Runs code.
  parameters:
    properties:
      code:
        type: string
      data: {}
  risk: Low
  sandbox: {}
status:
  conditions:
  - lastTransitionTime: '2027-01-02T08:31:19Z'
    message: The Tool can be used
    observedGeneration: 1
    reason: Valid
    status: 'True'
    type: Ready
  observedGeneration: 1
---
apiVersion: reins.dev/v1alpha1
kind: Trigger
metadata:
  creationTimestamp: '2027-01-02T08:31:20Z'
  generation: 1
  name: nightly
  uid: 941c2459-8162-4410-b7bd-f8667277fdb7
spec:
  schedule:
    cron: 0 3 * * *
    timeZone: Europe/Berlin
  task:
    agent: runbooks
    plan:
    - id: end
      type: Stop
status:
  conditions:
  - lastTransitionTime: '2027-01-02T08:31:20Z'
    message: Runs at 0 3 * * *
    observedGeneration: 1
    reason: Valid
    status: 'True'
    type: Ready
  observedGeneration: 1
  schedule:
    nextTime: '2027-01-03T02:00:00Z'
---
apiVersion: reins.dev/v1alpha1
kind: Trigger
metadata:
  creationTimestamp: '2027-01-02T08:31:20Z'
  generation: 1
  name: pages
  uid: b1eb6202-bbb6-48fd-9e3b-b6feec2d4bdd
spec:
  alertmanager:
    tokenSecretRef:
      key: token
      name: hook
  task:
    agent: runbooks
    plan:
    - id: end
      type: Stop
status:
  alerts:
    folded: 0
    refused: 0
    resolved: 0
    started: 1
    suppressed: 0
    unmatched: 0
  conditions:
  - lastTransitionTime: '2027-01-02T08:31:20Z'
    message: Takes alerts at /alertmanager/e2e-pwzl4/pages
    observedGeneration: 1
    reason: Valid
    status: 'True'
    type: Ready
  observedGeneration: 1
---
apiVersion: reins.dev/v1alpha1
kind: Artifact
metadata:
  creationTimestamp: '2027-01-02T08:31:29Z'
  generation: 1
  labels:
    reins.dev/task-uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  name: answer-7ea1ed50cbb39e6f1a13cf6c380ae4c7
  ownerReferences:
  - apiVersion: reins.dev/v1alpha1
    controller: true
    kind: AgentTask
    name: finished
    uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  uid: ceebbe11-2ed7-4bfd-bfb0-797655733390
spec:
  data: H4sIAAAAAAAE/+zTIQ0AAAwDQT6fA0ua+oczcqQCmr9cd4wPdIABBhhggAEGGGCAAQYYYIABBhhggAEGGGCAAQYYYIABBhhggAEGGGCAAQYYYIABBhhggAEGGGCAAQYYYIABBhhggAEGGGCAAQYYYIABBhhggAEGGGCAAQYYYIABBhhggAEGGGCAAQYYYIABBhhggAEGGGCAAQYYYIABBhhggAEGGGCAAQYYYIABBhhggAEGGGCAAQYYYIABBhhggAEGGGCAAQYYYIABBhhggAEGGGCAAQYYYIABBhhggAEGGGCQ684HAAD//wjJzeZAnAAA
  parts: 1
  size: 40000
  task: finished
---
apiVersion: reins.dev/v1alpha1
kind: Artifact
metadata:
  creationTimestamp: '2027-01-02T08:31:27Z'
  generation: 1
  labels:
    reins.dev/task-uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  name: call-f878dea52ebc7d0a50b4f2b3-1
  ownerReferences:
  - apiVersion: reins.dev/v1alpha1
    controller: true
    kind: AgentTask
    name: finished
    uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  uid: 2e726256-341b-4b0a-9b31-2fc4936dd3c7
spec:
  data: H4sIAAAAAAAE/+ycbW8buRHHv8qAKXBvqD0lcdHcNghgBMkhbS45JAaK1nQLejnSsloN90iuZZ0qoJ+mH6yfpBhyJcsPSZoHHAKE+yJ2KD7Nb4ZDelf73wiPvwwYoqg3IqxDxKWoxV/dAI32fg1uiKAh6rCAmfOgCRxNGt11gDS3hOjhfA2N7jpLc4jOdUGCJfBuIBMqOJ5F9IC6acG7gQys3QABEWwM4DEMXQygyUDfaYLYIhBexkrRBH7UsUUPeGENUoNwjjPnEdZugMZR0w0GK/h5iGDJYI9kkCLwTAJYniZCmkQNscU1+IG4uNdedx12laIJvJiBBm4BM227IMGjNlwd0PtkrYGm1TTHVMg1K3iFF+jBY4+a0XAhrFoXELI5wBa2+gLTEE9zc0fdGlatjqmjhFOHRUh1o6vyTHr0wREYJIsBNISIvQTjgFyEzrlFdgGs9Bp0sg1sRvXckg0t6ADBOeKfsd3NJ4CmsEKfinjkCl6ymSsb21SWYQbrSMIvg4vZWLzI2CVoMrDyNiLz4365k+8CdJrmg55nO99GHfGGmZlHgNC6VTJx1xgaTWzTOYJxhBJmef77KbkhNm6J8FzbDk2aQdAMcF0pUnSCl+z1YA3CY6OjfgJRzwNwmwAz75YQORJTQ92hj6GCFxFs2JuVploDJWfOXNe5FVgK0Q9NtI5SCCW4vBRWzi92xv95OEdPGDEA6SWGXjcISuADnPSrX7sjJSo4SYOPEcdGcweW5mCsxyY6v4bvuSg1zoA7HdEnjwfg5cGtZrbDAB3OUtR4Bq3oDfYcSuw8Rwh/evv6Fbjzf2ITk7XkYssjYRewho0SHERBiRpOq6o621Zw4nLMJkK1omt1NkpYw7WV0EpIUCKue8wFJ851T3XXjeXOdbn81fFPz3KZ9vM01Kaqqi039qiDo1xt1a6V2J5tFZ240eESApIBDW+j60F3jpD9FPb+twHeDk2DaNCA82M8vGfSSCZP5Wra3HcuG6MqT2ffb/5siSHo+fgZw8+LZpzxcfIMrDRnrZnjtcQL3hJwgRIGeyQTXidTTxO7s+xXGyAsbN+jATtLHkuppoIXBIwrOW0cXMJmkwYKla5CNJx7t1sIUZMJ47DIuaZDJtQPEdwsNQBdKXqLnXFLoEQr+f4KwnFY3LKTnZSzkB5Tj+SAuWr0kzN44PHeu2UfmV5q2WrOUUuuM6aHiJcxW705jJunjozlRZVnsGoxYXr67OU2sQkJYkaoKQYGNdNdyPF+L68mRffujblYUU6q3K6C43HuTFqHBRqIDnTfe3eBed/hDF0pYtqJijZ5Orr72bsefbTIUZuGlIrNvCpkQ/CSjebf8lLgNeUtzZXYbuXeUCXyKlRim+bKW8nEDewlXrTaBFg6j+wxTYDad3Zc8N+leO+HWLMj9BxzBtNwvuaUOpsFjJKjn8Oys4QBIu8kjaOoLYFO4Cv4C+eEgNo3bYoqcik25FiWmh0GDqe+daryGXTy9JRgPktLdjkslainh1wsRZwjLyWpRJ5frn+bJ1eI2L/3Y4+ah9gogZQGO2WH8GJRIrU36L0SZ4dTCP+Hw0KLXafozUC8kRiOvk8NmcYZziR3hoxUgncsNvEd4SOkGAJ6UZ+Ke3Ciw0LRS978LUXHe5KQ4h68cXyYup9C7dzO6zx9Xnjj4Epg0zpYYB9BqWE6fYizP8KaNxRLCP+Clg8BkwaOptPpVIktTJ5A2CVbRWlfhZyFnijiRuXfQqAQKAQKgUKgECgECoFCoBAoBAqBQqAQKAQKgUKgECgEvl0CivgpGzyc/vCHR+n2fYBmiBX8iOkR3jI/4Tx4NMA3bMc73kqc2/l4C3u8x33txvb+TvvR7+8/2KYHAnN7gWAjXN1W50czZ98uf/qGY6/YXggUAoVAIVAIFAKFQCFQCBQChUAhUAgUAoVAIVAIFAJXBB5/z9/DfZK+QTuzl/X47XK+Izt+5VuJ/MXZpvwoCAqCgqAgKAgKgoKgICgICoKCoCAoCH4TBP/993+uvZ6Z3u+9QG9nFo2i4/y6s8lfL+LXhBu3XCLFGpZrFh+4/T7n43KVq1zlKle5ylWucpWrXF/9pXbPrYQUL2bprL+TWcuKVamIFdr2qmrkVld/GORKSY2NXJTQdweye1kwrxJnUoSmxaVmUUC81E1SB2S5HlGPMkdCHgglcTV+iyH9MlbT3uu1kCwK9CLiMoj6vhRLfTn+58FUCpvLN0LT+vVM1KebXeMspXRrDGt4pHGArOnDdXSM6EnU4u+nx5O/6cmv08kP/5icbe7Lo+n2d2Irxyb77vdNWUGIdXZ20mbijCs71901zq5yVgRMVVkgiKveJSklRkWpG5z42SI3uW7Flsdd9wd8t3JUT7ujsrwSHDv4dEd8j3XscLR2y2Ow2KP1aNhoa8RIRopks8z2nMn32bOVe4xftZcOXrL5VFflN26Y8KhsxcJWO6qjqhX7KWtacb0bxGVaFe/4gN/x4Y92YZWllgS3YQUrdsON7kqM7OjvQ3CMbbmn+FErOUl+fWp0sM4W+++Gk2SS9xI1q3vtPhsXSlnSt9zF4ozJAaM2422gV67dKzYKKZ5rFgZNLUfxxNsteb28K9/thpP75l9t1jsOiw/Y+eW3gx3TrxbKXpoyocnKlHdEwJcnMw711YLZi20mMKy1+ZtgSQN9AMrZrRNIPjN+oBlviN5+zhH05oFoTMc3T2Z3nS4/ZseROZvJtGLlQYjKG17Jqrh3+iWdw+7Y3gyGxtueVVRFLZ4t+7hmmdTY2gC8AbGsKNME41iY2EUYAr8aXLEFu1MqVxT1VRK+3unxoZawZA1pln9kodMKPnLAFA1f2opx5X3pbnep7kv3u9th7uh3d+J7x4aWlXDD68MI+Zyz/Rhu1w/5MjsprYFlz8fOHQi5n/ph9vzAIr2513Ishg82Sn8QnrgFUhD1o+l0mk5IfbdO1PAyilpwLOv0Z2rSRdXztNNb6oco6qOjR0dSuCH2QxT1w+12+78AAAD//82S6WnQXgAA
  parts: 1
  size: 24272
  task: finished
---
apiVersion: reins.dev/v1alpha1
kind: Artifact
metadata:
  creationTimestamp: '2027-01-02T08:31:27Z'
  generation: 1
  labels:
    reins.dev/task-uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  name: call-f878dea52ebc7d0a50b4f2b3-2
  ownerReferences:
  - apiVersion: reins.dev/v1alpha1
    controller: true
    kind: AgentTask
    name: finished
    uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  uid: 70dfa20d-8f4f-4343-94f9-44f0c679fe78
spec:
  data: H4sIAAAAAAAE/+yc/27cuBHHX2XAFLh/aN0ml0Pv1EMAI0gOaXPJITFQtOa2oMXRirVEKiTl9d5WQJ+mD9YnKYaU5I3tJE3OOAQN+Ue8ofhrPjP8sdLqu2cO3wzoAyv3zO98wI6V7C92gEo6twM7BJAQpD+H2jqQBqw5qmTbApqNNogOznZQybbVZgPB2tZz0AacHYzyBRzXAR2grBpwdjAKdnYAjwg6eHDohzZ4kEZB30oDoUEweBkKYY7gRxkadIAXWqGpEM6wtg5hZweorKnaQWEBPw8BtFHYo1FoAtBIPGgaJkIcRAmhwR24wVB2L51sW2wLYY7gWQ0SqAbUUreeg0OpqDigc9FaBVUjzQZjJpUs4AVeoAOHPUpCQ5mwbaxHSOYAWdjIC4xdPE7VrWl3sG1kiA1FnNKf+1g22CKNpEfnrQGFRqMHCT5gz0FZMDZAa+15cgFs5Q5ktA10QvVUG+0bkB68tYb+hmYejwdp/BZdzKKeC3hOZm51aGJegum1NRzeDDYkY/EiYecgjYKt0wGJH7VLjXzloZVmM8hNsvN1kAGvmZl4ePCN3UYT58pQSUM2nSEoa5BDnca/DMkOobIdwlOpW1RxBF4SwF0hjDAneEle91oh/KBkkI8gyI0HquOhdraDQJEYK8oWXfAFPAug/WJWHGoJJjqztm1rt6CND26ogrYmhlCES1Nha935bPyfhjN0BgN6MLJD38sKQTB8gEf99pf2oWAFnMTOp4gjo6kBbTagtMMqWLeDrykrVk6AWxnQRY97oOlBtWrdoocW6xg1jkAL8wp7CiVynjUIf3z98gXYs39gFaK1xoaGesLWYwl7wSiIvGAlnBZFsR4LOLEpZiOhUpi3yuwF04pKCyYF4yBY2PWYMk6sbR/Ltp3yrW1T/ovjn56kPOk2sat9URQjVXYovTWp2LbZCTauR2FO7ORwDh6NAgmvg+1BttYg+ckv/tceXg9VhahQgXVTPLxn0GhUGsrVsKntlDdFVRrO0m661qH3cjNdI/hp0kwjPo6ega2kVau2NJdowmsDlCGYwh6N8i+jqaeR3Tr5VXvw57rvUYGuo8fiUlPAMwOEKzpt6pzDfh878oUsfFC09o4j+CCN8lO3SGtNi0SoHwLYOlYAWQjzGltlOzCRVvT9FYRjf37DTnJSWoXktPRwCpirSj9ZhQce753t+kD0Ys1G0hrVUZlpeQh4GZLV+8O4eWyN0jSp0gi2DUZMj588HyMbHyEmhNIET6Bq2foU7/fSbBLm3r1pLRYmLapUr4DjaexEWvpzVBAsyL539gLTvkMrdCEM0Y5UpErDke3PzvbogkaK2tglF2TmVSYZgpdkNH1KU4HmlNNmI9g48sVQwdIsFGyMY6Wt5MgO5CWatFJ56KxD8pg0gNK1eprwX8V474dQkiPkBtMKJuFsR0tqXXsMnKKfwrLVBj0E2kkqa4LUBmQEX8CfaU3wKF3VxKgyNsYGn/JitcPAoaVvF4v8CjppeIIRn04b3Q2dYOXqkIs2ATdIU4kLlsaXyt/kSQUC9u+97FBSF3vB0MTOTskhNFkEi/UVOifY+nAI/n9wmG+wbYV5NRjaSBRF36eGTGUVrSS3hgwXjHYsMvEd4cM4Gzw6Vp6ye3Ai/bkwz2nz1yZY2pMYZ/fglaXD1P0Yamd6U6bh08SbOhcMq8bCOfYBhBhWq2+w/gPsaEPRBuGf0NAh4KiCh6vVaiXYCEePwM+LrTBxX4W0Cj0ShirlfzOBTCATyAQygUwgE8gEMoFMIBPIBDKBTCATyAQygUwgE/hyCQhDT9ngm9X3v/8u3r73UA2hgB8xPsLr0hPOg0cDdMN2uuMt2JneTLewp3vcb93YXu60P/z2/oMxPhDY6AsEHeDqtjo9mll/ufzNFxx72fZMIBPIBDKBTCATyAQygUwgE8gEMoFMIBPIBDKBTCATuCLww9f0O9xH8Re0tb4sp1+X0x3Z6SffgqUfzlb5T0aQEWQEGUFGkBFkBBlBRpARZAQZQUbwmyD4z7/+/dbrmfH93gt0utaohDlOrzur9PMiek24sl2HJpTQ7Uh84Ob7nD/klFNOOeWUU0455ZRTTp99EvNzK8ZJpc9BK30gNToSBZMeHNaDR5VkmAwphNmaXhFw0pSzqIsjCbFHIkqwSehbaZZWSUXKkKwcyA1pC211aEiGKjToEWo5tIE0w+grRmwFGtsqT1JD1EyZ9Lyi2F0SJqupJklXdfRcjd508CQgRW9JrEe25sxXDXaSxAfxUlZRhZBkgVg5ySkxfiDIRMViG/RhKiadkzvGSXzoWcDOs/I+Z528nP7zYMWZTvl7Js3uZc3K0/1cOUk23ehDq4MOknYQlZEhoDOsZH87PT76qzz6ZXX0/d+P1vv7/OFq/B0b+dTs0vxSlZSKSM9nllBjaypsbXtbP3PhpDwYi5IQERW9TbqKTcpV1zjRM0yqMmGahjJSv7v+gO/IJ5W2WwrzK2Gzg6sz8QXr1ODSRWzyzaAdKjJaKzaR4SzazJM9a/4+e0a+YPysveRQzjpfn+qq9GYPEZ4UtEhAa6Y6qWeRn5J2FpW7RpzHWfGOC/QuEV2awypJOjGqQ0pZ5IZrzeUYmekvITjFNl8oftRMjtJinxodpOdF/rvmJB5lxFhJKmLztWmixPlHwou3V5u1Cg+u/t9PaRKBjA6YNCAPbL/h2kUZknH2VJIAaaw5iTTerEnzhUR0b1vv5u74Uv2zXfWO/fkH7Lz77WBm+tlCWSQwI5qkgHlLBNw9mamrzxbMIuoZwZCm52+CJXb0ASjr8fqMTGfGD1SjDdHpX3MEvX4gmpbj6yez206XH7Pj8LSa8Thj+UGI8mteSeq7t/olnsNu2d4U+srpntRaWcmedH3YkRxraLQH2oDo2wTRBGVJANkGGDy9glyQBfMplQqy8mphfbvR4+mrQdQs5qRVTTKTJKhawEd2GKPhrq2YZt5dNzsvdXfd7rzD3NLufOJ7x4Z21weBKdzePuTz5KQ4B7qejp0zCL4M/XD1/MAk/aSZPcYvhCf2HI1n5Xer1SqekPp2F6nhZWAlO5S+JqHeJFZMoUxfWMVy4JvyF/XreLZLmRT/VHgv4qGNPgpWyQC1YFEOeyFOl07X4zpKvcpNPFRo0w+BlQ+/XX3HmR1CPwRWPvh2HMf/BgAA///CWGQnpF8AAA==
  parts: 1
  size: 24484
  task: finished
---
apiVersion: reins.dev/v1alpha1
kind: Artifact
metadata:
  creationTimestamp: '2027-01-02T08:31:29Z'
  generation: 1
  labels:
    reins.dev/task-uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  name: call-f878dea52ebc7d0a50b4f2b3-3
  ownerReferences:
  - apiVersion: reins.dev/v1alpha1
    controller: true
    kind: AgentTask
    name: finished
    uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  uid: 2faf6ac2-a6ee-49e2-a028-585198643efb
spec:
  data: H4sIAAAAAAAE/+yc6W4cuRHHX6VAB9gvnN6xV0Z2O4YBwbAXTrz2whYQJKISUN3V08z0FHtJtkazkwHyNHmwPElQZM+hw9b6wEKAyQ+WzOZVvyoe6uO/Fg5/GdAHUa6FX/mAC1GKv9kBKu3cCuwQQEPQfg6NdaAJLE0q3XWANDOE6OB8BZXuOkMzCNZ2XoIhcHag2hdw3AR0gLpqwdmBaljZATwimODBoR+64EFTDX2nCUKLQHgZCkUT+FGHFh3ghamRKoRzbKxDWNkBKktVN9RYwM9DAEM19kg1UgAeiQfDw0SIgyghtLgCNxBn99rprsOuUDSBlw1o4BrQaNN5CQ51zcUBnYvW1lC1mmYYM7lkAa/xAh047FEzGs6EZWs9QjIH2MJWX2Ds4lmqbqlbwbLVITYUcWo/97FssEUaSY/OW4IayaAHDT5gL6G2QDZAZ+08uQCWegU62gYmoXphyPgWtAdvLfHP0G7H40GTX6KLWdxzAa/YzKUJbcxLML2xJOGXwYZkLF4k7BI01bB0JiDz43a5kW88dJpmg54lO98FHfCamYmHB9/aZTRxWxkqTWzTOUJtCSU0afy7IdkhVHaB8EKbDus4Aq8Z4KpQpOgEL9nr3tQIT2od9FMIeuaB63honF1A4EiMFXWHLvgCXgYwfmdWHGoJFJ3Z2K6zSzDkgxuqYCzFEIpweSosrZtvjf/LcI6OMKAH0gv0va4QlMBHOOmXv3ZHShRwEjsfI46N5gYMzaA2Dqtg3Qq+5axYOQHudEAXPe6BpwfXakyHHjpsYtQ4Bq3oLfYcSuw8Swh/fvfmNdjzf2EVorVkQ8s9YeexhLUSHEReiRJOi6I42xRwYlPMRkKloitl1kqYmksroZWQoERY9ZgyTqztnumuG/Ot7VL+6+Ofnqc87Waxq3VRFBuu7FB7S6nYsl0psTnbKDqxo8MleKQaNLwLtgfdWUL2k9/533h4N1QVYo01WDfGwwcGjVSnoeyHzW2nvDGq0nB27aZrC/Rez8ZrDD9NmnHEx9EzsNS8ajWW5xJPeEPAGUrU2CPV/k009TSyO0t+NR783PQ91mCa6LG41BTwkoBxRaeNnUtYr2NHvtCFDzWvvZsN+KCp9mO3yGtNh0yoHwLYJlYAXSh6h11tF0CRVvT9HsKxn9+wk52UViE9Lj2SA2Zf6Sdb44HHe2cXfWB6sWareY1acJlxeQh4GZLV68O4eWapNjyp0giWLUZMz56/2kQ2PkJMCDUFz6Aa3fkU7w/SbFL04MG4FitKiyrXK+B4HDuT1n6ONQQLuu+dvcC07/AKXShi2pGKrtNwdPezsz26YJCjNnYpFZu5z2RD8JKN5t/SVOA55QzNlNhs5M5QJdIsVGITx8pbycQO7CWetLr2sLAO2WOaALXrzDjhv4nx3g+hZEfoGaYVTMP5ipfUpvEYJEc/h2VnCD0E3kkqS0EbAh3BF/BXXhM8ale1MarIxtiQY16sdhg4vPStYpHPoJOGpwTzWRgyi2GhRDk95GIo4Ax5Kkkl0vhS+Zs8uUDA/oOXHWruYq0EUuzslB3Ck0WJWL9G55Q4OxyC/w0O8y12naK3A/FGUnP0fWrIVLbmleTWkJFK8I7FJr4nfIQUg0cnylPxAE60nyt6xZu/oWB5TxJSPIC3lg9TD2OonZtZmYbPE2/sXAmsWgtz7AMoNUyn32HzJ1jxhmII4d/Q8iFgUsHRdDqdKrGByVPw28VWUdxXIa1CTxVxpfxvJpAJZAKZQCaQCWQCmUAmkAlkAplAJpAJZAKZQCaQCWQCXy8BRfyUDb6b/vDH7+Ptew/VEAr4EeMjvEV6wnnwaIBv2I53vJU4N7PxFvZ4j/vKje3dnfajxw8fbeIDgZm5QDAB9rfV+dHM2dfLn77i2Mu2ZwKZQCaQCWQCmUAmkAlkAplAJpAJZAKZQCaQCWQCmcCewJNv+T3cp/EN2sZcluPb5XxHdnzlW4n04myVf2QEGUFGkBFkBBlBRpARZAQZQUaQEWQEvwuC//3nv1c+z4zf916gM43BWtFx+ty5Tq8X8WfClV0skEIJixWLD9z8nvNJTjnllFNOOeWUU0455XTvk9o+tzpQgXkUn2GxutBtMjCVDtDcqe/COjGHbb9s4t8RWwm3pIYVs1j9bafYRna5/6MjFYpKb2SDhL47kPRLYnyFOJPCVy0uNAsO4qWuovIgSwGJcpRQEvJAhImL8RcS8ZexmHZOr4RkwaGXARdelA+lWOjL8T+PplKYlL8WmlZvGlGerreVk0zTjT5MzT2NHSS9IC6jQ0BHohT/OD2e/F1Pfp1Ofvjn5Gz9UB5NN38QGzlW2TW/q8rqRKzhs5VNE2dc2Nrutn62hZPaYCzK4kNc9Da5KjGqVV3jxM8tucpVKzbc76o/4LuRozLbLYXlXszs4OqW+A7r2OBo7Yb7YCFJ47Bmo00tRjJSRJtlsudMfsiejdxhvNdeOviA51Ndlb7mYcKjahaLZm2pjopZ7Kekl8XlrhGXcVa85wJ/P8SXtmGVZJwE12F1LHbDteZyjGzp70JwjG25o/hRMznKiX1qdLCGF/vvmpNklA4TJSuHba+NEyVP6RvuYuHH6IBR9/Em0L1rd2qQQooXmkVHY81RmPFmTZ4v71vvtt3JXfV7u+od+/kddn757WDL9N5C2cleRjRJ9fKWCPjyZMau7i2YnZBnBMM6nr8LltjRHVDObpxA0pnxjmq8ITrzOUfQ6weicTm+fjK77XT5MTuOTKuZjDNWHoSovOaVpLh7q1/iOeyW7a1GXznTs0KrKMXzRR9WLMEaWuOBNyCWLGWaUFsWPbYBBs+fHRdswfaUygVFuV+ErzZ6fKhTLFmfmqUlWUS1gI/sMEbDl7ZinHlfutntUvel293uMLe0uz3xvWdDSyq7/s1hhHzO2X4Mt6uHfJmcFOfAoudj5xaE3A39cPW8Y5Je32s5Fv2dleIfhCd2juRF+f10Oo0npL5bRWp4GUQpDqSvd8rXLCvLmtAHwr58kIgf5o/clSjVHnC8MhoYr+xEnM/NbC/jrFj7Okq76lk8UBjqhyDKo8fTx1LYIfRDEOWjo81m8/8AAAD//8snqXuUXwAA
  parts: 1
  size: 24468
  task: finished
---
apiVersion: reins.dev/v1alpha1
kind: Artifact
metadata:
  creationTimestamp: '2027-01-02T08:31:24Z'
  generation: 1
  labels:
    reins.dev/task-uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  name: files-44ec2caaf7c2a25cbf3c7ab93d1fb1a0
  ownerReferences:
  - apiVersion: reins.dev/v1alpha1
    controller: true
    kind: AgentTask
    name: finished
    uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  uid: fb9196d8-1f9e-4bf7-8b62-cd4ac8029003
spec:
  data: H4sIAAAAAAAE/wAgAN//W3sicGF0aCI6ImYiLCJkYXRhIjoiYTJWd2RBbz0ifV0BAAD//y5TQ98gAAAA
  parts: 1
  size: 32
  task: finished
---
apiVersion: reins.dev/v1alpha1
kind: Artifact
metadata:
  creationTimestamp: '2027-01-02T08:31:27Z'
  generation: 1
  labels:
    reins.dev/task-uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  name: output-96883f459f5cb62b4b6ccc691c77d1d2
  ownerReferences:
  - apiVersion: reins.dev/v1alpha1
    controller: true
    kind: AgentTask
    name: finished
    uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  uid: 3ab1165c-8d24-4b92-97e6-7173f8923bdf
spec:
  data: H4sIAAAAAAAE/+zWMQpCMRAE0LtMncLfLnbW3sAmuBMISAKbjQji3QVPYTHvFO8NvnpephN2KljpcycMZxERERER+Xu3gd/iGQEDCnxHzT7HdcGOoyBjj3tNOqzVx2LBk9Fbp8MyNj/fAAAA//8rnz/AEgwAAA==
  parts: 1
  size: 3090
  task: finished
---
apiVersion: reins.dev/v1alpha1
kind: Artifact
metadata:
  creationTimestamp: '2027-01-02T08:31:24Z'
  generation: 1
  labels:
    reins.dev/task-uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  name: output-b496d392c030fd29d3ecab7bfb9041bd
  ownerReferences:
  - apiVersion: reins.dev/v1alpha1
    controller: true
    kind: AgentTask
    name: finished
    uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  uid: a4d1c110-26ab-4f21-a7da-55b1d5a73f9f
spec:
  data: H4sIAAAAAAAE/+zQPWrrQBhA0b18tR7Ysh8m04XU2UGa8fyAwMggjSAQsvdAso3TXLjt+Yr2uYy3Z22RTlPsoz6PESkey9o+ViVAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECDwJxBT7KO2bYsUMUU9tjyW5/q+R5qvU4ztWEserUbq+bG3KfryaPvrNpaey4gUv//vem1lLjn3W5nz/L/c+6Xc8v3lUs/9fs6n+P4JAAD//+LeRykBvAAA
  parts: 1
  size: 48129
  task: finished
---
apiVersion: reins.dev/v1alpha1
kind: Artifact
metadata:
  creationTimestamp: '2027-01-02T08:31:24Z'
  generation: 1
  labels:
    reins.dev/task-uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  name: request-aa0a7899885d3725451dbb2a848349ac
  ownerReferences:
  - apiVersion: reins.dev/v1alpha1
    controller: true
    kind: AgentTask
    name: finished
    uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  uid: 86d53ed9-d0cc-4337-ad66-1d87735c2abe
spec:
  data: H4sIAAAAAAAE/+zWsW6rQBAF0F9Bt14/sWtgYfWaJ70iH+AqIcUAY1jZsGgXOZYs/3vkJkmRD0ikOeXoanTLe8PJLwMc/q1rDBc6QyFx9HSG0wqbnxkOJjd2l+tdbg557fbameKPtnllzTMU+Lr6yAlfcvvvcjOnROPj3zZxdgjhnPUTLSNnC/OQMvqs0Id5pkevF3A/BSj8FUIIIYQQQvx4eFWgOCY43FpsfN1auFbmvBBCCCGEEL9AizsUok8nODz5cYLCGvni+Q0OHR9D5HbBx/G/HzltcEgTmbJyja7yoeh4X/R11ZTdoK0hW/W2t01VlbVlKqkYmkbTYExf2850jaZjWRA13HVQoHWN4cIxwen7ewAAAP//Tyopc8AYAAA=
  parts: 1
  size: 6336
  task: finished
---
apiVersion: reins.dev/v1alpha1
kind: Artifact
metadata:
  creationTimestamp: '2027-01-02T08:31:21Z'
  generation: 1
  labels:
    reins.dev/task-uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  name: step-c167b02a7afb8a4fe3fe1d9589726b22
  ownerReferences:
  - apiVersion: reins.dev/v1alpha1
    controller: true
    kind: AgentTask
    name: finished
    uid: a4170b01-42f7-41ee-9e5d-f457d1d19458
  uid: 3cd2d7cd-713f-4e42-9d15-eca6ecbfe204
spec:
  data: H4sIAAAAAAAE/+zQMYqDQABG4bv8tYWw3bR7hS1txHVdYciExIBBvHvIMQJf84pXfkfW35T8rXu6bM/rnJKf1ur3WOv7tFZTMv2Pl2VOl/G23FOObPO+pWR49P3XNCgBAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIECBAgAABAgQIfLhAzvMVAAD//80zgmqRRgAA
  parts: 1
  size: 18065
  task: finished
