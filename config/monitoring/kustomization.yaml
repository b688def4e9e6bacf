# For the Prometheus Operator, and for a Grafana whose sidecar loads labelled ConfigMaps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: reins-system
resources: [podmonitor.yaml, rules.yaml]
configMapGenerator:
  - name: reins-dashboard
    files: [reins.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"}
