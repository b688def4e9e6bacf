package trigger

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/storm"
)

const path = "/alertmanager/ns/pages"

var epoch = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)

func newTrigger(t testing.TB, spec string) *reins.Trigger {
	trigger := &reins.Trigger{ObjectMeta: metav1.ObjectMeta{
		Namespace: "ns", Name: "pages", UID: "trigger-uid", Generation: 1, Labels: map[string]string{"app.kubernetes.io/instance": "demo"},
	}}
	trigger.Spec.Task.Input = "Investigate"
	if err := yaml.UnmarshalStrict([]byte(spec), &trigger.Spec); err != nil {
		t.Fatal(err)
	}
	if source := trigger.Spec.Alertmanager; source != nil {
		source.TokenSecretRef = reins.SecretKeyRef{Name: "hook", Key: "token"}
	}
	return trigger
}

// rig is a receiver over an API server in memory.
type rig struct {
	*WithT
	*Receiver
	api     client.WithWatch
	trigger *reins.Trigger
	clock   time.Time
	// createErr, if set, is the answer to every create.
	createErr error
}

func newRig(t *testing.T, spec string) *rig {
	r := &rig{WithT: NewWithT(t), trigger: newTrigger(t, spec), clock: epoch}
	scheme := runtime.NewScheme()
	r.Expect(errors.Join(reins.AddToScheme(scheme), corev1.AddToScheme(scheme))).To(Succeed())
	token := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "hook"}, Data: map[string][]byte{"token": []byte(storm.Token + "\r\n")}}
	r.api = fake.NewClientBuilder().WithScheme(scheme).WithObjects(r.trigger, token).WithStatusSubresource(r.trigger).
		WithInterceptorFuncs(interceptor.Funcs{
			Create: func(ctx context.Context, c client.WithWatch, object client.Object, options ...client.CreateOption) error {
				if r.createErr != nil {
					return r.createErr
				}
				object.SetUID(uuid.NewUUID())
				return c.Create(ctx, object, options...)
			},
		}).Build()
	r.Receiver = NewReceiver(Store{Client: r.api, Live: r.api})
	r.now = func() time.Time { return r.clock }
	return r
}

func (r *rig) request(method, path, authorization string, body io.Reader) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequest(method, path, body), httptest.NewRecorder()
	request.Header.Set("Authorization", authorization)
	r.Handler().ServeHTTP(reply, request)
	return reply
}

func (r *rig) post(body string) *httptest.ResponseRecorder {
	return r.request(http.MethodPost, path, "Bearer "+storm.Token, strings.NewReader(body))
}

func (r *rig) send(alerts ...reins.Alert) {
	r.THelper()
	r.Expect(r.post(storm.Payload(alerts...))).To(HaveHTTPStatus(http.StatusOK))
}

func (r *rig) tasks() []reins.AgentTask {
	var list reins.AgentTaskList
	r.Expect(r.api.List(context.Background(), &list)).To(Succeed())
	return list.Items
}

// end ends every open task now.
func (r *rig) end(reason string) {
	for _, task := range r.tasks() {
		if !task.Done() {
			task.Status.End, task.Status.CompletionTime = &reins.Cause{Reason: reason}, new(metav1.NewMicroTime(r.clock))
			r.Expect(r.api.Update(context.Background(), &task)).To(Succeed())
		}
	}
}

// setStatus gives a task the status that is written in YAML.
func (r *rig) setStatus(task reins.AgentTask, status string) {
	r.Expect(yaml.UnmarshalStrict([]byte(status), &task.Status)).To(Succeed())
	r.Expect(r.api.Update(context.Background(), &task)).To(Succeed())
}

func (r *rig) counts() reins.AlertCounts {
	r.tally.flush(context.Background(), r.store)
	r.Expect(r.api.Get(context.Background(), client.ObjectKeyFromObject(r.trigger), r.trigger)).To(Succeed())
	return r.trigger.Status.Alerts
}

