package v1alpha1_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
)

func TestOlderStatusIsMigratedOnce(t *testing.T) {
	const (
		updated, earlier = `"2026-12-01T10:00:09.000000Z"`, `"2026-12-01T10:00:00.000000Z"`
		release          = `job: j, release: {pod: p, podUID: u, action: a, time: ` + earlier + `, deadline: ` + updated
		request          = `digest: d, request: {kind: Approval, serial: 1, time: ` + earlier + `, expires: ` + updated
		person           = `, waiting: {for: Person, reason: WaitingHuman, since: ` + earlier + `}`
	)
	for name, tc := range map[string]struct{ kept, dropped, added string }{
		"pending":   {kept: `lock: web`},
		"running":   {kept: `attempts: 1, ` + release + `}`, added: `, tries: [{kind: Run, job: j, pod: p, outcome: Running, startTime: ` + earlier + `}]`},
		"a preview": {kept: release + `, preview: true}`, added: `, tries: [{kind: Preview, job: j, pod: p, outcome: Running, startTime: ` + earlier + `}]`},
		"asking":    {kept: `job: j, ` + request + `}`, added: person + `, tries: [{kind: Preview, job: j, outcome: Succeeded}]`},
		"lost": {`job: j, attempts: 1, ` + request + `}`, `, waiting: {reason: Unknown}`,
			person + `, tries: [{kind: Run, job: j, outcome: Lost}]`},
		"approved": {request + `, granted: true}`, `, readyTime: ` + earlier, `, waiting: {for: Pod, reason: PodStarting, since: ` + earlier + `}`},
		"stuck": {`lock: web`, `, waiting: {reason: ImagePull, message: m}, readyTime: ` + earlier,
			`, waiting: {for: Pod, reason: ImagePull, message: m, since: ` + earlier + `}`},
		"locked": {`lock: web`, `, waiting: {reason: Locked}`, `, waiting: {for: Lock, reason: Locked, since: ` + updated + `}`},
		"backing off": {`lock: web`, `, misses: 1, waiting: {reason: BackOff}, readyTime: ` + earlier,
			`, waiting: {for: BackOff, reason: BackOff, since: ` + updated + `, until: ` + earlier + `}, tries: [{kind: Run, outcome: NotRun, cause: {reason: PodFailed}}]`},
	} {
		t.Run(name, func(t *testing.T) {
			status := func(task, step string) string {
				return `{updateTime: ` + updated + `, ` + task + `, steps: [{id: a, type: ToolCall, round: 1, phase: Pending, ` + step + `}]}`
			}
			want := status(`waiting: {for: Object, reason: "", since: `+earlier+`}`, tc.kept+tc.added)
			for _, stored := range []string{status(`missingSince: `+earlier, tc.kept+tc.dropped), want} {
				var read reins.AgentTaskStatus
				NewWithT(t).Expect(yaml.Unmarshal([]byte(stored), &read)).To(Succeed())
				NewWithT(t).Expect(yaml.Marshal(read)).To(MatchYAML(want))
			}
		})
	}
}
