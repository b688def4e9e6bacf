# Objects as they have been stored since Reins gained shared Agents, Memories and Slack links. Never edit this file.
apiVersion: reins.dev/v1alpha1
kind: AgentTask
metadata:
  creationTimestamp: '2027-01-04T17:08:30Z'
  generation: 1
  name: pinned
  uid: b7b12189-288a-4118-9bff-7e312cc99332
spec:
  agent: default
  input: Is anything failing?
status:
  activity: Idle
  agent:
    name: small
    namespace: reins-shared
  calls:
  - completionTime: '2027-01-04T17:08:30.315720Z'
    error:
      message: 'calling model.invalid: dial tcp: lookup model.invalid on 10.213.0.2:53: no such host'
      reason: ModelUnavailable
    inputTokens: 0
    model: none
    number: 1
    outputTokens: 0
    purpose: Plan
    retryTime: '2027-01-04T17:08:31.315720Z'
    startTime: '2027-01-04T17:08:30.248742Z'
  - completionTime: '2027-01-04T17:08:31.333766Z'
    error:
      message: 'calling model.invalid: dial tcp: lookup model.invalid on 10.213.0.2:53: no such host'
      reason: ModelUnavailable
    inputTokens: 0
    model: none
    number: 2
    outputTokens: 0
    purpose: Plan
    retryTime: '2027-01-04T17:08:33.333766Z'
    startTime: '2027-01-04T17:08:31.316998Z'
  - completionTime: '2027-01-04T17:08:33.345906Z'
    error:
      message: 'calling model.invalid: dial tcp: lookup model.invalid on 10.213.0.2:53: no such host'
      reason: ModelUnavailable
    inputTokens: 0
    model: none
    number: 3
    outputTokens: 0
    purpose: Plan
    retryTime: '2027-01-04T17:08:37.345906Z'
    startTime: '2027-01-04T17:08:33.334482Z'
  conditions:
  - lastTransitionTime: '2027-01-04T17:08:30Z'
    message: 'The model is unavailable, and will be tried again: calling model.invalid: dial tcp: lookup model.invalid on 10.213.0.2:53: no such host'
    observedGeneration: 1
    reason: ModelUnavailable
    status: 'False'
    type: Ready
  - lastTransitionTime: '2027-01-04T17:08:30Z'
    message: 'The model is unavailable, and will be tried again: calling model.invalid: dial tcp: lookup model.invalid on 10.213.0.2:53: no such host'
    observedGeneration: 1
    reason: ModelUnavailable
    status: 'True'
    type: Reconciling
  message: 'The model is unavailable, and will be tried again: calling model.invalid: dial tcp: lookup model.invalid on 10.213.0.2:53: no such host'
  modelDownSince: '2027-01-04T17:08:30.315720Z'
  observedGeneration: 1
  pausedMs: 3001
  pausedSince: '2027-01-04T17:08:33.345906Z'
  phase: Running
  progress: 0/0
  setupArtifacts:
  - setup-b92cde40c5de0d610c6d7f6203c9823d
  startTime: '2027-01-04T17:08:30.248742Z'
  updateTime: '2027-01-04T17:08:33.345906Z'
  usage:
    inputTokens: 0
    modelCalls: 3
    outputTokens: 0
  waiting:
    for: Model
    message: 'The model is unavailable, and will be tried again: calling model.invalid: dial tcp: lookup model.invalid on 10.213.0.2:53: no such host'
    reason: ModelUnavailable
    since: '2027-01-04T17:08:33.345906Z'
---
apiVersion: reins.dev/v1alpha1
kind: Artifact
metadata:
  creationTimestamp: '2027-01-04T17:08:30Z'
  generation: 1
  labels:
    reins.dev/task-uid: b7b12189-288a-4118-9bff-7e312cc99332
  name: call-1f214f8ad81a5a8479d84026-1
  ownerReferences:
  - apiVersion: reins.dev/v1alpha1
    controller: true
    kind: AgentTask
    name: pinned
    uid: b7b12189-288a-4118-9bff-7e312cc99332
  uid: 3d91dc7f-9145-47ce-bc85-0be4f9a0ec96
