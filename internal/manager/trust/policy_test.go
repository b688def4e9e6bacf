package trust

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/harness"
)

const (
	manager   = "system:serviceaccount:reins-system:reins-manager"
	collector = "system:serviceaccount:kube-system:generic-garbage-collector"
	// writer may write every kind, but holds the verbs that the policies ask for only on objects named mine or mine-N.
	writer = "writer"
	digest = "sha256:0000000000000000000000000000000000000000000000000000000000000000"
)

var (
	ctx     = context.Background()
	cluster = harness.NewEnvironment()
	admin   client.Client
)

func TestPolicies(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Admission policies")
}

func configAs(user string) *rest.Config {
	config := rest.CopyConfig(cluster.Config)
	config.Impersonate.UserName = user
	return config
}

func as(user string) client.Client {
	c, err := client.New(configAs(user), client.Options{Mapper: admin.RESTMapper()})
	Expect(err).NotTo(HaveOccurred())
	return client.NewNamespacedClient(c, "default")
}

func parse(manifest string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	Expect(yaml.Unmarshal([]byte(manifest), &object.Object)).To(Succeed(), manifest)
	return object
}

func object(kind, name, spec string) *unstructured.Unstructured {
	return parse(fmt.Sprintf("{apiVersion: reins.dev/v1alpha1, kind: %s, metadata: {name: %s, namespace: default}, spec: %s}", kind, name, spec))
}

func merge(patch string) client.Patch {
	data, err := yaml.YAMLToJSON([]byte(patch))
	Expect(err).NotTo(HaveOccurred())
	return client.RawPatch(types.MergePatchType, data)
}

func install() {
	for _, pattern := range []string{"../../../config/policy/*.yaml", "../../../config/roles/*.yaml"} {
		files, _ := filepath.Glob(pattern)
		for _, file := range files {
			data, err := os.ReadFile(file)
			Expect(err).NotTo(HaveOccurred())
			for document := range strings.SplitSeq(string(data), "\n---\n") {
				Expect(admin.Apply(ctx, client.ApplyConfigurationFromUnstructured(parse(document)), client.FieldOwner("test"), client.ForceOwnership)).To(Succeed())
			}
		}
	}
	Eventually(NewGuard(admin, admin).Check).WithArguments(ctx, "default").WithTimeout(30 * time.Second).Should(Succeed())
}

func grant(user string, rules ...rbacv1.PolicyRule) {
	meta := metav1.ObjectMeta{Name: "test-" + user, Namespace: "default"}
	Expect(admin.Create(ctx, &rbacv1.Role{ObjectMeta: meta, Rules: rules})).To(Succeed())
	Expect(admin.Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: meta.Name}, Subjects: []rbacv1.Subject{{Kind: "User", Name: user}},
	})).To(Succeed())
}

func mine(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint("mine-", i)
	}
	return names
}

func list(names ...string) string { return "[" + strings.Join(names, ", ") + "]" }

// expectRefusal takes an empty refusal to mean that the request is allowed.
func expectRefusal(err error, refusal string) {
	GinkgoHelper()
	if refusal == "" {
		Expect(err).NotTo(HaveOccurred())
	} else {
		Expect(err).To(MatchError(And(ContainSubstring("ValidatingAdmissionPolicy"), ContainSubstring(refusal))))
	}
}

var _ = BeforeSuite(func() {
	Expect(reins.AddToScheme(scheme.Scheme)).To(Succeed())
	config, err := cluster.Start()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(cluster.Stop)
	admin, err = client.New(config, client.Options{})
	Expect(err).NotTo(HaveOccurred())

	all := []string{"*"}
	// Wider than the real roles, so that each refusal comes from a policy and not from RBAC.
	for _, user := range []string{manager, "root"} {
		grant(user, rbacv1.PolicyRule{APIGroups: all, Resources: all, Verbs: all})
	}
	writes := rbacv1.PolicyRule{APIGroups: []string{"reins.dev"}, Resources: all, Verbs: []string{"create", "patch", "delete"}}
	grant(collector, writes)
	grant("no-jobs", writes)
	grant(writer, writes,
		rbacv1.PolicyRule{APIGroups: []string{"batch"}, Resources: []string{"jobs"}, Verbs: []string{"create"}},
		rbacv1.PolicyRule{APIGroups: all, Resources: all, Verbs: []string{"get", "use", "approve", "answer"}, ResourceNames: append(mine(30), "mine")})
	install()
})

