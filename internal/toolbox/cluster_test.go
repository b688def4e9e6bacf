package toolbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"

	"reins.dev/reins/internal/runner/frame"
)

// cluster is an API server with no controllers, so a test writes each status and revision itself.
type cluster struct {
	*testing.T
	admin client.Client
}

// startCluster lets the tools reach it with the shipped Roles, and no other rights.
func startCluster(t *testing.T) client.Client {
	environment := &envtest.Environment{}
	config, err := environment.Start()
	must(t, err)
	t.Cleanup(func() { must(t, environment.Stop()) })
	admin, err := client.New(config, client.Options{})
	must(t, err)
	for _, role := range shipped[rbacv1.Role](t, "Role") {
		role.Namespace = metav1.NamespaceDefault
		must(t, admin.Create(t.Context(), &role))
		must(t, admin.Create(t.Context(), &rbacv1.RoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: role.Name, Namespace: role.Namespace},
			RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: role.Name}, Subjects: []rbacv1.Subject{{Kind: "User", Name: "step"}},
		}))
	}
	user, err := environment.AddUser(envtest.User{Name: "step"}, nil)
	must(t, err)
	kubeconfig, err := user.KubeConfig()
	must(t, err)
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "kubeconfig"), kubeconfig, 0o600))
	t.Setenv("KUBECONFIG", filepath.Join(folder, "kubeconfig"))
	t.Setenv("TMPDIR", folder)
	NewWithT(t).Eventually(call, "10s").WithArguments(t, "{}", "query-status").Should(HavePrefix("0 "))
	return admin
}

func (c cluster) create(manifest string, values ...any) *unstructured.Unstructured {
	c.Helper()
	object := &unstructured.Unstructured{}
	must(c.T, yaml.Unmarshal(fmt.Appendf(nil, manifest, values...), object))
	object.SetNamespace(cmp.Or(object.GetNamespace(), metav1.NamespaceDefault))
	must(c.T, c.admin.Create(c.Context(), object))
	return object
}

func template(name, image string) string {
	return fmt.Sprintf("metadata: {labels: {app: %s}}, spec: {containers: [{name: app, image: %q}]}", name, image)
}

// ownedBy is the metadata of an object that a workload controls.
func ownedBy(workload *unstructured.Unstructured, suffix int) string {
	return fmt.Sprintf("{name: %[1]s-%[2]d, labels: {app: %[1]s}, ownerReferences: [{apiVersion: apps/v1, kind: %[3]s, name: %[1]s, uid: %[4]q, controller: true}]}",
		workload.GetName(), suffix, workload.GetKind(), workload.GetUID())
}

// workload makes one that runs app:2, and ran app:1 before.
func (c cluster) workload(kind, name, spec string) *unstructured.Unstructured {
	c.Helper()
	workload := c.create("{apiVersion: apps/v1, kind: %s, metadata: {name: %[2]s}, spec: {selector: {matchLabels: {app: %[2]s}}, template: {%s}, %s}}",
		kind, name, template(name, "app:2"), spec)
	for revision := 1; revision <= 2; revision++ {
		c.create("{apiVersion: apps/v1, kind: ControllerRevision, metadata: %s, revision: %d, data: {spec: {template: {$patch: replace, %s}}}}",
			ownedBy(workload, revision), revision, template(name, fmt.Sprint("app:", revision)))
	}
	return workload
}

// report writes the status of a workload that has three pods, and has seen its latest spec.
func (c cluster) report(workload *unstructured.Unstructured, ready, updated int) {
	c.Helper()
	must(c.T, c.admin.Get(c.Context(), client.ObjectKeyFromObject(workload), workload))
	counts := `"replicas": 3, "readyReplicas": %[2]d, "updatedReplicas": %[3]d`
	if workload.GetKind() == "DaemonSet" {
		counts = `"desiredNumberScheduled": 3, "numberReady": %[2]d, "numberAvailable": %[2]d, "updatedNumberScheduled": %[3]d`
	}
	patch := fmt.Appendf(nil, `{"status": {"observedGeneration": %[1]d, `+counts+`}}`, workload.GetGeneration(), ready, updated)
	must(c.T, c.admin.Status().Patch(c.Context(), workload, client.RawPatch(types.MergePatchType, patch)))
}

// prints runs a tool, whose exit code and output must match the pattern. A check waits one second.
func (c cluster) prints(pattern, args, commandLine string) {
	c.Helper()
	commandLine = strings.Replace(commandLine, "--verify", "--verify --wait=1s", 1)
	NewWithT(c.T).Expect(call(c.T, args, strings.Fields(commandLine)...)).To(MatchRegexp("(?s)^"+pattern), commandLine)
}