spec:
  data: H4sIAAAAAAAE/+RZe2/cuBH/KgOmwN0VtLBOrr2rULQwjOTgNi+cXRzayC1oaXbFWjtUOJQ3W3e/ezFDaXf9SJw0PSBt/0k2Imc485vfPMhcm4hvB+RkymvDa064NKX5cxigdjGuIQwJHCTHlzAPERxBoIPadR0gLTwhRrhYQ+26ztMCUggdW/AEMQzUcAFH84QR0NUtxDBQA+swACOCTwwReegSg6MG+s4RpBaB8F0qKjqAH1xqMQJe+QapRrjAeYgI6zBAHajuhgYLeD0k8NRgj9QgJRBLGLyYiaBGlJBaXEMcSD73Lrquw66o6ABO5uBAJGDufMcWIrpGtgPGqN42ULeOFqgfZWcBL/EKI0Ts0Qk08hFWbWCE7A6Ih627Qj3iOIsH6tawal1SRQqn40vWvSkU2ZIeIweCBskjgwNO2FtoAlBI0IVwmUMAK7cGp76Bz1A98+S5BcfAIZD8ndrJHgZHvMKon+TkAp6LmyufWv2WwWQfyIKjBlbRJxSsRIcIfMXQOVoMbpF9Ok0u4S2Xsu8M3IaVujMJQ+1I7L9AaAKhhXm2dXt8GFIdlgjPnO+wUQvYCVjroqKKzvCdRJh9g/DbxiX3O0huwSAyDPMYlpCEdSroOoyJCzhJ4BnwamSOoF8CaeDmoevCCjxxikOdfCCliwJZ0Y/YS6AEmkAIfzh99RLCxd+xTqqfQmo9LQA7xgLOQo6+nl9WdF0ZcbEyJcxdx2ihMhJDli9vrivjG/lVGVcZWUvrXjdX5iyE7th13fg9hC5vfHn04mn+5uJC1VwXRbER4YiOA+Vtq3Zdmc35pqKzMOJrgZEacHCaQg+uC4QCC2/h9gynQ10jNthAiCP8N71IcXi/E0hNNm3nhpyVv41BzeZtz8lrU1hkUVARiOT3Fpe3Q0i6WplViI3EuvfYAL5zderWOehSP8KQ+iGJ64LIjsdZ27EbGJ+FYbJzicxuoYoFRIWrxT36CyY7IQsvc7R/ioEWFk5oOuAKwc+V4BPrxxwV8uv3Wo62Auur1GKctksy5byfhwgUoPFuQYE9F/CDqB2rUZJCQYgNg+v7GK5cp/5We9gJ64qKjrRKwMoJHqI1aSnyNAo02CM1/EoxeaMQn+c09wx86fseGzFP2K5FsIATAmGbEn7EzML1tR7EhSs4NdIVNhvg5Kjh8ViUKtjhGBQIcxUAV1R0il0TluoRNiVcV3ucOeLLTIvxKImdhCfj5MaiaG8KvQgN7iVMH8OyT1vJ1kn1XMqesZglfJey1zfOPg7UeCkB2YJViwrT8dPnG8WGFcQMoaPEApRmtlamRyBpyxUdKWDDEknLjhTuKFVioA4565AcEcQX/grHMitFaYyW1ptfgotSs98OPmJTVPToEbwdMK4POLk0cEWnbVgxrFpft7AK8bILrmELpxivfC0dQ9poENJEhBZdl9q1hT6Giw6XDHMfOWnxv0Igt9RQQQog7VjK9aqV+MkK967O/E1aUBqJ6tS/PC1YbZXWp5YKXUoVtPqniqsD0lAPxjSlH9E1DMsQUdjhCNDFzmNUonylpakfUilBdwvMae7gYp1k/5wxaUaJpZ0n5JwmdaDkPIHTIBfwk9RuRhfrVhlMQdXb8ZuKqef9oCSVprDWLUU1OhL0MPjaU8IFRpgVxTeTvNWt8mdEt4SvpcJLOlTmn/oTY6zMN9K4nrs0usZbhOe+UwN0cpC6Bx26Kxw7EGtUhTmNj1inEHMLlGlsFeKlZLV4/8fhAiNhQt6hra0mRGwqUxhrBsZoyjfmEZw5vqzoRNJ5nZuXpLmnxe8r+vqIL6X6E7wI1Lg1PJ49/u5gdngw+xZcgsPvytn38Kez4+IbY83rbhzQlEd5tpI4ikVS2Apzbg3XLS6dzJJarOWHo/WruSnfXGvSm9LkfmqspG2PMXlk2SetU/6uA3EypfSejdXmoMuSQaY0Lka3NtYsPZ0kXLIpD61Zune7f/j8+aHjfCOHjVpZE1ZMcilhJFOav745OviLO/jH7OA3fzs4vz603842vzAbO4ps1W9FkYalQC5N0Jxv7NQD7ztmu3fqwMaaZzr/qOTUIfdE7/o92/f7if1Yv4V1e3pH8zc2d917VjZWrwhSlMQ9lZ92n1vjmlxCXfc67sKpVVJEp54Z6K5qu8Vh13WNNS/32q6xZr/vGmu0oSpKY8O4q1fOlVvNZLIXrRrpXVDsVvwhH275rzSdePmArN2y5OM4n1GblO84djf4N0j/eLYX/Y9Nt5+N/0d8+UB47G4q+aCTNxh+w0kNZjmR15oH0/Z2FPcpMfHoc4P5syG6nXYU1zzs7AG3S+E8qfCrLwLW0c4vFtXt8Keoyuz35WOqVn6xiMo4LLdYBVQusXcB3ZX8/dFWBWSIFIEPNJTbI4OMqiJysxxsrC7oEHrP6raFT0VZC7xcpu9u1hb7HGmRWlMe/nr2pZUuBdlm6P43aLF3Yfh3WZHHdwnm0pNfylQ2m8Y2M870EvR8SZB9d/ijQ86u/+4qLOvYL0vTCJdvwzoRyPAvYbil7v+UcOd3mu6njE4yQAvstQZyRPQ9U5RES0vHuG0alz7jJrCN2XaCE2NI5tEp8NtqZ/PIb3XysXvd2t7qMfnJTsgzGjrqlMNCuLdaNsh19L28UZjSPF32aS2PEKn1nN8UpmeWJshtMCQYGOUxU5ROFfXmaTJ97Ss92n/ltPJ2PD1gFPCJB2p7ugeyz/JinCP+02pxfBzeU/yJvBHa7Unvgqnvl/esaKPJzzv/JTep21z5RD6Mr8B3odiNAe+5AX9okr2d1hPwt/Hdn/HH1LM3OqbNhNWpYtlLDd+Swu5fXHd3xf37487EBzrvbbuEN/ygkI4eZ+ESiU35/Wwms4f+r5SgWXeO2ZTmLDpijyS2T9eY0si7nLwi6Qto4enKdb4p5bG5g1T3pf5f0tDfXIdAcDgrHh8+KWbF4/JXT0p9OhvqFtrAyWw2/woAAP///R/hdiscAAA=
  parts: 1
  size: 7211
  task: pinned
