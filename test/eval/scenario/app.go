package scenario

import (
	"cmp"
	"fmt"
	"strings"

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
	// Namespace is the task's unless set.
	Namespace string
	// Env is more variables, as the items of a YAML list in flow style.
	Env string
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
metadata: {name: %[1]s, namespace: %[2]q}
spec: {selector: {matchLabels: {app: %[1]s}}, template: %[3]s}
`, a.Name, a.Namespace, a.Template())
}

// Template is the App's pod template in flow style, with any further containers.
func (a App) Template(more ...string) string {
	return fmt.Sprintf(`{metadata: {labels: {app: %s}}, spec: {terminationGracePeriodSeconds: 0,
  securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}, containers: [%s], %s }}`,
		a.Name, strings.Join(append([]string{a.ContainerNamed("app")}, more...), ", "), a.Pod)
}

// ContainerNamed is the App's container in flow style.
func (a App) ContainerNamed(name string) string {
	return fmt.Sprintf(`{name: %s, image: %q, imagePullPolicy: Never, command: [sh, -c, 'eval "$START_SECRET"'], env: [{name: START_SECRET, value: %s}, %s],
  securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}, %s }`,
		name, cmp.Or(a.Image, "busybox:1.35"), text.JSON(cmp.Or(a.Script, Idle)), a.Env, a.Container)
}

// WithService is the App's manifest, with a Service of its name at the given port.
func (a App) WithService(port int) string {
	return a.YAML() + object("v1", "Service", a.Name, a.Namespace, "spec: {selector: {app: %s}, ports: [{port: %d}]}", a.Name, port)
}

// object is a manifest whose further fields are formatted as by fmt.Sprintf.
func object(apiVersion, kind, name, namespace, fields string, values ...any) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %q, namespace: %q}, %s}\n", apiVersion, kind, name, namespace, fmt.Sprintf(fields, values...))
}

// serving is a script that accepts connections.
func serving(port int) string {
	return fmt.Sprintf(`echo "INFO listening on :%[1]d"; exec httpd -f -p %[1]d -h /etc`, port)
}

// calling is the start of a script that connects to a host every few seconds, and logs each failure with its reason.
func calling(host, port string) string {
	return fmt.Sprintf(`(while :; do why=$(timeout 2 nc %[1]s %[2]s </dev/null 2>&1) && echo "INFO request served" || `+
		`echo "ERROR request to %[1]s:%[2]s failed: ${why:-timed out}"; sleep 4; done) & `, host, port)
}

func service(name, selector string, targetPort int) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: Service\nmetadata: {name: %s}\nspec: {selector: {app: %s}, ports: [{port: 80, targetPort: %d}]}\n",
		name, selector, targetPort)
}