func TestRequests(t *testing.T) {
	const bearer, good = "Bearer " + storm.Token, `{"alerts":[{"status":"firing","labels":{"alertname":"A"}}]}`
	for _, tc := range []struct {
		name, path, authorization, body string
		status, tasks                   int
		cause                           string
	}{
		{"bearer", path, bearer, good, 200, 1, `"started":1`},
		{"odd spacing", path, "bearer  " + storm.Token, "\ufeff\r\n" + good + "\r\n", 200, 1, ""},
		{"basic", path, "Basic YW55b25lOnN0b3JtLXRva2Vu", good, 200, 1, ""},
		{"Grafana", path, bearer, `{"version":"1","orgId":1,"state":"alerting","alerts":[{"status":"firing","labels":{"alertname":"磁盘已满"},"values":null,"annotations":null}]}`, 200, 1, ""},
		{"resolved at the top only", path, bearer, `{"status":"resolved",` + good[1:], 200, 1, ""},
		{"no alerts", path, bearer, `{"alerts":[]}`, 200, 0, ""},
		{"no token", path, "", good, 401, 0, "token is wrong"},
		{"empty token", path, "Bearer ", good, 401, 0, "token is wrong"},
		{"part of the token", path, "Bearer storm", good, 401, 0, "token is wrong"},
		{"no such Trigger", "/alertmanager/other/pages", bearer, good, 401, 0, "no such Trigger"},
		{"not JSON", path, bearer, "a=b", 400, 0, "invalid character"},
		{"cut short", path, bearer, good[:30], 400, 0, "unexpected end"},
		{"another payload", path, bearer, `{"text":"hi"}`, 400, 0, "no list of alerts"},
		{"no labels", path, bearer, `{"alerts":[{"labels":{"a":"b"}},{}]}`, 400, 0, "alerts[1]: it has no labels"},
		{"odd status", path, bearer, strings.Replace(good, "firing", "ok", 1), 400, 0, `status is "ok"`},
		{"deep", path, bearer, strings.Repeat("[", 20_000), 400, 0, "max depth"},
		{"too large", path, bearer, strings.Repeat(" ", maxBodyBytes) + good, 413, 0, "8 MiB"},
		{"too many", path, bearer, `{"alerts":[` + strings.Repeat(`{"labels":{"a":"b"}},`, maxAlerts) + `{}]}`, 413, 0, "max_alerts"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			r := newRig(t, "alertmanager: {}")
			// With its length hidden, as in a chunked request.
			reply := r.request(http.MethodPost, tc.path, tc.authorization, io.MultiReader(strings.NewReader(tc.body)))
			r.Expect(reply).To(And(HaveHTTPStatus(tc.status), HaveHTTPBody(ContainSubstring(tc.cause))))
			r.Expect(r.tasks()).To(HaveLen(tc.tasks))
		})
	}
}

func TestAnswers503UntilTheTaskIsStored(t *testing.T) {
	r := newRig(t, "alertmanager: {}")
	r.createErr = errors.New("etcd is away")
	r.Expect(r.post(storm.Payload(storm.Firing("alertname", "A")))).To(And(HaveHTTPStatus(503), HaveHTTPBody(ContainSubstring("etcd is away"))))
	r.createErr = nil
	r.send(storm.Firing("alertname", "A"))
	r.Expect(r.counts()).To(Equal(reins.AlertCounts{Refused: 1, Started: 1}))
}

func TestMatchersAndGrouping(t *testing.T) {
	for spec, want := range map[string]reins.AlertCounts{
		`{}`:                                    {Started: 2, Folded: 1},
		`{groupBy: [pod]}`:                      {Started: 3},
		`{groupBy: [alertname]}`:                {Started: 1, Folded: 2},
		`{matchers: [{name: pod, value: a.1}]}`: {Unmatched: 3},
		`{matchers: [{name: pod, matchType: "=~", value: "a.1|b"}]}`: {Started: 1, Unmatched: 2},
		`{matchers: [{name: pod, matchType: "!~", value: "a.*"}]}`:   {Started: 1, Unmatched: 2},
		`{matchers: [{name: instance, matchType: "!=", value: ""}]}`: {Started: 1, Folded: 1, Unmatched: 1},
	} {
		t.Run(spec, func(t *testing.T) {
			r := newRig(t, "alertmanager: "+spec)
			r.send(storm.Firing("alertname", "A", "deployment", "a", "pod", "a-1", "instance", "1"))
			r.send(storm.Firing("alertname", "A", "deployment", "a", "pod", "a-2", "instance", "2"),
				storm.Firing("alertname", "A", "deployment", "b", "pod", "b-1"))
			r.Expect(r.counts()).To(Equal(want))
			r.Expect(r.tasks()).To(HaveLen(int(want.Started)))
		})
	}
}