---
apiVersion: reins.dev/v1alpha1
kind: Artifact
metadata:
  creationTimestamp: '2027-01-04T17:08:31Z'
  generation: 1
  labels:
    reins.dev/task-uid: b7b12189-288a-4118-9bff-7e312cc99332
  name: call-1f214f8ad81a5a8479d84026-2
  ownerReferences:
  - apiVersion: reins.dev/v1alpha1
    controller: true
    kind: AgentTask
    name: pinned
    uid: b7b12189-288a-4118-9bff-7e312cc99332
  uid: f73d73af-ca10-425e-b211-d0dd3907afa9
spec:
  data: H4sIAAAAAAAE/+RZe2/cuBH/KgOmwN0VtLBOrr2rULQwjOTgNi+cXRzayC1oaXbFWjtUOJQ3W3e/ezFDaXf9SJw0PSBt/0k2Imc485vfPMhcm4hvB+RkymvDa064NKX5cxigdjGuIQwJHCTHlzAPERxBoIPadR0gLTwhRrhYQ+26ztMCUggdW/AEMQzUcAFH84QR0NUtxDBQA+swACOCTwwReegSg6MG+s4RpBaB8F0qKjqAH1xqMQJe+QapRrjAeYgI6zBAHajuhgYLeD0k8NRgj9QgJRBLGLyYiaBGlJBaXEMcSD73Lrquw66o6ABO5uBAJGDufMcWIrpGtgPGqN42ULeOFqgfZWcBL/EKI0Ts0Qk08hFWbWCE7A6Ih627Qj3iOIsH6tawal1SRQqn40vWvSkU2ZIeIweCBskjgwNO2FtoAlBI0IVwmUMAK7cGp76Bz1A98+S5BcfAIZD8ndrJHgZHvMKon+TkAp6LmyufWv2WwWQfyIKjBlbRJxSsRIcIfMXQOVoMbpF9Ok0u4S2Xsu8M3IaVujMJQ+1I7L9AaAKhhXm2dXt8GFIdlgjPnO+wUQvYCVjroqKKzvCdRJh9g/DbxiX3O0huwSAyDPMYlpCEdSroOoyJCzhJ4BnwamSOoF8CaeDmoevCCjxxikOdfCCliwJZ0Y/YS6AEmkAIfzh99RLCxd+xTqqfQmo9LQA7xgLOQo6+nl9WdF0ZcbEyJcxdx2ihMhJDli9vrivjG/lVGVcZWUvrXjdX5iyE7th13fg9hC5vfHn04mn+5uJC1VwXRbER4YiOA+Vtq3Zdmc35pqKzMOJrgZEacHCaQg+uC4QCC2/h9gynQ10jNthAiCP8N71IcXi/E0hNNm3nhpyVv41BzeZtz8lrU1hkUVARiOT3Fpe3Q0i6WplViI3EuvfYAL5zderWOehSP8KQ+iGJ64LIjsdZ27EbGJ+FYbJzicxuoYoFRIWrxT36CyY7IQsvc7R/ioEWFk5oOuAKwc+V4BPrxxwV8uv3Wo62Auur1GKctksy5byfhwgUoPFuQYE9F/CDqB2rUZJCQYgNg+v7GK5cp/5We9gJ64qKjrRKwMoJHqI1aSnyNAo02CM1/EoxeaMQn+c09wx86fseGzFP2K5FsIATAmGbEn7EzML1tR7EhSs4NdIVNhvg5Kjh8ViUKtjhGBQIcxUAV1R0il0TluoRNiVcV3ucOeLLTIvxKImdhCfj5MaiaG8KvQgN7iVMH8OyT1vJ1kn1XMqesZglfJey1zfOPg7UeCkB2YJViwrT8dPnG8WGFcQMoaPEApRmtlamRyBpyxUdKWDDEknLjhTuKFVioA4565AcEcQX/grHMitFaYyW1ptfgotSs98OPmJTVPToEbwdMK4POLk0cEWnbVgxrFpft7AK8bILrmELpxivfC0dQ9poENJEhBZdl9q1hT6Giw6XDHMfOWnxv0Igt9RQQQog7VjK9aqV+MkK967O/E1aUBqJ6tS/PC1YbZXWp5YKXUoVtPqniqsD0lAPxjSlH9E1DMsQUdjhCNDFzmNUonylpakfUilBdwvMae7gYp1k/5wxaUaJpZ0n5JwmdaDkPIHTIBfwk9RuRhfrVhlMQdXb8ZuKqef9oCSVprDWLUU1OhL0MPjaU8IFRpgVxTeTvNWt8mdEt4SvpcJLOlTmn/oTY6zMN9K4nrs0usZbhOe+UwN0cpC6Bx26Kxw7EGtUhTmNj1inEHMLlGlsFeKlZLV4/8fhAiNhQt6hra0mRGwqUxhrBsZoyjfmEZw5vqzoRNJ5nZuXpLmnxe8r+vqIL6X6E7wI1Lg1PJ49/u5gdngw+xZcgsPvytn38Kez4+IbY83rbhzQlEd5tpI4ikVS2Apzbg3XLS6dzJJarOWHo/WruSnfXGvSm9LkfmqspG2PMXlk2SetU/6uA3EypfSejdXmoMuSQaY0Lka3NtYsPZ0kXLIpD61Zune7f/j8+aHjfCOHjVpZE1ZMcilhJFOav745OviLO/jH7OA3fzs4vz603842vzAbO4ps1W9FkYalQC5N0Jxv7NQD7ztmu3fqwMaaZzr/qOTUIfdE7/o92/f7if1Yv4V1e3pH8zc2d917VjZWrwhSlMQ9lZ92n1vjmlxCXfc67sKpVVJEp54Z6K5qu8Vh13WNNS/32q6xZr/vGmu0oSpKY8O4q1fOlVvNZLIXrRrpXVDsVvwhH275rzSdePmArN2y5OM4n1GblO84djf4N0j/eLYX/Y9Nt5+N/0d8+UB47G4q+aCTNxh+w0kNZjmR15oH0/Z2FPcpMfHoc4P5syG6nXYU1zzs7AG3S+E8qfCrLwLW0c4vFtXt8Keoyuz35WOqVn6xiMo4LLdYBVQusXcB3ZX8/dFWBWSIFIEPNJTbI4OMqiJysxxsrC7oEHrP6raFT0VZC7xcpu9u1hb7HGmRWlMe/nr2pZUuBdlm6P43aLF3Yfh3WZHHdwnm0pNfylQ2m8Y2M870EvR8SZB9d/ijQ86u/+4qLOvYL0vTCJdvwzoRyPAvYbil7v+UcOd3mu6njE4yQAvstQZyRPQ9U5RES0vHuG0alz7jJrCN2XaCE2NI5tEp8NtqZ/PIb3XysXvd2t7qMfnJTsgzGjrqlMNCuLdaNsh19L28UZjSPF32aS2PEKn1nN8UpmeWJshtMCQYGOUxU5ROFfXmaTJ97Ss92n/ltPJ2PD1gFPCJB2p7ugeyz/JinCP+02pxfBzeU/yJvBHa7Unvgqnvl/esaKPJzzv/JTep21z5RD6Mr8B3odiNAe+5AX9okr2d1hPwt/Hdn/HH1LM3OqbNhNWpYtlLDd+Swu5fXHd3xf37487EBzrvbbuEN/ygkI4eZ+ESiU35/Wwms4f+r5SgWXeO2ZTmLDpijyS2T9eY0si7nLwi6Qto4enKdb4p5bG5g1T3pf5f0tDfXIdAcDgrHh8+KWbF4/JXT0p9OhvqFtrAyWw2/woAAP///R/hdiscAAA=
  parts: 1
  size: 7211
  task: pinned
