package artifact

import (
	"crypto/rand"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/runner/frame"
	"reins.dev/reins/internal/text"
)

func TestContentIsReadWholeOrNotAtAll(t *testing.T) {
	g, scheme := NewWithT(t), runtime.NewScheme()
	g.Expect(reins.AddToScheme(scheme)).To(Succeed())
	cluster := fake.NewClientBuilder().WithScheme(scheme).Build()
	task := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "t", UID: "uid"}}
	// Each call has a new Store, as after a restart, so that nothing comes from memory.
	put := func(data string) string {
		content := New(task.UID, "output", data)
		g.Expect(NewStore(cluster).Put(t.Context(), task, content)).To(Succeed())
		return content.Name
	}
	read := func(name string) (string, error) {
		data, err := NewStore(cluster).Reader(t.Context(), task.Namespace)(name)
		return text.Hash(data), err
	}
	noise := make([]byte, 2*partBytes)
	rand.Read(noise)
	for _, data := range []string{"", "结账", "结账", string(noise)} {
		g.Expect(read(put(data))).To(Equal(text.Hash([]byte(data))))
	}

	create := func(name string, spec reins.ArtifactSpec) {
		g.Expect(cluster.Create(t.Context(), &reins.Artifact{ObjectMeta: task.ChildMeta(name), Spec: spec})).To(Succeed())
	}
	// Stored parts have these names, with a series or without.
	packed := Pack([]byte("in two parts"))
	for first, second := range map[[2]string]string{{"plain", ""}: "plain-1", {"marked", "abc"}: "marked-abc-1"} {
		create(first[0], reins.ArtifactSpec{Parts: 2, Series: first[1], Data: packed[:9]})
		create(second, reins.ArtifactSpec{Data: packed[9:]})
		g.Expect(read(first[0])).To(Equal(text.Hash([]byte("in two parts"))))
	}
	// A part that a broken write left is not read.
	create(New(task.UID, "output", string(noise[1:])).Name+"-1", reins.ArtifactSpec{Data: packed})
	g.Expect(read(put(string(noise[1:])))).To(Equal(text.Hash(noise[1:])))

	create("torn", reins.ArtifactSpec{Parts: 2, Data: packed[:9]})
	create("rubbish", reins.ArtifactSpec{Parts: 1, Data: packed[9:]})
	for _, name := range []string{"torn", "rubbish", "absent", put(strings.Repeat("x", maxContentBytes+1))} {
		_, err := read(name)
		g.Expect(err).To(MatchError(ErrMissing), name)
	}
}

func TestRecentKeepsTheLatestUsedWithinItsBytes(t *testing.T) {
	r, half := newRecent(), make([]byte, recentBytes/2)
	for _, name := range []string{"a", "b", "a", "c"} {
		r.add(client.ObjectKey{Name: name}, half)
	}
	for name, want := range map[string]bool{"a": true, "b": false, "c": true} {
		if _, kept := r.get(client.ObjectKey{Name: name}); kept != want {
			t.Errorf("%s: kept is %t", name, kept)
		}
	}
}

func TestWorkspaceFollowsTheOrderOfEnding(t *testing.T) {
	stored := map[string][]byte{}
	wrote := func(second int64, failure *reins.Cause, files ...frame.File) reins.StepStatus {
		content := New("uid", "files", text.JSON(files))
		stored[content.Name] = content.Data
		return reins.StepStatus{
			CompletionTime: &metav1.MicroTime{Time: time.Unix(second, 0)}, Error: failure, Result: &reins.Result{FilesArtifact: content.Name},
		}
	}
	file := func(path, data string) frame.File { return frame.File{Path: path, Data: []byte(data)} }
	read := Reader(func(name string) ([]byte, error) { return stored[name], nil })
	NewWithT(t).Expect(read.Workspace(Layers([]reins.StepStatus{
		wrote(2, nil, file("b", "new"), frame.File{Path: "gone", Deleted: true}),
		wrote(1, nil, file("b", "old"), file("gone", "x"), file("a", "kept")),
		wrote(3, &reins.Cause{}, file("b", "from a failed step")),
		{},
	}))).To(Equal([]frame.File{file("a", "kept"), file("b", "new")}))
}

func TestPatchUndoesDiff(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// With two letters, the head and the tail that the versions share often overlap.
		version := rapid.Map(rapid.StringMatching(`[ab]{0,6}`), func(data string) []frame.File { return []frame.File{{Path: "f", Data: []byte(data)}} })
		handed, changed := version.Draw(t, "handed"), version.Draw(t, "changed")
		if patched, err := Patch(handed, Diff(handed, changed)); err != nil || string(patched[0].Data) != string(changed[0].Data) {
			t.Fatalf("got %+v, %v", patched, err)
		}
	})
}
