# A shop whose checkout is broken: it is told the wrong port for its database.
apiVersion: v1
kind: ConfigMap
metadata: {name: checkout}
data: {DATABASE_HOST: database, DATABASE_PORT: "5433"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: checkout}
spec:
  selector: {matchLabels: {app: checkout}}
  template:
    metadata: {labels: {app: checkout}}
    spec:
      terminationGracePeriodSeconds: 1
      securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: checkout
          image: busybox:1.35
          envFrom: [{configMapRef: {name: checkout}}]
          command:
            - sh
            - -c
            - |
              echo "INFO connecting to $DATABASE_HOST:$DATABASE_PORT"
              if ! timeout 1 nc "$DATABASE_HOST" "$DATABASE_PORT" </dev/null 2>/dev/null; then
                echo "FATAL cannot connect to $DATABASE_HOST:$DATABASE_PORT"
                exit 1
              fi
              echo "INFO listening on :8080"
              exec httpd -f -p 8080 -h /tmp
          readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 2}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: v1
kind: Service
metadata: {name: checkout}
spec:
  selector: {app: checkout}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: database}
spec:
  selector: {matchLabels: {app: database}}
  template:
    metadata: {labels: {app: database}}
    spec:
      terminationGracePeriodSeconds: 1
      securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: database
          image: busybox:1.35
          command: [sh, -c, 'echo "INFO ready for connections on port 5432"; exec httpd -f -p 5432 -h /tmp']
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: v1
kind: Service
metadata: {name: database}
spec:
  selector: {app: database}
  ports: [{port: 5432}]