---
apiVersion: reins.dev/v1alpha1
kind: Artifact
metadata:
  creationTimestamp: '2027-01-04T17:08:33Z'
  generation: 1
  labels:
    reins.dev/task-uid: b7b12189-288a-4118-9bff-7e312cc99332
  name: call-1f214f8ad81a5a8479d84026-3
  ownerReferences:
  - apiVersion: reins.dev/v1alpha1
    controller: true
    kind: AgentTask
    name: pinned
    uid: b7b12189-288a-4118-9bff-7e312cc99332
  uid: eb421734-239d-443c-b3c1-39c0b44f72b0
spec:
  data: H4sIAAAAAAAE/+RZe2/cuBH/KgOmwN0VtLBOrr2rULQwjOTgNi+cXRzayC1oaXbFWjtUOJQ3W3e/ezFDaXf9SJw0PSBt/0k2Imc485vfPMhcm4hvB+RkymvDa064NKX5cxigdjGuIQwJHCTHlzAPERxBoIPadR0gLTwhRrhYQ+26ztMCUggdW/AEMQzUcAFH84QR0NUtxDBQA+swACOCTwwReegSg6MG+s4RpBaB8F0qKjqAH1xqMQJe+QapRrjAeYgI6zBAHajuhgYLeD0k8NRgj9QgJRBLGLyYiaBGlJBaXEMcSD73Lrquw66o6ABO5uBAJGDufMcWIrpGtgPGqN42ULeOFqgfZWcBL/EKI0Ts0Qk08hFWbWCE7A6Ih627Qj3iOIsH6tawal1SRQqn40vWvSkU2ZIeIweCBskjgwNO2FtoAlBI0IVwmUMAK7cGp76Bz1A98+S5BcfAIZD8ndrJHgZHvMKon+TkAp6LmyufWv2WwWQfyIKjBlbRJxSsRIcIfMXQOVoMbpF9Ok0u4S2Xsu8M3IaVujMJQ+1I7L9AaAKhhXm2dXt8GFIdlgjPnO+wUQvYCVjroqKKzvCdRJh9g/DbxiX3O0huwSAyDPMYlpCEdSroOoyJCzhJ4BnwamSOoF8CaeDmoevCCjxxikOdfCCliwJZ0Y/YS6AEmkAIfzh99RLCxd+xTqqfQmo9LQA7xgLOQo6+nl9WdF0ZcbEyJcxdx2ihMhJDli9vrivjG/lVGVcZWUvrXjdX5iyE7th13fg9hC5vfHn04mn+5uJC1VwXRbER4YiOA+Vtq3Zdmc35pqKzMOJrgZEacHCaQg+uC4QCC2/h9gynQ10jNthAiCP8N71IcXi/E0hNNm3nhpyVv41BzeZtz8lrU1hkUVARiOT3Fpe3Q0i6WplViI3EuvfYAL5zderWOehSP8KQ+iGJ64LIjsdZ27EbGJ+FYbJzicxuoYoFRIWrxT36CyY7IQsvc7R/ioEWFk5oOuAKwc+V4BPrxxwV8uv3Wo62Auur1GKctksy5byfhwgUoPFuQYE9F/CDqB2rUZJCQYgNg+v7GK5cp/5We9gJ64qKjrRKwMoJHqI1aSnyNAo02CM1/EoxeaMQn+c09wx86fseGzFP2K5FsIATAmGbEn7EzML1tR7EhSs4NdIVNhvg5Kjh8ViUKtjhGBQIcxUAV1R0il0TluoRNiVcV3ucOeLLTIvxKImdhCfj5MaiaG8KvQgN7iVMH8OyT1vJ1kn1XMqesZglfJey1zfOPg7UeCkB2YJViwrT8dPnG8WGFcQMoaPEApRmtlamRyBpyxUdKWDDEknLjhTuKFVioA4565AcEcQX/grHMitFaYyW1ptfgotSs98OPmJTVPToEbwdMK4POLk0cEWnbVgxrFpft7AK8bILrmELpxivfC0dQ9poENJEhBZdl9q1hT6Giw6XDHMfOWnxv0Igt9RQQQog7VjK9aqV+MkK967O/E1aUBqJ6tS/PC1YbZXWp5YKXUoVtPqniqsD0lAPxjSlH9E1DMsQUdjhCNDFzmNUonylpakfUilBdwvMae7gYp1k/5wxaUaJpZ0n5JwmdaDkPIHTIBfwk9RuRhfrVhlMQdXb8ZuKqef9oCSVprDWLUU1OhL0MPjaU8IFRpgVxTeTvNWt8mdEt4SvpcJLOlTmn/oTY6zMN9K4nrs0usZbhOe+UwN0cpC6Bx26Kxw7EGtUhTmNj1inEHMLlGlsFeKlZLV4/8fhAiNhQt6hra0mRGwqUxhrBsZoyjfmEZw5vqzoRNJ5nZuXpLmnxe8r+vqIL6X6E7wI1Lg1PJ49/u5gdngw+xZcgsPvytn38Kez4+IbY83rbhzQlEd5tpI4ikVS2Apzbg3XLS6dzJJarOWHo/WruSnfXGvSm9LkfmqspG2PMXlk2SetU/6uA3EypfSejdXmoMuSQaY0Lka3NtYsPZ0kXLIpD61Zune7f/j8+aHjfCOHjVpZE1ZMcilhJFOav745OviLO/jH7OA3fzs4vz603842vzAbO4ps1W9FkYalQC5N0Jxv7NQD7ztmu3fqwMaaZzr/qOTUIfdE7/o92/f7if1Yv4V1e3pH8zc2d917VjZWrwhSlMQ9lZ92n1vjmlxCXfc67sKpVVJEp54Z6K5qu8Vh13WNNS/32q6xZr/vGmu0oSpKY8O4q1fOlVvNZLIXrRrpXVDsVvwhH275rzSdePmArN2y5OM4n1GblO84djf4N0j/eLYX/Y9Nt5+N/0d8+UB47G4q+aCTNxh+w0kNZjmR15oH0/Z2FPcpMfHoc4P5syG6nXYU1zzs7AG3S+E8qfCrLwLW0c4vFtXt8Keoyuz35WOqVn6xiMo4LLdYBVQusXcB3ZX8/dFWBWSIFIEPNJTbI4OMqiJysxxsrC7oEHrP6raFT0VZC7xcpu9u1hb7HGmRWlMe/nr2pZUuBdlm6P43aLF3Yfh3WZHHdwnm0pNfylQ2m8Y2M870EvR8SZB9d/ijQ86u/+4qLOvYL0vTCJdvwzoRyPAvYbil7v+UcOd3mu6njE4yQAvstQZyRPQ9U5RES0vHuG0alz7jJrCN2XaCE2NI5tEp8NtqZ/PIb3XysXvd2t7qMfnJTsgzGjrqlMNCuLdaNsh19L28UZjSPF32aS2PEKn1nN8UpmeWJshtMCQYGOUxU5ROFfXmaTJ97Ss92n/ltPJ2PD1gFPCJB2p7ugeyz/JinCP+02pxfBzeU/yJvBHa7Unvgqnvl/esaKPJzzv/JTep21z5RD6Mr8B3odiNAe+5AX9okr2d1hPwt/Hdn/HH1LM3OqbNhNWpYtlLDd+Swu5fXHd3xf37487EBzrvbbuEN/ygkI4eZ+ESiU35/Wwms4f+r5SgWXeO2ZTmLDpijyS2T9eY0si7nLwi6Qto4enKdb4p5bG5g1T3pf5f0tDfXIdAcDgrHh8+KWbF4/JXT0p9OhvqFtrAyWw2/woAAP///R/hdiscAAA=
  parts: 1
  size: 7211
  task: pinned