func TestCooldown(t *testing.T) {
	for _, tc := range []struct {
		name, spec, reason string
		// after and startsAt count from the first task's end.
		after, startsAt time.Duration
		tasks           int
	}{
		{"fires again soon", "{}", reins.ReasonCompleted, 59 * time.Minute, time.Minute, 1},
		{"fires again later", "{}", reins.ReasonCompleted, time.Hour, time.Minute, 2},
		{"a reminder", "{}", reins.ReasonCompleted, 12 * time.Hour, -time.Hour, 1},
		{"a reminder on the next day", "{}", reins.ReasonCompleted, 24 * time.Hour, -time.Hour, 2},
		{"within a set cooldown", "{cooldown: 5m}", reins.ReasonCancelled, 4 * time.Minute, -time.Hour, 1},
		{"past a set cooldown", "{cooldown: 5m}", reins.ReasonCompleted, 5 * time.Minute, -time.Hour, 2},
		{"never investigated", "{}", reins.ReasonAlertResolved, time.Second, 0, 2},
	} {
		t.Run(tc.name, func(t *testing.T) {
			r, alert := newRig(t, "alertmanager: "+tc.spec), storm.Firing("alertname", "A")
			r.send(alert)
			r.end(tc.reason)
			r.clock, alert.StartsAt = epoch.Add(tc.after), epoch.Add(tc.startsAt).Format(time.RFC3339Nano)
			r.send(alert)
			r.Expect(r.tasks()).To(HaveLen(tc.tasks))
			r.Expect(r.counts()).To(Equal(reins.AlertCounts{Started: int64(tc.tasks), Suppressed: int64(2 - tc.tasks)}))
		})
	}
}

func TestARiseInSeverityIsNews(t *testing.T) {
	const started = `startTime: "2026-03-01T12:00:00.000000Z"`
	const ended = `{end: {reason: Completed, message: ""}, completionTime: "2026-03-01T12:00:00.000000Z"}`
	for _, tc := range []struct {
		name, spec, status, first, second string
		tasks                             int
		cancelled                         bool
	}{
		{"after the task has ended", "alertmanager: {}", ended, "warning", "critical", 2, false},
		{"while it runs", "alertmanager: {}", started, "warning", "critical", 2, false},
		{"while it is queued", "alertmanager: {}", "{}", "warning", "critical", 2, true},
		{"from no severity", "alertmanager: {}", ended, "", "info", 2, false},
		{"with a groupBy and a cooldown", "alertmanager: {groupBy: [alertname], cooldown: 48h}", ended, "warning", "critical", 2, false},
		{"at the highest priority", "{alertmanager: {}, task: {input: i, priority: 1000}}", ended, "error", "critical", 2, false},
		{"a fall after the task has ended", "alertmanager: {}", ended, "critical", "warning", 1, false},
		{"a fall while it runs", "alertmanager: {}", started, "critical", "warning", 1, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			r := newRig(t, tc.spec)
			first, second := storm.Firing("alertname", "A", "severity", tc.first), storm.Firing("alertname", "A", "severity", tc.second)
			r.send(first)
			r.setStatus(r.tasks()[0], tc.status)
			r.send(second)
			r.send(first, second)
			r.Expect(r.tasks()).To(HaveLen(tc.tasks))
			r.Expect(r.tasks()[0].Spec.Cancel).To(Equal(tc.cancelled))
			r.Expect(r.tasks()[tc.tasks-1].Spec).To(And(HaveField("Cancel", false), HaveField("Priority", BeNumerically("<=", 1000))))
		})
	}
}

func TestEveryOpenTaskOfAnIncidentLearnsThatItIsResolved(t *testing.T) {
	r := newRig(t, "alertmanager: {}")
	var warnings, cleared []reins.Alert
	for i := range trackedAlerts {
		labels := []string{"alertname", "A", "severity", "warning", "pod", fmt.Sprint("db-", i)}
		warnings, cleared = append(warnings, storm.Firing(labels...)), append(cleared, storm.Resolved(labels...))
	}
	critical, isResolved := []string{"alertname", "A", "severity", "critical", "pod", "db-0"}, HaveField("Annotations", HaveKey(reins.AnnotationResolved))
	r.send(warnings...)
	r.setStatus(r.tasks()[0], `startTime: "2026-03-01T12:00:00.000000Z"`)
	r.send(storm.Firing(critical...))
	r.send(cleared...)
	r.Expect(r.tasks()[1]).NotTo(isResolved)
	r.send(storm.Resolved(critical...))
	r.Expect(r.tasks()).To(HaveExactElements(isResolved, isResolved))
}