// secretPaths finds each field of a schema that names a Secret, so that a new one cannot go unguarded.
func secretPaths(path string, schema *apiextensionsv1.JSONSchemaProps) (paths []string) {
	if schema.Items != nil {
		return secretPaths(path, schema.Items.Schema)
	}
	for name, property := range schema.Properties {
		if strings.Contains(strings.ToLower(name), "secret") {
			paths = append(paths, path+"."+name)
		} else {
			paths = append(paths, secretPaths(path+"."+name, &property)...)
		}
	}
	return paths
}

var _ = Describe("authors", func() {
	const (
		ref     = "{name: SECRET, key: k}"
		headers = "headers: [{name: A, value: a}, {name: B, secretRef: " + ref + "}]"
		tool    = "description: d, risk: Low, command: [date]"
	)
	var earlier strings.Builder
	for i := range 7 {
		fmt.Fprintf(&earlier, "{name: n%d, webhook: {url: 'http://example.invalid'}}, ", i)
	}
	secrets := map[string]string{
		"Agent.model.apiKeySecretRef":                   "{model: {name: m, apiKeySecretRef: " + ref + "}}",
		"Agent.model.headers.secretRef":                 "{model: {name: m, " + headers + "}}",
		"Agent.fallbackModel.apiKeySecretRef":           "{model: {name: m}, fallbackModel: {name: m, apiKeySecretRef: " + ref + "}}",
		"Agent.fallbackModel.headers.secretRef":         "{model: {name: m}, fallbackModel: {name: m, " + headers + "}}",
		"Agent.notifications.slack.urlSecretRef":        "{notifications: [{name: a, slack: {urlSecretRef: " + ref + "}}]}",
		"Agent.notifications.webhook.urlSecretRef":      "{notifications: [{name: a, webhook: {urlSecretRef: " + ref + "}}]}",
		"Agent.notifications.webhook.headers.secretRef": "{notifications: [" + earlier.String() + "{name: last, webhook: {url: 'http://example.invalid', " + headers + "}}]}",
		"Tool.sandbox.env.valueFrom.secretKeyRef":       "{" + tool + ", sandbox: {env: [{name: A, value: a}, {name: B, valueFrom: {secretKeyRef: " + ref + "}}]}}",
		"Tool.sandbox.volumes.secret":                   "{" + tool + ", sandbox: {volumes: [{mountPath: /a, configMap: a}, {mountPath: /b, secret: SECRET}]}}",
		"Tool.sandbox.imagePullSecrets":                 "{" + tool + ", sandbox: {imagePullSecrets: [{name: SECRET}]}}",
		"Trigger.alertmanager.tokenSecretRef":           "{alertmanager: {tokenSecretRef: " + ref + "}, task: {agent: mine, input: i}}",
	}

	It("asks for the right to read a Secret, wherever a schema names one", func() {
		var paths []string
		for _, crd := range cluster.CRDs {
			paths = append(paths, secretPaths(crd.Spec.Names.Kind, new(crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]))...)
		}
		Expect(paths).To(HaveLen(len(secrets)))
		for _, path := range paths {
			Expect(secrets).To(HaveKey(path))
			kind, _, _ := strings.Cut(path, ".")
			for name, refusal := range map[string]string{"mine": "", "theirs": "the right to read Secret theirs"} {
				By(path + ": " + name)
				expectRefusal(as(writer).Create(ctx, object(kind, "a", strings.ReplaceAll(secrets[path], "SECRET", name)), client.DryRunAll), refusal)
			}
		}
	})

	It("checks each of 24 Tools by name", func() {
		for i := range 24 {
			tools := slices.Insert(mine(23), i, "theirs")
			expectRefusal(as(writer).Create(ctx, object("Agent", "a", "{tools: "+list(tools...)+"}"), client.DryRunAll), "use on Tool theirs")
		}
	})

	DescribeTable("creating", func(user, kind, spec, refusal string) {
		expectRefusal(as(user).Create(ctx, object(kind, "a", spec), client.DryRunAll), refusal)
	},
		Entry("a Tool", writer, "Tool", "{"+tool+"}", ""),
		Entry("a Tool without the right to create Jobs", "no-jobs", "Tool", "{"+tool+"}", "the right to create Jobs"),
		Entry("an empty Agent", "no-jobs", "Agent", "{}", ""),
		Entry("an Agent with 24 Tools", writer, "Agent", "{tools: "+list(mine(24)...)+"}", ""),
		Entry("an Agent with 25 Tools", writer, "Agent", "{tools: "+list(mine(25)...)+"}", "use on every Tool"),
		Entry("an Agent whose Secret is the 25th need", writer, "Agent",
			"{tools: "+list(mine(24)...)+", model: {name: m, apiKeySecretRef: {name: theirs, key: k}}}", "read every Secret"),
		Entry("an Agent with 64 Tools and a Secret, given the whole namespace", "root", "Agent",
			"{tools: "+list(mine(64)...)+", model: {name: m, apiKeySecretRef: {name: theirs, key: k}}}", ""),
		Entry("a task", writer, "AgentTask", "{agent: mine, input: i}", ""),
		Entry("a task for the default Agent", writer, "AgentTask", "{input: i}", "use on Agent default"),
		Entry("a Trigger for another's Agent", writer, "Trigger", "{schedule: {cron: '@daily'}, task: {agent: theirs, input: i}}", "use on Agent theirs"),
	)

	DescribeTable("changing", func(user, kind, spec, patch, refusal string) {
		stored := object(kind, "stored", spec)
		Expect(admin.Create(ctx, stored)).To(Succeed())
		DeferCleanup(admin.Delete, ctx, stored)
		expectRefusal(as(user).Patch(ctx, stored, merge(patch), client.DryRunAll), refusal)
	},
		Entry("where another's key is sent", writer, "Agent", "{model: {name: m, apiKeySecretRef: {name: theirs, key: k}}}",
			"spec: {model: {baseURL: 'http://example.invalid'}}", "read Secret theirs"),
		Entry("a finalizer", collector, "Agent", "{tools: [theirs]}", "metadata: {finalizers: [orphan]}", ""),
		Entry("cancel", writer, "AgentTask", "{agent: mine, input: i}", "spec: {cancel: true}", ""),
		Entry("cancel on another's task", writer, "AgentTask", "{agent: theirs, input: i}", "spec: {cancel: true}", "use on Agent theirs"),
		Entry("resolved on another's task", writer, "AgentTask", "{agent: theirs, input: i}",
			"metadata: {annotations: {reins.dev/resolved: ''}}", "use on Agent theirs"),
		Entry("a retry of another's task", writer, "AgentTask", "{agent: theirs, input: i}",
			"metadata: {annotations: {reins.dev/retry: '2026-03-01T12:00:00Z'}}", "use on Agent theirs"),
		Entry("firing on another's task", writer, "AgentTask", "{agent: theirs, input: i}",
			"metadata: {annotations: {reins.dev/firing: ''}}", "use on Agent theirs"),
		Entry("a Trigger's label", "root", "AgentTask", "{input: i}", "metadata: {labels: {reins.dev/trigger: pages}}", "only the manager sets"),
		Entry("an incident's label", "root", "AgentTask", "{input: i}", "metadata: {labels: {reins.dev/incident: a}}", "only the manager sets"),
		Entry("a Trigger's label, as the manager", manager, "AgentTask", "{input: i}", "metadata: {labels: {reins.dev/trigger: pages}}", ""),
	)
})

