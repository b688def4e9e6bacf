package kube

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"reins.dev/reins/internal/toolbox/logs"
	"reins.dev/reins/internal/toolbox/tool"
)

func TestRemarksOnALog(t *testing.T) {
	now := time.Now()
	pod := &corev1.Pod{Spec: corev1.PodSpec{NodeName: "node"}}
	old, young := containerRun{pod: pod, started: now.Add(-time.Hour)}, containerRun{pod: pod, started: now.Add(-5 * time.Second)}
	for _, test := range []struct {
		run    containerRun
		result logResult
		query  logs.Query
		want   string
	}{
		{run: old, result: logResult{lines: 9, began: old.started, last: now}},
		{run: young, result: logResult{lines: 9, began: now, last: now}},
		{run: young, result: logResult{lines: 90000, began: now, last: now}, want: "The log begins 5s after the container did"},
		{run: old, result: logResult{lines: 9, began: now, last: now}, want: "The log begins 60m after the container did"},
		{run: old, want: "The log is empty after 60m of running: the kubelet has just rotated it"},
		{run: containerRun{pod: pod, started: old.started, ended: old.started}, want: "The log is empty: the container has printed nothing"},
		{run: old, query: logs.Query{Since: now.Add(-time.Minute)}, want: "The kubelet has no lines from that time"},
		{run: old, result: logResult{err: logs.UnreadableError("unable to retrieve")}, want: "The log COULD NOT BE READ: unable to retrieve"},
		{run: old, result: logResult{lines: 9, err: context.DeadlineExceeded}, want: "Time ran out after 9 lines"},
		{run: old, result: logResult{lines: 9000, skippedAfter: time.Unix(0, 0)}, want: "Time ran out, so the lines between 1970-01-01T00:00:00Z and the last 2000"},
		{run: containerRun{pod: pod}, result: logResult{err: apierrors.NewBadRequest("waiting")}, want: "The container has not started"},
		{run: containerRun{pod: pod, previous: true}, result: logResult{err: apierrors.NewBadRequest("none")}, want: "The container has not restarted"},
	} {
		if got := test.run.remark(test.result, test.query, now); !strings.HasPrefix(got, test.want) || test.want == "" && got != "" {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestEvictedPodsDoNotKeepOutTheOneThatServes(t *testing.T) {
	var all []corev1.Pod
	for _, phase := range []corev1.PodPhase{"Failed", "Failed", "Failed", "Failed", "Running"} {
		all = append(all, corev1.Pod{Status: corev1.PodStatus{Phase: phase}})
	}
	if got := samplePods(all, 2); len(got) != 2 || got[0].Status.Phase != "Failed" || got[1].Status.Phase != "Running" {
		t.Errorf("got %v", got)
	}
}

func TestTheNewestLinesAreReadWhenTimeRunsOut(t *testing.T) {
	start := time.Now().Add(-time.Minute)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		write := func(n int, message string) {
			fmt.Fprintln(w, start.Add(time.Duration(n)*time.Millisecond).Format(time.RFC3339Nano), message)
		}
		if r.FormValue("tailLines") == "" {
			write(0, "starting")
			w.(http.Flusher).Flush()
			<-r.Context().Done()
			return
		}
		for n := 1; n < newestLines; n++ {
			write(9000+n, "served")
		}
		write(20000, "FATAL out of memory")
	}))
	defer server.Close()
	var out strings.Builder
	c := &client{Env: tool.Env{Out: &out}, config: &rest.Config{Host: server.URL}}
	pod := decoded[corev1.Pod](t, "{metadata: {name: web, namespace: shop}, spec: {nodeName: node, containers: [{name: app}]}}")
	err := c.printLogs(t.Context(), []corev1.Pod{pod}, logQuery{Query: logs.Query{Lines: 9}, pods: 1, time: 2 * time.Second})
	if err != nil || !regexp.MustCompile(`(?s)Time ran out, .*NOT READ.*starting.*FATAL out of memory`).MatchString(out.String()) {
		t.Errorf("got %v and %s", err, &out)
	}
}
