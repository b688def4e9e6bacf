package artifact

import (
	"crypto/rand"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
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

	create := func(name string, parts int32, data []byte) {
		g.Expect(cluster.Create(t.Context(), &reins.Artifact{ObjectMeta: task.ChildMeta(name), Spec: reins.ArtifactSpec{Parts: parts, Data: data}})).To(Succeed())
	}
	// Parts with no series are read, and those that a broken write left are not.
	packed := compress([]byte("in two parts"))
	create("plain", 2, packed[:9])
	create("plain-1", 0, packed[9:])
	g.Expect(read("plain")).To(Equal(text.Hash([]byte("in two parts"))))
	create(New(task.UID, "output", string(noise[1:])).Name+"-1", 0, packed)
	g.Expect(read(put(string(noise[1:])))).To(Equal(text.Hash(noise[1:])))

	create("torn", 2, packed[:9])
	create("rubbish", 1, packed[9:])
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
	NewWithT(t).Expect(read.Workspace([]reins.StepStatus{
		wrote(2, nil, file("b", "new"), frame.File{Path: "gone", Deleted: true}),
		wrote(1, nil, file("b", "old"), file("gone", "x"), file("a", "kept")),
		wrote(3, &reins.Cause{}, file("b", "from a failed step")),
		{},
	})).To(Equal([]frame.File{file("a", "kept"), file("b", "new")}))
}