---
apiVersion: reins.dev/v1alpha1
kind: Artifact
metadata:
  creationTimestamp: '2027-01-04T17:08:30Z'
  generation: 1
  labels:
    reins.dev/task-uid: b7b12189-288a-4118-9bff-7e312cc99332
  name: setup-b92cde40c5de0d610c6d7f6203c9823d
  ownerReferences:
  - apiVersion: reins.dev/v1alpha1
    controller: true
    kind: AgentTask
    name: pinned
    uid: b7b12189-288a-4118-9bff-7e312cc99332
  uid: a2fb6e6e-59e1-42f7-9cf5-06b04dae4a1e
spec:
  data: H4sIAAAAAAAE/4xSwWocMQz9FaGzk5xKytxCT4WlhYSewh60Y+3ajW25lmZnl2X+vXgmFEJ76E2ypCfrvXdDOnExHG6Y2ciTUY8LZcYBNVNK6NZUK439rXEseqeBGntcHGrlsY9k8Zx6UJuco+eGA36vXJ6+vgPggEUKo8MDKf943uGAwawODw/r7H0sZ0pxBTWRpDi84q+J2/VOjWxS3DtMMUfTvibT5Vmm4hWHz8uyuD8z/7zkA87/HeRZxxarRSk44EuQWWEOcQwwS3tLQl4dvHA7x5EVqHio4hWoMQSmZOHqoDY5JM4Kx9jU7mHHdGYolBlkMjABZQYLDHOQxFAos1Ya2YE0MIFjLB5kMpgDGViI5aRAjWGklNjfo8NKjTIbt5WW2qRys8hrtul4Q7vWzr9ai+XUVesF3RT9q9q53Prl8JNH6/0t6hsOuJMZHY6SMxXf9dnc0OVC95HkvUO+RPsifvtKY2tXHF4fP+0dHsko9eRx3y1ExR/k0lUtbJ3dd++gQ+WV4KdxlKnYt82X29bG5HFZlv3yOwAA//8S3WCxxgIAAA==
  parts: 1
  size: 710
  task: pinned
