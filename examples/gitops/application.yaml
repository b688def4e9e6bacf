# Installs the operator from your own copy of this repository, with your own images.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: reins
  namespace: argocd
  annotations:
    # The API server fills in defaults inside the admission policies, which a client-side diff would take for drift.
    argocd.argoproj.io/compare-options: ServerSideDiff=true
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/reins.git
    targetRevision: main
    path: charts/reins
    helm:
      valuesObject:
        createNamespace: true
        images:
          manager: registry.example.com/reins/manager:0.1.0
          toolbox: registry.example.com/reins/toolbox:0.1.0
  destination:
    server: https://kubernetes.default.svc
    namespace: reins-system
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [ServerSideApply=true]
