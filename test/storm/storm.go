// Package storm sends a storm of alerts to receivers, as Alertmanager's peers would, for the tests and the benchmark.
package storm

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/harness"
)

// Token is what the Trigger in Manifests takes.
const Token = "storm-token"

// Manifests make a Trigger named storm, whose tasks run no pod.
const Manifests = `
apiVersion: v1
kind: Secret
metadata: {name: storm}
stringData: {token: ` + Token + `}
---
apiVersion: reins.dev/v1alpha1
kind: Agent
metadata: {name: storm}
---
apiVersion: reins.dev/v1alpha1
kind: Trigger
metadata: {name: storm}
spec:
  alertmanager: {tokenSecretRef: {name: storm, key: token}}
  task: {agent: storm, plan: [{id: end, type: Stop, message: "{{ alert.labels.deployment }}"}]}
`

// Storm describes the load. Every request is sent twice, to two replicas at about the same time.
type Storm struct {
	// URLs are the Trigger's address on each replica. A request that fails is sent again, to the next.
	// A replica that does not answer gets no more, as when a Service drops an endpoint.
	URLs                          []string
	Alerts, Incidents, PerRequest int
	Senders                       int
	// Midway, if set, is called once, when half of the requests have been taken.
	Midway func()
}

// Report is what the senders saw. Latencies include retries.
type Report struct {
	Requests, Retries int
	AlertsPerSecond   float64
	Median, P99       time.Duration
}

func (r Report) String() string {
	return fmt.Sprintf("%d requests (%d retries), %.0f alerts/s, median %v, p99 %v",
		r.Requests, r.Retries, r.AlertsPerSecond, r.Median.Round(10*time.Microsecond), r.P99.Round(10*time.Microsecond))
}

// Replicas returns the manager's ready pods, and on each the URL of the Trigger that Manifests made in a namespace.
func Replicas(ctx context.Context, c *harness.Cluster, namespace string) (pods []corev1.Pod, urls []string, err error) {
	var list corev1.PodList
	err = c.List(ctx, &list, client.InNamespace(harness.SystemNamespace), client.MatchingLabels{"app.kubernetes.io/name": "reins", "reins.dev/shard": ""})
	for _, pod := range list.Items {
		if pod.DeletionTimestamp == nil && len(pod.Status.ContainerStatuses) > 0 && pod.Status.ContainerStatuses[0].Ready {
			address, reachErr := c.Reach(ctx, pod.Namespace, "pod/"+pod.Name, pod.Status.PodIP, 8082)
			pods, urls, err = append(pods, pod), append(urls, "http://"+address+"/alertmanager/"+namespace+"/storm"), cmp.Or(err, reachErr)
		}
	}
	return pods, urls, err
}

// Run returns once every request has been answered with 2xx.
func (s Storm) Run(ctx context.Context) (Report, error) {
	transport := &http.Transport{MaxIdleConnsPerHost: s.Senders}
	defer transport.CloseIdleConnections()
	sender := &http.Client{Transport: transport, Timeout: 3 * time.Second}
	latencies := make([]time.Duration, 2*(s.Alerts/s.PerRequest))
	var taken, retries atomic.Int64
	var gone atomic.Pointer[string]

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.Senders)
	began := time.Now()
	for i := range latencies {
		group.Go(func() error {
			body, sent, replica := s.payload(i/2), time.Now(), i
			var last error
			err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
				if gone.Load() == &s.URLs[replica%len(s.URLs)] {
					replica++
				}
				url := &s.URLs[replica%len(s.URLs)]
				var status int
				if status, last = Post(ctx, sender, *url, Token, body); last == nil || status/100 == 4 {
					return true, last
				} else if status == 0 {
					gone.Store(url)
				}
				replica++
				retries.Add(1)
				return false, nil
			})
			if err != nil {
				return fmt.Errorf("request %d: %w", i, cmp.Or(last, err))
			}
			latencies[i] = time.Since(sent)
			if int(taken.Add(1)) == len(latencies)/2 && s.Midway != nil {
				s.Midway()
			}
			return nil
		})
	}
	err := group.Wait()
	slices.Sort(latencies)
	return Report{
		Requests: len(latencies), Retries: int(retries.Load()),
		AlertsPerSecond: float64(len(latencies)*s.PerRequest) / time.Since(began).Seconds(),
		Median:          latencies[len(latencies)/2], P99: latencies[len(latencies)*99/100],
	}, err
}

// payload spreads the incidents' beginnings over the whole storm, so that some begin while a replica is down.
func (s Storm) payload(request int) string {
	alerts := make([]reins.Alert, s.PerRequest)
	for i := range alerts {
		n := request*s.PerRequest + i
		alerts[i] = Firing("alertname", "KubePodCrashLooping", "namespace", "shop", "severity", "warning",
			"deployment", fmt.Sprint("app-", n*s.Incidents/s.Alerts), "pod", fmt.Sprint("pod-", n), "instance", fmt.Sprint("node-", n%97))
		alerts[i].Annotations = map[string]reins.AlertText{"summary": "The pod has restarted five times in ten minutes."}
	}
	return Payload(alerts...)
}

// Firing returns an alert with labels given as name, value, name, value.
func Firing(labels ...string) reins.Alert {
	alert := reins.Alert{Status: "firing", Labels: map[string]reins.AlertText{}}
	for pair := range slices.Chunk(labels, 2) {
		alert.Labels[pair[0]] = reins.AlertText(pair[1])
	}
	return alert
}

// Resolved is Firing, for an alert that has ended.
func Resolved(labels ...string) reins.Alert {
	alert := Firing(labels...)
	alert.Status = "resolved"
	return alert
}

// Payload is the body of a webhook.
func Payload(alerts ...reins.Alert) string {
	return `{"version":"4","alerts":` + text.JSON(alerts) + `}`
}

// Post sends one webhook. Any answer but 2xx is an error that quotes it.
func Post(ctx context.Context, sender *http.Client, url, token, body string) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := sender.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode/100 != 2 {
		err = fmt.Errorf("HTTP %d: %s", response.StatusCode, reply)
	}
	return response.StatusCode, err
}