func TestTasksHeldUpByAPersonLeaveRoomInTheQueue(t *testing.T) {
	const waiting = `{startTime: "2026-03-01T12:00:00.000000Z", steps: [{id: fix, type: ToolCall, round: 1, phase: WaitingHuman, digest: d, request: {}}]}`
	for _, tc := range []struct {
		name, status string
		own          bool
		answer       int
	}{
		{"behind its own task", waiting, true, http.StatusOK},
		{"behind a person's task in the same session", waiting, false, http.StatusOK},
		{"behind a task that is at work", `startTime: "2026-03-01T12:00:00.000000Z"`, true, http.StatusServiceUnavailable},
	} {
		t.Run(tc.name, func(t *testing.T) {
			r := newRig(t, `{alertmanager: {maxQueued: 2}, task: {input: i, session: "{{ alert.labels.team }}"}}`)
			if tc.own {
				r.send(storm.Firing("alertname", "Head", "team", "a"))
			} else {
				question := &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "question"}, Spec: reins.AgentTaskSpec{Session: "a"}}
				r.Expect(r.api.Create(t.Context(), question)).To(Succeed())
			}
			r.setStatus(r.tasks()[0], tc.status)
			r.send(storm.Firing("alertname", "B", "team", "a"), storm.Firing("alertname", "C", "team", "a"))
			r.Expect(r.post(storm.Payload(storm.Firing("alertname", "D", "team", "b")))).To(HaveHTTPStatus(tc.answer))
		})
	}
}

func TestSuspend(t *testing.T) {
	r := newRig(t, "{alertmanager: {}, suspend: true}")
	r.send(storm.Firing("alertname", "A"))
	r.Expect(r.counts()).To(Equal(reins.AlertCounts{Suppressed: 1}))
	r.Expect(r.tasks()).To(BeEmpty())
}

func TestAnIncidentIsResolvedWhenAllOfItsAlertsAre(t *testing.T) {
	r := newRig(t, "alertmanager: {}")
	a, b := []string{"alertname", "A", "pod", "db-0"}, []string{"alertname", "A", "pod", "db-1"}
	for i, step := range []struct {
		body     string
		resolved bool
	}{
		{storm.Payload(storm.Firing(a...)), false},
		{storm.Payload(storm.Firing(b...)), false},
		{storm.Payload(storm.Resolved(a...)), false},
		{storm.Payload(storm.Resolved(b...)), true},
		{storm.Payload(storm.Resolved(b...)), true},
		{storm.Payload(storm.Resolved(a...), storm.Firing(b...)), false},
		{`{"truncatedAlerts":1,` + storm.Payload(storm.Resolved(b...))[1:], false},
		{storm.Payload(storm.Resolved(a...)), true},
	} {
		r.Expect(r.post(step.body)).To(HaveHTTPStatus(http.StatusOK))
		r.Expect(r.tasks()).To(HaveLen(1))
		r.Expect(metav1.HasAnnotation(r.tasks()[0].ObjectMeta, reins.AnnotationResolved)).To(Equal(step.resolved), "after payload %d", i)
	}
}

func TestAFullQueueTakesOnlyWhatIsMoreSevere(t *testing.T) {
	r := newRig(t, "alertmanager: {maxQueued: 2, maxRunning: 3}")
	alert := func(name, severity string) reins.Alert { return storm.Firing("alertname", name, "severity", severity) }
	r.Expect(r.post(storm.Payload(alert("none", ""), alert("info", "info"), alert("w1", "warning"), alert("w2", "warning")))).
		To(And(HaveHTTPStatus(503), HaveHTTPBody(ContainSubstring("maxQueued"))))
	r.send(alert("c", "Critical"))
	priorities := map[reins.AlertText]int32{}
	for _, task := range r.tasks() {
		priorities[task.Spec.Alerts[0].Labels["alertname"]] = task.Spec.Priority
		r.Expect(task.Spec.Queue.MaxRunning).To(BeEquivalentTo(3))
	}
	r.Expect(priorities).To(Equal(map[reins.AlertText]int32{"c": 4, "w1": 2, "w2": 2}))
	r.end(reins.ReasonCompleted)
	r.send(alert("none", ""), alert("info", "info"))
	r.Expect(r.tasks()).To(HaveLen(5))
}

