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
