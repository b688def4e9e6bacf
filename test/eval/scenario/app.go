package scenario

import (
	"cmp"
	"fmt"

	"reins.dev/reins/internal/text"
)

// App is a Deployment of one busybox container that meets the restricted Pod Security level.
type App struct {
	Name string
	// Script is kept in a variable whose name makes the tools mask it, so that no answer can be read off the spec.
	// Unset waits for ever.
	Script string
	// Image is busybox unless set.
	Image string
	// Container and Pod are more fields, as YAML in flow style.
	Container, Pod string
}

// Idle is the end of a script that keeps its container running.
const Idle = "exec sleep 86400"

// YAML is the App's manifest.
func (a App) YAML() string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {
      terminationGracePeriodSeconds: 0,
      securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}},
      containers: [{
        name: app, image: %[2]q, imagePullPolicy: Never, command: [sh, -c, 'eval "$START_SECRET"'],
        env: [{name: START_SECRET, value: %[3]s}],
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}, %[4]s }], %[5]s }
`, a.Name, cmp.Or(a.Image, "busybox:1.35"), text.JSON(cmp.Or(a.Script, Idle)), a.Container, a.Pod)
}

func service(name, selector string, targetPort int) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: Service\nmetadata: {name: %s}\nspec: {selector: {app: %s}, ports: [{port: 80, targetPort: %d}]}\n",
		name, selector, targetPort)
}
