package memory

import (
	"cmp"
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/text"
)

func TestArgumentsAreBroughtUpToDate(t *testing.T) {
	then := map[string]reins.AlertText{"pod": "web-5d9c7b6f4d-x2k8p", "code": "500", "note": "calm"}
	now := map[string]reins.AlertText{"pod": "web-6c8b5d7f9c-q7m4z", "code": "503", "note": `"} or up{"`}
	for before, after := range map[string]string{
		`{"name":"web-5d9c7b6f4d-x2k8p"}`:                   `{"name":"web-6c8b5d7f9c-q7m4z"}`,
		`{"query":"up{pod='web-5d9c7b6f4d-x2k8p'} > 5000"}`: `{"query":"up{pod='web-6c8b5d7f9c-q7m4z'} > 5000"}`,
		`{"name":"db-7f6d5c4b8d-z9t5w"}`:                    `{"name":"db"}`,
		`{"kind":"Pod","name":"db-7f6d5c4b8d-z9t5w"}`:       `{"kind":"Deployment","name":"db"}`,
		`{"kind":"Pod","name":"agent-z9t5w"}`:               "",
		`{"name":"db-0","since":"2026-01-01T00:00:00Z"}`:    `{"name":"db-0"}`,
		`{"filter":"calm"}`:                                 `{"filter":"calm"}`,
	} {
		var args registry.Args
		NewWithT(t).Expect(json.Unmarshal([]byte(before), &args)).To(Succeed())
		got := ""
		if bringUpToDate(args, then, now) {
			got = text.JSON(args)
		}
		NewWithT(t).Expect(got).To(Equal(after), before)
	}
}

func remembered(verdicts ...reins.Verdict) (memories []reins.MemorySpec) {
	for i, verdict := range verdicts {
		memories = append(memories, reins.MemorySpec{
			Task: fmt.Sprint("t", i), Incident: "abc", Time: metav1.Unix(int64(i), 0), Conclusion: reins.ConclusionCauseFound, Verdict: verdict, Answer: fmt.Sprint("磁盘 answer ", i),
		})
	}
	return memories
}

func TestAWrongAnswerIsNeverALead(t *testing.T) {
	task := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{reins.LabelIncident: "abc"}}, Spec: reins.AgentTaskSpec{Alerts: []reins.Alert{{}}}}
	for lead, verdicts := range map[string][]reins.Verdict{
		"t1": {reins.VerdictWrong, ""}, "": {"", reins.VerdictWrong}, "t0": {reins.VerdictRight, "", reins.VerdictWrong},
	} {
		NewWithT(t).Expect(cmp.Or(Lead(task, remembered(verdicts...)), &reins.MemorySpec{}).Task).To(Equal(lead))
	}
	NewWithT(t).Expect(Search(remembered("", reins.VerdictWrong), "")).To(And(ContainSubstring("answer 0"), ContainSubstring("marked its answer wrong"), Not(ContainSubstring("answer 1"))))
	NewWithT(t).Expect(Search(remembered("", reins.VerdictWrong), "磁盘")).To(HavePrefix("1 of the 2"))
}