func TestAlertTextIsData(t *testing.T) {
	r := newRig(t, `{alertmanager: {}, task: {input: "{{ alert.labels.alertname }} {{ alert.labels.gone }} {{ size(alerts) }}",
		session: "{{ alert.labels.gone }}", plan: [{id: end, type: Stop, message: "{{ alert.labels.alertname }}"}]}}`)
	alert := storm.Firing("alertname", "{{ 1 + 1 }}\nagent: root")
	alert.Annotations = map[string]reins.AlertText{"dsn": "postgres://app:hunter22@db", "token": storm.Token}
	r.send(alert)
	task := r.tasks()[0]
	r.Expect(task.Spec.Input).To(Equal("{{ 1 + 1 }}\nagent: root (unknown) 1"))
	r.Expect(task.Spec.Session).To(BeEmpty())
	r.Expect(task.Spec.Plan).To(Equal(r.trigger.Spec.Task.Plan))
	r.Expect(text.JSON(task)).NotTo(Or(ContainSubstring("hunter22"), ContainSubstring(storm.Token), ContainSubstring("app.kubernetes.io")))
	r.Expect(metav1.IsControlledBy(&task, r.trigger)).To(BeTrue())
}

func TestReplicasWithEmptyCachesAgree(t *testing.T) {
	r := newRig(t, "alertmanager: {}")
	blind := interceptor.NewClient(r.api, interceptor.Funcs{
		List: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) error { return nil },
	})
	load := storm.Storm{Alerts: 40, Incidents: 5, PerRequest: 4, Senders: 8}
	replicas := []*Receiver{NewReceiver(Store{Client: blind, Live: r.api}), NewReceiver(Store{Client: blind, Live: r.api})}
	for _, replica := range replicas {
		server := httptest.NewServer(replica.Handler())
		defer server.Close()
		load.URLs = append(load.URLs, server.URL+path)
	}
	r.Expect(load.Run(t.Context())).To(HaveField("Retries", 0))
	r.Expect(r.tasks()).To(HaveLen(5))
	for _, replica := range replicas {
		replica.tally.flush(t.Context(), r.store)
	}
	r.Expect(r.counts()).To(Equal(reins.AlertCounts{Started: 5, Folded: 75}))
}

func TestServesTLSAndStoresCountsOnTheWayOut(t *testing.T) {
	r, dir := newRig(t, "alertmanager: {}"), t.TempDir()
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	r.Expect(errors.Join(err, os.WriteFile(filepath.Join(dir, "tls.crt"), certificate, 0o600), os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600))).To(Succeed())
	server, err := Listen(r.Receiver, "127.0.0.1:0", dir)
	r.Expect(err).NotTo(HaveOccurred())
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- server.Start(ctx) }()

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	sender := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	url := fmt.Sprint("https://", server.Listener.Addr(), path)
	r.Expect(storm.Post(ctx, sender, url, storm.Token, storm.Payload(storm.Firing("alertname", "A")))).To(Equal(http.StatusOK))
	stop()
	r.Expect(<-stopped).To(Succeed())
	r.Expect(r.api.Get(t.Context(), client.ObjectKeyFromObject(r.trigger), r.trigger)).To(Succeed())
	r.Expect(r.trigger.Status.Alerts.Started).To(BeEquivalentTo(1))
}

func TestPruningKeepsCooldowns(t *testing.T) {
	r := newRig(t, "{alertmanager: {cooldown: 1h}, historyLimit: 1}")
	for i, name := range []string{"a", "b", "a", "c"} {
		r.clock = epoch.Add(time.Duration(i) * 40 * time.Minute)
		r.send(storm.Firing("alertname", name))
		r.end(reins.ReasonCompleted)
	}
	r.send(storm.Firing("alertname", "open"))
	surplus, again := Surplus(r.trigger, r.tasks(), r.clock)
	r.Expect(surplus).To(ConsistOf(HaveField("Name", MatchRegexp(`^pages-a-\w+-1$`)), HaveField("Name", HavePrefix("pages-b-"))))
	r.Expect(again).To(BeTemporally("==", epoch.Add(140*time.Minute+successionTime)))
}