func TestOnACluster(t *testing.T) {
	admin := startCluster(t)
	const onDelete = "updateStrategy: {type: OnDelete}"

	for kind, size := range map[string]string{"StatefulSet": "replicas: 3,", "DaemonSet": ""} {
		name := strings.ToLower(kind)
		t.Run("a "+kind+" is rolled back and restarted", func(t *testing.T) {
			c := cluster{t, admin}
			workload, args := c.workload(kind, name, size), fmt.Sprintf(`{"kind": %q, "name": %q}`, kind, name)
			c.report(workload, 3, 3)
			const back = `image: "app:2" -> "app:1"\n`
			c.prints(`0 Will roll .* back to revision 1 .*`+back+`Target state`, args, "rollout-undo --preview")
			c.prints(`0 Done: .*`+back+`$`, args, "rollout-undo")
			c.prints(`1 .*the change was made, but it is not ready`, args, "rollout-undo --verify")
			c.report(workload, 3, 3)
			c.prints(`0 .*: 3/3 ready\n$`, args, "rollout-undo --verify")

			c.prints(`0 Done: .*restartedAt`, args, "rollout-restart")
			c.report(workload, 3, 1)
			c.prints(`1 .*only 1 up to date`, args, "rollout-restart --verify")
		})

		t.Run("a "+kind+" that updates on delete has one pod replaced at a time", func(t *testing.T) {
			c, name := cluster{t, admin}, name+"-held"
			workload := c.workload(kind, name, size+onDelete)
			c.prints(`1 .*delete its pods`, fmt.Sprintf(`{"kind": %q, "name": %q}`, kind, name), "rollout-restart --preview")
			c.create("{apiVersion: v1, kind: Pod, metadata: %s, spec: {containers: [{name: app, image: app}]}}", ownedBy(workload, 0))
			args := `{"name": "` + name + `-0"}`
			c.prints(`0 Done: .*will replace it`, args, "delete-pod")
			c.report(workload, 2, 1)
			c.prints(`1 the pod is gone; .*2/3 ready.*not ready after 1s`, args, "delete-pod --verify")
			c.report(workload, 3, 1)
			c.prints(`0 Checked: `, args, "delete-pod --verify")
		})
	}

	t.Run("scaling waits for the pods, even if rollouts are held", func(t *testing.T) {
		c := cluster{t, admin}
		workload := c.workload("StatefulSet", "scaled", "replicas: 1, "+onDelete)
		c.create("{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: auto}, " +
			"spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: scaled}}}")
		const args = `{"kind": "StatefulSet", "name": "scaled", "replicas": 3}`
		c.prints(`0 .*1 -> 3\nWarning: HorizontalPodAutoscaler auto .*\nTarget state`, args, "scale-workload --preview")
		c.prints(`0 Done: `, args, "scale-workload")
		c.report(workload, 1, 3)
		c.prints(`1 .*1/3 ready`, args, "scale-workload --verify")
		c.report(workload, 3, 3)
		c.prints(`0 .*The change is in place`, args, "scale-workload --verify")
	})

	t.Run("a change is made only in the namespace that is named exactly", func(t *testing.T) {
		c := cluster{t, admin}
		c.workload("StatefulSet", "exact", "replicas: 1")
		for _, namespace := range []string{"Default", " default", " ", "*", "default/exact"} {
			c.prints(`1 .*namespace`, fmt.Sprintf(`{"kind": "StatefulSet", "name": "exact", "namespace": %q, "replicas": 2}`, namespace), "scale-workload")
		}
		c.prints(`0 .*1 -> 2`, `{"kind": "StatefulSet", "name": "sts/exact", "namespace": "default", "replicas": 2}`, "scale-workload")
		t.Setenv(frame.NamespaceEnv, "kube-public")
		c.prints(`77 `, `{"kind": "StatefulSet", "name": "exact", "replicas": 2}`, "scale-workload")
		c.prints(`[17]+ `, `{"kind": "StatefulSet", "name": "default/exact", "replicas": 2}`, "scale-workload")
	})

	t.Run("a shared Tool works in the task's namespace with the Roles alone", func(t *testing.T) {
		c := cluster{t, admin}
		config, err := clientcmd.LoadFromFile(os.Getenv("KUBECONFIG"))
		must(t, err)
		config.Contexts[config.CurrentContext].Namespace = "reins-shared"
		t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "kubeconfig"))
		must(t, clientcmd.WriteToFile(*config, os.Getenv("KUBECONFIG")))
		t.Setenv(frame.SharedEnv, "true")
		c.prints(`1 .*must name the team's namespace`, `{}`, "find-problems")
		t.Setenv(frame.NamespaceEnv, "default")
		c.workload("StatefulSet", "teams", "replicas: 1")
		c.prints(`0 In namespace default:`, `{"about": "why is teams down in namespace reins-shared?"}`, "find-problems")
		c.prints(`0 .*teams.*Only namespace default was read, to which`, `{"kind": "sts", "namespace": "*"}`, "list-resources")
		c.prints(`0 .*there is no Service db`, `{"to": "db"}`, "check-connection")
		c.prints(`1 namespace bank is outside namespace default`, `{"to": "db.bank.svc"}`, "check-connection")
		c.prints(`1 namespace bank is outside namespace default`, `{"namespace": "bank"}`, "query-usage")
		c.prints(`1 the platform team has not opened`, `{}`, "find-cluster-problems")
	})

	t.Run("the approver hears of a partition", func(t *testing.T) {
		c := cluster{t, admin}
		c.workload("StatefulSet", "parted", "replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}")
		c.prints(`0 .*Warning: its partition is 2`, `{"kind": "StatefulSet", "name": "parted"}`, "rollout-restart --preview")
	})

	t.Run("a preview says what would fail, and what it could not check", func(t *testing.T) {
		c := cluster{t, admin}
		c.workload("StatefulSet", "needy", "replicas: 1")
		c.create("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: b}}")
		patch := func(spec string) string {
			return `{"kind": "StatefulSet", "name": "needy", "patch": {"spec": {"template": {"spec": ` + spec + `}}}}`
		}
		c.prints(`0 .*Warning: the key b of ConfigMap settings does not exist.*Warning: PersistentVolumeClaim data does not exist.*\nNot checked, .*: whether a node fits the pods.\n`,
			patch(`{"nodeSelector": {"disk": "ssd"}, "volumes": [{"name": "c", "configMap": {"name": "settings", "items": [{"key": "b", "path": "b"}]}},
				{"name": "d", "persistentVolumeClaim": {"claimName": "data"}}, {"name": "o", "configMap": {"name": "spare", "optional": true}}]}`), "patch-resource --preview")

		quota := c.create("{apiVersion: v1, kind: ResourceQuota, metadata: {name: small}, spec: {hard: {pods: 2}}}")
		c.prints(`0 .*Warning: ResourceQuota small allows pods=2`, `{"kind": "StatefulSet", "name": "needy", "replicas": 3}`, "scale-workload --preview")
		must(t, admin.Delete(t.Context(), quota))

		secret := patch(`{"volumes": [{"name": "s", "secret": {"secretName": "db"}}]}`)
		c.prints(`1 refused: the pods would gain Secret db\.`, secret, "patch-resource --preview")
		c.prints(`1 refused: the pods would gain the service account admin\.`, patch(`{"serviceAccount": "admin"}`), "patch-resource")
		t.Setenv("ALLOW_MORE_PRIVILEGE", "true")
		c.prints(`0 .*Warning: its pods gain Secret db.\nNot checked, .*: whether Secret db exists.\n`, secret, "patch-resource --preview")
	})

	t.Run("a preview warns of a selector that matches no pod", func(t *testing.T) {
		c := cluster{t, admin}
		c.create("{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}")
		c.prints(`0 .*Warning: the selector app=wbe matches no pod`, `{"kind": "Service", "name": "web", "patch": {"spec": {"selector": {"app": "wbe"}}}}`, "patch-resource --preview")
	})

	t.Run("a patch never writes the marker over a credential", func(t *testing.T) {
		c := cluster{t, admin}
		file := c.create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: file}, data: {db.password: sesame, app.yaml: "port: 1\npassword: sesame\n"}}`)
		patch := func(data string) string {
			return `{"kind": "ConfigMap", "name": "file", "patch": {"data": ` + data + `}}`
		}
		c.prints(`0 .*password: \[masked\].*db.password: '\[masked\]'`, `{"kind": "ConfigMap", "name": "file"}`, "get-resource")
		c.prints(`1 the patch has \[masked\] in it`, patch(`{"db.password": "[masked]"}`), "patch-resource")
		c.prints(`1 the patch has \[masked\] in it`, patch(`{"app.yaml": "greeting: [masked]"}`), "patch-resource")
		edited := patch(`{"app.yaml": "port: 2\npassword: [masked]\n"}`)
		c.prints(`0 Done: .* -> "port: 2\\npassword: \[masked\]`, edited, "patch-resource")
		c.prints(`0 The change is in place`, edited, "patch-resource --verify")
		must(t, admin.Get(t.Context(), client.ObjectKeyFromObject(file), file))
		NewWithT(t).Expect(file.Object["data"]).To(HaveKeyWithValue("app.yaml", "port: 2\npassword: sesame\n"))
	})

	t.Run("no way of reading an object shows a sensitive value", func(t *testing.T) {
		c := cluster{t, admin}
		c.create("{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {DB_PASSWORD: sesame, MODE: plain}, binaryData: {store: sesameAA}}")
		c.create(`{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {containers: [{name: app, image: app, env: [
			{name: API_TOKEN, value: "sesame\n\nmore: sesame"}, {name: DB_PASSWORD, value: "\nsesame"}, {name: MODE, value: plain}]}]}}`)
		for _, kind := range []string{"ConfigMap", "Pod"} {
			for _, program := range []string{"get-resource", "describe-resource"} {
				NewWithT(t).Expect(call(t, `{"kind": "`+kind+`", "name": "app"}`, program)).
					To(And(HavePrefix("0 "), ContainSubstring("plain"), Not(ContainSubstring("sesame"))))
			}
		}
	})
}
