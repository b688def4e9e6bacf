package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"reins.dev/reins/internal/toolbox/logs"
	"reins.dev/reins/internal/toolbox/tool"
)

const (
	// How many pods are read for a summary, and for a search.
	summarizedPods, searchedPods = 5, 20
	// defaultLogTime bounds all reading, so that what was read can be shown within a Tool's default timeout.
	defaultLogTime = 22 * time.Second
	// silentNode is how long a node may take to begin its answer.
	silentNode = 7 * time.Second
	// If time runs out, the last newestLines of each log are still read. newestTime is kept for each.
	newestLines, newestTime = 2000, 500 * time.Millisecond
)

type logArgs struct {
	named
	logs.Args
	Container string `json:"container"`
	Previous  bool   `json:"previous"`
}

type logQuery struct {
	logs.Query
	// pods is how many pods are read at most.
	pods int
	// time is how long the reading may take.
	time      time.Duration
	container string
	previous  bool
}

// briefLogs asks for a short summary of the whole logs of a few pods.
var briefLogs = logQuery{Query: logs.Query{Lines: 20}, pods: 3, time: defaultLogTime / 2}

// QueryLogs reads the logs of a target's pods.
var QueryLogs = reading(func(c *client, ctx context.Context, args logArgs) error {
	wanted, err := args.Query(time.Now())
	if err != nil {
		return err
	}
	t, err := c.findTarget(ctx, args.Name)
	if err != nil {
		return err
	}
	if len(t.pods) == 0 {
		return fmt.Errorf("%s has no pods, so it has no logs; run-diagnostic may say why", title(t.Unstructured))
	}
	query := logQuery{Query: wanted, pods: summarizedPods, container: args.Container, previous: args.Previous}
	if query.time, err = time.ParseDuration(cmp.Or(os.Getenv("READ_TIME"), defaultLogTime.String())); err != nil {
		return fmt.Errorf("READ_TIME in the Tool's sandbox.env: %w", err)
	}
	if wanted.Searches() {
		query.pods = searchedPods
	}
	return c.printLogs(ctx, t.pods, query)
})

// printLogs prints a section for each container, and another for its run before the last restart.
// It takes the pods that matter most first.
func (c *client) printLogs(ctx context.Context, all []corev1.Pod, query logQuery) error {
	list := samplePods(all, query.pods)
	if len(list) < len(all) {
		c.printf("(Logs are from %d of %d pods. Name a pod to read another.)", len(list), len(all))
	}
	names, err := loggedContainers(list, query)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, query.time)
	defer cancel()
	// Each container of each pod may have two runs to read.
	wholeUntil := time.Now().Add(query.time - min(time.Duration(2*len(list)*len(names))*newestTime, query.time/2))
	var sections []logSection
	for _, name := range names {
		var current, ended []containerRun
		for i := range list {
			run, exists := runOf(&list[i], name, false)
			// Of a container that is down, the run that ended is the one that is meant, and the only one that the kubelet keeps.
			if query.previous && run.ended.IsZero() {
				run, _ = runOf(&list[i], name, true)
			}
			if exists {
				current = append(current, run)
			}
		}
		section := c.readSection(ctx, current, query.Query, wholeUntil)
		sections = append(sections, section)
		for i, run := range current {
			before, _ := runOf(run.pod, name, true)
			if !run.previous && run.hidesEarlierRun(section.results[i]) && (before.ended.IsZero() || !before.ended.Before(query.Since)) {
				ended = append(ended, before)
			}
		}
		if len(ended) > 0 {
			earlier := query.Query
			if !query.Searches() && !slices.ContainsFunc(ended, containerRun.endedRecently) {
				earlier.Lines = min(earlier.Lines, logs.FewLines)
			}
			sections = append(sections, c.readSection(ctx, ended, earlier, wholeUntil))
		}
	}
	var digests []*logs.Digest
	var results []logResult
	for _, section := range sections {
		digests, results = append(digests, section.digest), append(results, section.results...)
	}
	if len(results) > 0 && !slices.ContainsFunc(results, func(r logResult) bool { return r.lines > 0 || !r.isFault() }) {
		return results[0].err
	}
	logs.Share(query.Lines, digests)
	for _, section := range sections {
		c.section(section.describe(query.Query, time.Now()))
	}
	return nil
}

// logSection is one container's log in several pods, with a result for each run.
type logSection struct {
	runs    []containerRun
	results []logResult
	digest  *logs.Digest
}

func (c *client) readSection(ctx context.Context, runs []containerRun, query logs.Query, wholeUntil time.Time) logSection {
	s := logSection{runs: runs, digest: logs.NewDigest(query)}
	for _, run := range runs {
		s.results = append(s.results, c.readWhole(ctx, run, s.digest.Source(run.pod.Name), query.Since, wholeUntil))
	}
	return s
}