---
apiVersion: reins.dev/v1alpha1
kind: Memory
metadata:
  creationTimestamp: '2027-01-04T16:57:09Z'
  generation: 1
  name: investigate-rolloutstuck-1637031252ab-1-d4578afa
  uid: 84098921-b8df-41d8-b0e1-61c40164f535
spec:
  answer: 'The cause of the RolloutStuck alert is the container web crashing with exit code 1, and its log says: httpd: bind: Cannot assign requested address.'
  conclusion: CauseFound
  evidence:
  - quote: 'Deployment web: container web crashes with exit code 1, and its log says: httpd: bind: Cannot assign requested address'
    step: triage
  incident: 1637031252ab
  labels:
    alertname: RolloutStuck
    deployment: web
    namespace: demo
  outcome:
    state: Firing
  task: investigate-rolloutstuck-1637031252ab-1
  time: '2027-01-04T16:57:09Z'
  title: RolloutStuck web
---
apiVersion: reins.dev/v1alpha1
kind: Memory
metadata:
  creationTimestamp: '2027-01-04T17:01:58Z'
  generation: 2
  name: roll-back-rolloutstuck-319344e0ef4a-1-a75dca2a
  uid: 0946f6ee-7bcb-4824-a9bd-23c30027595f
spec:
  answer: "Done: roll Deployment web back to revision 1.\nChanges:\n  spec.template.spec.containers[web].env[PORT].value: \"80800\" -> \"8080\"\n"
  changes:
  - rollout-undo {"name":"web"}
  comment: Worked.
  incident: 319344e0ef4a
  labels:
    alertname: RolloutStuck
    deployment: web
    namespace: demo
  outcome:
    clearedTime: '2027-01-04T17:01:58Z'
    state: Cleared
  steps:
  - args:
      name: web
    id: look
    tool: find-problems
    type: ToolCall
  task: roll-back-rolloutstuck-319344e0ef4a-1
  time: '2027-01-04T17:01:58Z'
  title: RolloutStuck web
  verdict: Right
