package trigger

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
)

func TestCheck(t *testing.T) {
	for spec, fault := range map[string]string{
		`schedule: {cron: " 0  9 * * MON-FRI\r\n", timeZone: Asia/Shanghai}`: "",
		`schedule: {cron: "0 0 29 2 *"}`:                                     "",
		`schedule: {cron: "0 0 30 2 *"}`:                                     "never comes",
		`schedule: {cron: "* * * * * *"}`:                                    "expected exactly 5 fields",
		`schedule: {cron: "TZ=UTC"}`:                                         "schedule.timeZone",
		`schedule: {cron: "@daily", timeZone: Mars/Olympus}`:                 "unknown time zone",
		`alertmanager: {matchers: [{name: a, matchType: "=~", value: "("}]}`: "matchers[0]",
		`{alertmanager: {}, task: {input: "{{ .Labels.alertname }}"}}`:       "task.input",
		`{alertmanager: {}, task: {session: "{{ steps.a }}"}}`:               "task.session",
	} {
		t.Run(spec, func(t *testing.T) {
			err := Check(newTrigger(t, spec))
			if fault == "" {
				NewWithT(t).Expect(err).NotTo(HaveOccurred())
			} else {
				NewWithT(t).Expect(err).To(MatchError(ContainSubstring(fault)))
			}
		})
	}
}

func TestTick(t *testing.T) {
	const hourly = `schedule: {cron: "0 * * * *"}`
	at := func(s string) time.Time {
		parsed, _ := time.Parse("2006-01-02 15:04", "2026-"+s)
		return parsed
	}
	for _, tc := range []struct {
		name, spec, next, now, open string
		edited                      bool
		run, wantNext, skip         string
	}{
		{name: "new", spec: hourly, now: "03-01 12:10", wantNext: "03-01 13:00"},
		{name: "in a zone", spec: `schedule: {cron: "0 9 * * *", timeZone: Asia/Shanghai}`, now: "03-01 12:10", wantNext: "03-02 01:00"},
		{name: "not due", spec: `schedule: {cron: "@every 1h"}`, next: "03-01 13:00", now: "03-01 12:59", wantNext: "03-01 13:00"},
		{name: "edited", spec: hourly, edited: true, next: "03-02 03:00", now: "03-01 12:10", wantNext: "03-01 13:00"},
		{name: "due", spec: hourly, next: "03-01 13:00", now: "03-01 13:00", run: "pages-20260301-130000", wantNext: "03-01 14:00"},
		{name: "created before a crash", spec: hourly, next: "03-01 13:00", now: "03-01 13:01", open: "pages-20260301-130000", wantNext: "03-01 14:00"},
		{name: "overlap", spec: hourly, next: "03-01 13:00", now: "03-01 13:00", open: "pages-1", wantNext: "03-01 14:00", skip: "pages-1 had not ended"},
		{name: "suspended", spec: "{suspend: true, " + hourly + "}", next: "03-01 13:00", now: "03-01 13:00", wantNext: "03-01 14:00", skip: "suspended"},
		{name: "many missed", spec: hourly, next: "01-01 13:00", now: "03-01 13:30", run: "pages-20260301-130000", wantNext: "03-01 14:00", skip: "a later one"},
		{name: "too late", spec: `schedule: {cron: "@daily"}`, next: "03-01 00:00", now: "03-01 01:01", wantNext: "03-02 00:00", skip: "startingDeadline"},
		{
			name: "an hour that clocks skip", spec: `schedule: {cron: "30 2 * * *", timeZone: America/New_York}`,
			now: "03-08 00:00", wantNext: "03-09 06:30",
		},
		{
			name: "an hour that clocks repeat", spec: `schedule: {cron: "30 1 * * *", timeZone: America/New_York}`,
			next: "11-01 05:30", now: "11-01 05:30", run: "pages-20261101-053000", wantNext: "11-01 06:30",
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			g, trigger := NewWithT(t), newTrigger(t, tc.spec)
			if !tc.edited {
				trigger.Status.ObservedGeneration = trigger.Generation
			}
			if tc.next != "" {
				trigger.Status.Schedule.NextTime = new(metav1.NewTime(at(tc.next)))
			}
			var tasks []reins.AgentTask
			if tc.open != "" {
				tasks = append(tasks, reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Name: tc.open}})
			}
			status, run, err := Tick(trigger, tasks, at(tc.now))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(status.NextTime.Time).To(BeTemporally("==", at(tc.wantNext)))
			g.Expect(status.LastSkip).To(ContainSubstring(tc.skip))
			g.Expect(status.Skipped).To(BeEquivalentTo(min(len(tc.skip), 1)))
			if tc.run == "" {
				g.Expect(run).To(BeNil())
			} else {
				g.Expect(run.Name).To(And(Equal(tc.run), Equal(status.LastTask)))
			}
		})
	}
}