func (s logSection) describe(query logs.Query, now time.Time) (heading string, lines []string) {
	var names, remarks []string
	podsWith := map[string][]string{}
	for i, run := range s.runs {
		names = append(names, run.pod.Name)
		if remark := run.remark(s.results[i], query, now); remark != "" {
			if podsWith[remark] == nil {
				remarks = append(remarks, remark)
			}
			podsWith[remark] = append(podsWith[remark], run.pod.Name)
		}
	}
	for _, remark := range remarks {
		if len(podsWith[remark]) < len(s.runs) {
			remark = somePods(podsWith[remark]) + ": " + remark
		}
		lines = append(lines, "("+remark+")")
	}
	heading = "Log of container "
	if s.runs[0].previous {
		heading = "Log before the last restart of container "
	}
	heading += s.runs[0].container + " in " + somePods(names)
	if !s.digest.Empty() {
		heading += " (" + s.digest.Extent(now) + ")"
	}
	return heading, append(lines, s.digest.Lines(now)...)
}

func somePods(names []string) string {
	if len(names) > 2 {
		return fmt.Sprintf("%s and %d more", names[0], len(names)-1)
	}
	return strings.Join(names, ", ")
}

// logResult is how the reading of one log went.
type logResult struct {
	lines       int
	began, last time.Time
	err         error
	// skippedAfter is set if time ran out, and the lines between it and the newest were not read.
	skippedAfter time.Time
}

// isFault tells a request that failed from an answer that there is no such log.
func (r logResult) isFault() bool {
	_, unreadable := errors.AsType[logs.UnreadableError](r.err)
	return r.err != nil && !unreadable && !apierrors.IsBadRequest(r.err) && !apierrors.IsNotFound(r.err)
}

// readWhole reads all of a run's log that it can by a deadline. The newest lines matter most, so it then skips to them.
func (c *client) readWhole(ctx context.Context, run containerRun, source *logs.Source, since, deadline time.Time) logResult {
	bounded, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	whole := c.readLog(bounded, run, source, since, nil)
	if whole.err == nil || bounded.Err() == nil {
		return whole
	}
	result := c.readLog(ctx, run, source, since, new(int64(newestLines)))
	if result.lines-whole.lines >= newestLines {
		result.skippedAfter = cmp.Or(whole.last, run.started, run.pod.CreationTimestamp.Time)
	}
	return result
}

// readLog streams a run's log into a source: all of it, or else its last lines.
func (c *client) readLog(ctx context.Context, run containerRun, source *logs.Source, since time.Time, tail *int64) (result logResult) {
	defer func() { result.lines, result.began, result.last = source.Count, source.First, source.Last }()
	options := &corev1.PodLogOptions{Container: run.container, Previous: run.previous, Timestamps: true, TailLines: tail}
	if !since.IsZero() {
		options.SinceTime = &metav1.Time{Time: since}
	}
	// The usual client gives up on any reply after a fixed time, however well it is flowing.
	config := rest.CopyConfig(c.config)
	config.Timeout = 0
	patient, err := kubernetes.NewForConfig(config)
	if err != nil {
		return logResult{err: err}
	}
	// A node that is down must not use up the time of the pods on other nodes.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(silentNode, func() { cancel(errors.New("the pod's node does not answer")) })
	stream, err := patient.CoreV1().Pods(run.pod.Namespace).GetLogs(run.pod.Name, options).Stream(ctx)
	silence.Stop()
	if err != nil {
		return logResult{err: err}
	}
	defer stream.Close()
	return logResult{err: source.Read(stream)}
}

// logHighlights finds the errors in the last tail lines of a container's log. If the container has crashed or has just
// restarted, they include those of the run that ended, and the last entries are from that run. It prints nothing,
// and is safe for concurrent use.
func (c *client) logHighlights(ctx context.Context, pod *corev1.Pod, container string, tail int64) (logs.Highlights, error) {
	current, exists := runOf(pod, container, false)
	if !exists {
		return logs.Highlights{}, tool.NotFound("container", container, containerNames(pod))
	}
	ctx, cancel := context.WithTimeout(ctx, defaultLogTime)
	defer cancel()
	digest := logs.NewDigest(logs.Query{})
	var results []logResult
	read := func(run containerRun) logResult {
		results = append(results, c.readLog(ctx, run, digest.Source(pod.Name), time.Time{}, &tail))
		return results[len(results)-1]
	}
	before, _ := runOf(pod, container, true)
	ended := !current.running
	if current.running && before.endedRecently() {
		ended = read(before).lines > 0
	}
	if result := read(current); !current.running && current.hidesEarlierRun(result) {
		read(before)
	}
	if digest.Empty() && !slices.ContainsFunc(results, func(r logResult) bool { return r.err == nil }) {
		return logs.Highlights{}, results[0].err
	}
	highlights := digest.Highlights()
	highlights.Ended = ended
	highlights.Partial = highlights.Partial || slices.ContainsFunc(results, func(r logResult) bool { return r.err != nil || int64(r.lines) >= tail })
	return highlights, nil
}