---
apiVersion: reins.dev/v1alpha1
kind: AgentTask
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"reins.dev/v1alpha1","kind":"AgentTask","metadata":{"annotations":{},"name":"rb","namespace":"demo"},"spec":{"alerts":[{"labels":{"alertname":"RolloutStuck","deployment":"web"}}],"input":"Roll back web.","plan":[{"args":{"name":"{{ alert.labels.deployment }}"},"id":"look","tool":"find-problems","type":"ToolCall"},{"args":{"name":"{{ alert.labels.deployment }}"},"dependsOn":["look"],"id":"undo","tool":"rollout-undo","type":"ToolCall"},{"id":"end","type":"Stop"}]}}

      '
  creationTimestamp: '2027-01-04T17:06:00Z'
  generation: 1
  name: rb
  uid: 0e1b9139-c649-460c-8aa3-ca06657a8fcb
spec:
  agent: default
  alerts:
  - labels:
      alertname: RolloutStuck
      deployment: web
  input: Roll back web.
  plan:
  - args:
      name: '{{ alert.labels.deployment }}'
    id: look
    tool: find-problems
    type: ToolCall
  - args:
      name: '{{ alert.labels.deployment }}'
    dependsOn:
    - look
    id: undo
    tool: rollout-undo
    type: ToolCall
  - id: end
    type: Stop
