package builtin

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

func TestMerge(t *testing.T) {
	for _, tc := range []struct{ name, original, yours, latest, want, conflicts string }{
		{"no edits", `{a: 1, b: 1}`, `{a: 1, b: 1}`, `{a: 2, c: 2}`, `{a: 2, c: 2}`, ""},
		{"edits to other fields", `{a: {x: 1}, b: 1, c: 1}`, `{a: {x: 1, z: 5}, b: 5}`, `{a: {x: 2}, b: 1, c: 1}`, `{a: {x: 2, z: 5}, b: 5}`, ""},
		{"the same change", `{a: 1}`, `{a: 2, b: 5}`, `{a: 2}`, `{a: 2, b: 5}`, ""},
		{"one field", `{a: {x: 1}, b: 1}`, `{a: {x: 5}, b: 1}`, `{a: {x: 2}, b: 2}`, `{a: {x: 5}, b: 2}`, "a.x"},
		{"an edit to a field that is gone", `{a: 1}`, `{a: 5}`, `{}`, `{a: 5}`, "a"},
		{"a command", `{c: [a]}`, `{c: [a, b]}`, `{c: [a, c]}`, `{c: [a, b]}`, "c"},
		{"rules added on both sides", `{r: [{a: 1}]}`, `{r: [{a: 1}, {b: 1}]}`, `{r: [{a: 2}, {c: 1}]}`, `{r: [{a: 2}, {c: 1}, {b: 1}]}`, ""},
		{"a rule that was taken away", `{r: [{a: 1}, {b: 1}]}`, `{r: [{b: 1}]}`, `{r: [{a: 1}, {b: 2}]}`, `{r: [{b: 2}]}`, ""},
		{"a rule that was taken away has changed", `{r: [{a: 1}, {b: 1}]}`, `{r: [{b: 1}]}`, `{r: [{a: 2}, {b: 1}]}`, `{r: [{b: 1}]}`, "r"},
		{"one variable added on both sides", `{}`, `{e: [{name: A, v: 5}]}`, `{e: [{name: A, v: 2}]}`, `{e: [{name: A, v: 5}]}`, "e"},
		{"no record", ``, `{a: 1, b: 5, r: [{a: 1}]}`, `{a: 2, r: [{a: 1}, {b: 1}]}`, `{a: 1, b: 5, r: [{a: 1}]}`, "a r"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			g := NewWithT(t)
			parse := func(document string) (value any) {
				if document == "" {
					return unknown{}
				}
				g.Expect(yaml.Unmarshal([]byte(document), &value)).To(Succeed())
				return value
			}
			var m merger
			g.Expect(text.JSON(m.merge(nil, parse(tc.original), parse(tc.yours), parse(tc.latest)))).To(MatchYAML(tc.want))
			var paths []string
			for _, conflict := range m.conflicts {
				paths = append(paths, conflict.Path)
			}
			g.Expect(fmt.Sprint(paths)).To(Equal("[" + tc.conflicts + "]"))
		})
	}
}

func TestAnUnnamedWritersLaterChangeIsAnEdit(t *testing.T) {
	created, shipped := time.Unix(1e9, 0), &reins.Tool{Spec: reins.ToolSpec{Description: "shipped"}}
	for delay, conflicts := range map[time.Duration]int{0: 0, time.Minute: 1} {
		stored := &reins.Tool{Spec: reins.ToolSpec{Description: "stored"}}
		stored.CreationTimestamp, stored.ManagedFields = metav1.NewTime(created), []metav1.ManagedFieldsEntry{{
			Manager: unnamedManager, Time: new(metav1.NewTime(created.Add(delay))), FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:description":{}}}`),
		}}
		NewWithT(t).Expect(Compare(stored, shipped, "", false)).To(HaveField("Conflicts", HaveLen(conflicts)))
	}
}

func TestAnOlderPluginTakesNothingBack(t *testing.T) {
	stored, shipped := &reins.Tool{Spec: reins.ToolSpec{Description: "stored"}}, &reins.Tool{Spec: reins.ToolSpec{Description: "shipped"}}
	Stamp(stored, stored, "v0.3.0")
	for own, outdated := range map[string]bool{"v0.2.0": false, "v0.10.0": true, "(devel)": true} {
		NewWithT(t).Expect(Compare(stored, shipped, own, false)).To(HaveField("Outdated", outdated), own)
	}
}
