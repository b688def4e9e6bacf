package kube

import (
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"reins.dev/reins/internal/text"
	"reins.dev/reins/internal/toolbox/kube/diagnosis"
	"reins.dev/reins/internal/toolbox/tool"
)

func object(t *testing.T, manifest string) *unstructured.Unstructured {
	t.Helper()
	var parsed unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(manifest), &parsed); err != nil {
		t.Fatal(err)
	}
	return &parsed
}

func TestChanges(t *testing.T) {
	for _, test := range [][3]string{
		{"{a: 1, b: 2}", "{a: 1, c: [3]}", "spec.b: 2 -> (none)|spec.c: (none) -> [3]"},
		{"[{name: a, v: 1}, {name: b}]", "[{name: a, v: 2}, {name: b}]", "spec[a].v: 1 -> 2"},
		{"[{name: a}, {name: b}]", "[{name: b}, {name: a}]", `order of spec: ["a" "b"] -> ["b" "a"]`},
		{"{}", `{"a\nb": "c\nd"}`, `spec."a\nb": (none) -> "c\nd"`},
		{"[{name: DB_PASSWORD, value: old}]", "[{name: DB_PASSWORD, value: new}]", `spec[DB_PASSWORD].value: "[masked]" (a masked value changed)`},
		{`{app.yaml: "password: old\nport: 1"}`, `{app.yaml: "password: new\nport: 1"}`, `spec.app.yaml: "password: [masked]\nport: 1" (a masked value changed)`},
		{"{args: [--token, abcd]}", "{args: [--token, efgh, -v], db.password: x}",
			`spec.args: ["--token","[masked]"] -> ["--token","[masked]","-v"]|spec.db.password: (none) -> "[masked]"`},
	} {
		got := strings.Join(visibleChanges(object(t, "kind: X\nspec: "+test[0]), object(t, "kind: X\nspec: "+test[1])), "|")
		if got != test[2] {
			t.Errorf("got %s, want %s", got, test[2])
		}
	}
}

func TestAPreviewMovesOnlyWithItsTarget(t *testing.T) {
	preview := func(manifest string) string {
		var out strings.Builder
		if err := (&client{Env: tool.Env{Out: &out}}).preview("restart", object(t, "kind: Deployment\n"+manifest), nil, forecast{}); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	base := preview("metadata: {uid: a}\nspec: {replicas: 1}")
	for manifest, same := range map[string]bool{
		"metadata: {uid: a, resourceVersion: '9'}\nspec: {replicas: 1}\nstatus: {replicas: 0}": true,
		"metadata: {uid: a}\nspec: {replicas: 2}":                                              false,
		"metadata: {uid: b}\nspec: {replicas: 1}":                                              false,
	} {
		if (preview(manifest) == base) != same {
			t.Errorf("%s: want same=%t", manifest, same)
		}
	}
}

func TestManagers(t *testing.T) {
	for metadata, want := range map[string]string{
		"{labels: {app.kubernetes.io/instance: shop}}":                                                     "",
		"{labels: {app.kubernetes.io/instance: shop}, managedFields: [{manager: argocd-controller}]}":      "Argo CD application shop",
		"{labels: {helm.toolkit.fluxcd.io/name: shop}}":                                                    "Flux HelmRelease shop",
		"{labels: {kustomize.toolkit.fluxcd.io/name: a, kustomize.toolkit.fluxcd.io/reconcile: disabled}}": "",
	} {
		if got, _, _ := strings.Cut(strings.Join(managers(object(t, "kind: X\nmetadata: "+metadata)), ""), ","); got != want {
			t.Errorf("%s: got %q", metadata, got)
		}
	}
}

func TestASecretShowsOnlyItsKeys(t *testing.T) {
	got := toYAML(presentable(object(t, "{kind: Secret, metadata: {annotations: {copy: c2VzYW1l}}, data: {key: c2VzYW1l}}")).Object)
	if strings.Contains(got, "c2VzYW1l") || !strings.Contains(got, "key:") {
		t.Error(got)
	}
}

func TestACredentialIsMaskedBeforeItIsCut(t *testing.T) {
	// Without its "@", a password in a URL has no shape.
	before := func(limit int) string {
		return strings.Repeat("x", limit-30) + " postgres://shop:opensesame-opensesame@db"
	}
	for name, got := range map[string]string{
		"message": diagnosis.Because("Failed", before(maxMessage)),
		"command": containerLine(corev1.Container{Args: []string{before(160)}}),
		"cell":    text.Clip(cell(before(maxMessage)), maxMessage),
	} {
		if !strings.Contains(got, "shop:[masked]") {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestExitCodes(t *testing.T) {
	resource := pods.Resource.GroupResource()
	rbac := apierrors.NewForbidden(resource, "a", errors.New(`User "u" cannot get resource "pods"`))
	for _, test := range []struct {
		err       error
		exploring bool
		want      int
	}{
		{rbac, false, tool.ExitDenied},
		{rbac, true, 1},
		{apierrors.NewForbidden(resource, "a", errors.New("exceeded quota")), false, 1},
		{apierrors.NewTooManyRequests("busy", 1), false, tool.ExitTransient},
		{apierrors.NewNotFound(resource, "a"), false, 1},
	} {
		if got := tool.ExitCode((&client{exploring: test.exploring}).classify(test.err)); got != test.want {
			t.Errorf("%v: got %d", test.err, got)
		}
	}
}
