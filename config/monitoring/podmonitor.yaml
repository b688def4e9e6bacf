apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: reins
  namespace: reins-system
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: reins}
  podMetricsEndpoints:
    - port: metrics
      # The label namespace is then a task's, where a metric has one. Otherwise Prometheus renames that exported_namespace.
      honorLabels: true
