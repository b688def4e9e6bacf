# kubectl create secret generic slack --from-file=url=slack-webhook-url.txt
apiVersion: reins.dev/v1alpha1
kind: Agent
metadata: {name: tells-slack}
spec:
  notifications:
    - name: on-call
      events: [WaitingHuman, Failed]
      slack:
        urlSecretRef: {name: slack, key: url}