func approval(name, fields string) *unstructured.Unstructured {
	return object("Approval", name, "{task: t, step: s, digest: '"+digest+"', comment: c, "+fields+"}")
}

var _ = DescribeTable("deciding", func(user, fields, refusal string) {
	expectRefusal(as(user).Create(ctx, approval("a", fields), client.DryRunAll), refusal)
},
	Entry("with approve", writer, "decision: Approve, tool: mine, by: writer", ""),
	Entry("without approve", writer, "decision: Approve, tool: theirs, by: writer", "approve on Tool theirs"),
	Entry("with only answer", writer, "decision: Deny, tool: theirs, agent: mine, by: writer", "approve on Tool theirs"),
	Entry("in another's name", writer, "decision: Approve, tool: mine, by: root", "your own user name, writer"),
	Entry("with answer", writer, "decision: Answer, agent: mine, by: writer", ""),
	Entry("without answer", writer, "decision: Answer, agent: theirs, by: writer", "answer on Agent theirs"),
	Entry("naming no Agent", writer, "decision: Answer, by: writer", "answer on every Agent"),
	Entry("naming no Agent, with answer on all", "root", "decision: Answer, by: root", ""),
	Entry("as the manager", manager, "decision: Approve, tool: mine, by: '"+manager+"'", "cannot decide for itself"),
)