status:
  activity: Idle
  agent:
    name: default
    namespace: demo
  conditions:
  - lastTransitionTime: '2027-01-04T17:06:00Z'
    message: Step undo (rollout-undo) needs approval, and has 0 of 1
    observedGeneration: 1
    reason: WaitingHuman
    status: 'False'
    type: Ready
  - lastTransitionTime: '2027-01-04T17:06:00Z'
    message: Step undo (rollout-undo) needs approval, and has 0 of 1
    observedGeneration: 1
    reason: WaitingHuman
    status: 'True'
    type: Reconciling
  message: Step undo (rollout-undo) needs approval, and has 0 of 1
  observedGeneration: 1
  pausedSince: '2027-01-04T17:06:02.685588Z'
  phase: WaitingHuman
  progress: 1/3
  round: 1
  startTime: '2027-01-04T17:06:00.726178Z'
  steps:
  - args:
      name: '{{ alert.labels.deployment }}'
    attempts: 1
    completionTime: '2027-01-04T17:06:01.659732Z'
    id: look
    job: reins-step-dsr5pnbpcm
    phase: Succeeded
    result:
      durationMs: 67
      exitCode: 0
      stderr: ''
      stdout: "In namespace demo:\nDeployment web: UNHEALTHY, 1/1 ready; rollout unfinished with 1 old pod; image busybox:1.35; age 6s\nProblems, the likeliest cause first:\n1. Deployment web: container web crashes with exit code 1, and its log says: httpd: bind: Cannot assign requested address [since 4s ago]\n   Restarts: 1; it last ended 3s ago\n   Pod: web-7479cf54b5-dmsk6 (this affects 1 of 2 pods)\n   Changed 4s ago, from revision 1: containers[web].env[PORT].value: \"8080\" -> \"80800\"\nOther trouble, with no link found to web:\n2. Deployment checkout: container checkout crashes with exit code 1\nThis Tool does not look at other namespaces, or at nodes and the like, which the set cluster covers.\n"
      truncated: false
    risk: Low
    round: 1
    startTime: '2027-01-04T17:06:01.562350Z'
    tool: find-problems
    tries:
    - completionTime: '2027-01-04T17:06:01.659732Z'
      job: reins-step-dsr5pnbpcm
      kind: Run
      outcome: Succeeded
      pod: reins-step-dsr5pnbpcm-kpgmh
      startTime: '2027-01-04T17:06:01.562350Z'
    type: ToolCall
  - args:
      name: '{{ alert.labels.deployment }}'
    dependsOn:
    - look
    digest: sha256:b7b7df369d1359ba8f5e11ef0bc0dd4448383354efd194756146b1d485dd0d1f
    id: undo
    job: reins-step-wvm7w4z74q
    phase: WaitingHuman
    request:
      approvers: 1
      args: '{"kind":"Deployment","name":"web"}'
      command:
      - reins-tool
      - rollout-undo
      expires: '2027-01-05T17:06:02.685588Z'
      kind: Approval
      message: the Tool rollout-undo needs approval
      preview: "Will roll Deployment web back to revision 1 in namespace demo.\nChanges:\n  spec.template.spec.containers[web].env[PORT].value: \"80800\" -> \"8080\"\nTarget state: c5946a60abbb13c2\n"
      previewDigest: sha256:1d2eed2aa41fd7607239d8a40fecc5cf74bfc4865deaa18958b168da67100ba6
      risk: Medium
      serial: 1
      serviceAccountName: reins-change
      time: '2027-01-04T17:06:02.685588Z'
    round: 1
    tool: rollout-undo
    tries:
    - completionTime: '2027-01-04T17:06:02.685588Z'
      job: reins-step-wvm7w4z74q
      kind: Preview
      outcome: Succeeded
      pod: reins-step-wvm7w4z74q-swk5p
      startTime: '2027-01-04T17:06:02.578098Z'
    type: ToolCall
    waiting:
      for: Person
      reason: WaitingHuman
      since: '2027-01-04T17:06:02.685588Z'
  - id: end
    phase: Pending
    round: 1
    type: Stop
  updateTime: '2027-01-04T17:06:02.685588Z'
---
apiVersion: reins.dev/v1alpha1
kind: SlackLink
metadata:
  creationTimestamp: '2027-01-04T17:08:30Z'
  generation: 1
  name: u0000001
  uid: afce02e3-1591-4ea6-bbc0-147abbe2bd6a
spec:
  code: expired
  member: U0000001
  user:
    groups:
    - system:masters
    - system:authenticated
    username: kubernetes-super-admin