var _ = Describe("the record", func() {
	const owner = "metadata: {ownerReferences: [{apiVersion: reins.dev/v1alpha1, kind: AgentTask, name: t, uid: u}]}"

	It("keeps every status for the manager, who may also adopt an Approval", func() {
		for _, stored := range []*unstructured.Unstructured{
			object("AgentTask", "s", "{input: i}"), object("Agent", "s", "{}"), object("Tool", "s", "{description: d, risk: Low, command: [date]}"),
			object("Trigger", "s", "{schedule: {cron: '@daily'}, task: {input: i}}"), approval("s", "decision: Answer, by: root"),
		} {
			Expect(as("root").Create(ctx, stored)).To(Succeed())
			expectRefusal(as("root").Status().Patch(ctx, stored, merge("status: {observedGeneration: 1}")), "only the manager writes status")
			expectRefusal(as(manager).Status().Patch(ctx, stored, merge("status: {observedGeneration: 1}")), "")
			expectRefusal(as(manager).Patch(ctx, stored, merge(owner)), "")
		}
	})

	DescribeTable("keeps for the manager", func(kind, spec, deleteRefusal string) {
		stored := object(kind, "r", spec)
		expectRefusal(as("root").Create(ctx, stored), "only the manager writes")
		expectRefusal(as(manager).Create(ctx, stored), "")
		expectRefusal(as("root").Patch(ctx, stored, merge(owner)), "only the manager writes")
		expectRefusal(as("root").Delete(ctx, stored, client.DryRunAll), "")
		expectRefusal(as(collector).Patch(ctx, stored, merge(owner)), "")
		expectRefusal(as("root").Delete(ctx, stored, client.DryRunAll), deleteRefusal)
		expectRefusal(as(collector).Delete(ctx, stored), "")
	},
		Entry("a Session", "Session", "{agent: a, session: s}", ""),
		Entry("an Artifact", "Artifact", "{task: t, size: 1, data: YQ==}", "delete the task"),
	)
})

var _ = Describe("the manager", func() {
	const pod = "{restartPolicy: Never, containers: [{name: c, image: i}]}"
	const refusal = "named reins-step-*"

	It("creates and deletes only step Jobs", func() {
		for name, want := range map[string]string{"reins-step-": "", "backup-": refusal} {
			job := parse("{apiVersion: batch/v1, kind: Job, metadata: {generateName: " + name + "}, spec: {template: {spec: " + pod + "}}}")
			expectRefusal(as(manager).Create(ctx, job.DeepCopy(), client.DryRunAll), want)
			Expect(as("root").Create(ctx, job)).To(Succeed())
			expectRefusal(as(manager).Delete(ctx, job, client.PropagationPolicy(metav1.DeletePropagationBackground)), want)
		}
	})

	It("attaches only to step pods", func() {
		attach := func(user, name string) error {
			return kubernetes.NewForConfigOrDie(configAs(user)).CoreV1().RESTClient().Post().
				Namespace("default").Resource("pods").Name(name).SubResource("attach").Param("stdin", "true").Do(ctx).Error()
		}
		expectRefusal(attach(manager, "database"), refusal)
		// Admission comes first, so a missing pod means that the policy let the request through.
		Expect(attach(manager, "reins-step-a")).To(MatchError(ContainSubstring("not found")))
		Expect(attach("root", "database")).To(MatchError(ContainSubstring("not found")))
	})
})

var _ = Describe("the guard", func() {
	var guard *Guard
	madeAt := func(when time.Time) *reins.Approval {
		return &reins.Approval{ObjectMeta: metav1.ObjectMeta{Namespace: "default", CreationTimestamp: metav1.NewTime(when)}}
	}
	later := madeAt(time.Now().Add(time.Hour))
	BeforeEach(func() {
		live, err := client.New(configAs(manager), client.Options{})
		Expect(err).NotTo(HaveOccurred())
		guard = NewGuard(live, live)
	})

	It("vouches only for what came after the policies", func() {
		Expect(guard.Vouch(ctx, later)).To(BeEmpty())
		Expect(guard.Vouch(ctx, madeAt(time.Now().Add(-time.Hour)))).To(ContainSubstring("decide again"))
	})

	It("can be asked by a user who may use no Agent", func() {
		Expect(NewGuard(as("no-jobs"), nil).Check(ctx, "default")).To(Succeed())
	})

	It("does not take a refusal by RBAC for a policy", func() {
		Expect(NewGuard(as("nobody"), nil).Check(ctx, "default")).To(MatchError(ContainSubstring("cannot create")))
		Expect(NewGuard(as("nobody"), nil).Vouch(ctx, later)).To(ContainSubstring("cannot create"))
	})

	It("notices a binding that leaves out the namespace, and then distrusts what was made meanwhile", func() {
		binding := &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: metav1.ObjectMeta{Name: "reins-approvals"}}
		Expect(admin.Patch(ctx, binding, merge("spec: {matchResources: {namespaceSelector: {matchLabels: {a: b}}}}"))).To(Succeed())
		Eventually(guard.Vouch).WithArguments(ctx, later).WithTimeout(30 * time.Second).Should(ContainSubstring("reins-approvals is not in force"))
		meanwhile := madeAt(time.Now())
		Expect(admin.Delete(ctx, binding)).To(Succeed())
		install()
		Expect(guard.Vouch(ctx, meanwhile)).To(ContainSubstring("decide again"))
		Expect(guard.Vouch(ctx, later)).To(BeEmpty())
	})
})

func TestLastWrite(t *testing.T) {
	var object metav1.ObjectMeta
	if err := json.Unmarshal([]byte(`{"creationTimestamp": "2026-01-01T00:00:00Z", "managedFields": [
		{"time": "2026-02-01T00:00:00Z"}, {"time": "2026-03-01T00:00:00Z", "subresource": "status"}, {}]}`), &object); err != nil {
		t.Fatal(err)
	}
	if got := lastWrite(&object); got.UTC().Month() != time.February {
		t.Errorf("got %v, want the last write outside status", got)
	}
}
