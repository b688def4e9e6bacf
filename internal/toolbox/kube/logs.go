package kube

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/toolbox/tool"
)

const (
	maxLogPods = 5
	maxLogLine = 64 << 10
	// How many of a container's last lines are read, without and with something to narrow them.
	recentLines, searchedLines = 2000, 100000
)

type logArgs struct {
	named
	Container string `json:"container"`
	Previous  bool   `json:"previous"`
	Filter    string `json:"filter"`
	Since     string `json:"since"`
	Until     string `json:"until"`
	Lines     int    `json:"lines"`
}

type logQuery struct {
	container    string
	previous     bool
	filter       *regexp.Regexp
	since, until time.Time
	lines, width int
}

// QueryLogs reads the logs of a target's pods.
var QueryLogs = program(func(c *client, ctx context.Context, args logArgs) error {
	query, err := args.query(time.Now())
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
	if len(t.pods) > maxLogPods {
		c.printf("(reading %d of %d pods, the least healthy first; name a pod for another)", maxLogPods, len(t.pods))
	}
	return c.printLogs(ctx, t.pods[:min(len(t.pods), maxLogPods)], query)
})

func (a logArgs) query(now time.Time) (query logQuery, err error) {
	query = logQuery{container: a.Container, previous: a.Previous, lines: a.Lines, width: 600}
	if a.Filter != "" {
		if query.filter, err = regexp.Compile("(?i)" + a.Filter); err != nil {
			return query, fmt.Errorf("filter: %w; put \\ before a character that is meant as it is", err)
		}
	}
	if a.Since != "" {
		query.since, err = tool.Time(a.Since, now)
	}
	if a.Until != "" && err == nil {
		query.until, err = tool.Time(a.Until, now)
	}
	return query, err
}

// printLogs prints one section for each container, with the lines of all the pods folded together.
func (c *client) printLogs(ctx context.Context, list []corev1.Pod, query logQuery) error {
	var names []string
	for _, pod := range list {
		for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
			finished := slices.ContainsFunc(pod.Status.InitContainerStatuses, func(s corev1.ContainerStatus) bool {
				return s.Name == container.Name && s.State.Terminated != nil && s.State.Terminated.ExitCode == 0
			})
			if !slices.Contains(names, container.Name) && (!finished || query.container != "") {
				names = append(names, container.Name)
			}
		}
	}
	if query.container != "" {
		if !slices.Contains(names, query.container) {
			return tool.NotFound("container", query.container, names)
		}
		names = []string{query.container}
	}
	query.lines = max(query.lines/max(len(names), 1), 5)
	for _, query.container = range names {
		if err := c.printContainerLog(ctx, list, query); err != nil {
			return err
		}
		// A container that has just restarted has not yet said why.
		if crashed := slices.IndexFunc(list, func(pod corev1.Pod) bool { return justRestarted(&pod, query.container) }); crashed >= 0 && !query.previous {
			before := query
			before.previous, before.lines = true, min(query.lines, 10)
			if err := c.printContainerLog(ctx, list[crashed:crashed+1], before); err != nil {
				return err
			}
		}
	}
	return nil
}

func justRestarted(pod *corev1.Pod, container string) bool {
	return slices.ContainsFunc(containerStatuses(pod), func(s corev1.ContainerStatus) bool {
		return s.Name == container && s.RestartCount > 0 && s.State.Running != nil && time.Since(s.State.Running.StartedAt.Time) < time.Hour
	})
}

func (c *client) printContainerLog(ctx context.Context, list []corev1.Pod, query logQuery) error {
	tail := int64(recentLines)
	if query.filter != nil || !query.since.IsZero() || !query.until.IsZero() {
		tail = searchedLines
	}
	options := &corev1.PodLogOptions{Container: query.container, Previous: query.previous, Timestamps: true, TailLines: &tail}
	if !query.since.IsZero() {
		options.SinceTime = &metav1.Time{Time: query.since}
	}
	folder := newFolder(query.lines, query.width)
	var sources, notes []string
	for _, pod := range list {
		sources = append(sources, pod.Name)
		stream, err := c.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).Stream(ctx)
		if apierrors.IsBadRequest(err) || apierrors.IsNotFound(err) {
			notes = append(notes, "("+err.Error()+")")
			continue
		} else if err != nil {
			return err
		}
		read, err := query.scan(stream, folder)
		if err := errors.Join(err, stream.Close()); err != nil {
			return tool.Transient(fmt.Errorf("reading the log of %s: %w", pod.Name, err))
		}
		if read >= tail {
			notes = append(notes, fmt.Sprintf("(only the last %d lines of %s were read)", tail, pod.Name))
		}
	}
	heading := "Log of container "
	if query.previous {
		heading = "Log before the last restart of container "
	}
	lines := slices.Concat(notes, folder.lines())
	if folder.total == 0 {
		lines = append(lines, "(no lines)")
	}
	c.section(heading+query.container+" in "+strings.Join(sources, ", "), lines)
	// A pod's status lags, so a container that it shows as crashed may have just begun again, with an empty log.
	if folder.total == 0 && tail == recentLines && !query.previous && slices.ContainsFunc(list, func(pod corev1.Pod) bool { return isBetweenRuns(&pod, query.container) }) {
		query.previous = true
		return c.printContainerLog(ctx, list, query)
	}
	return nil
}

func isBetweenRuns(pod *corev1.Pod, container string) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		return status.Name == container && status.State.Running == nil && status.LastTerminationState.Terminated != nil
	})
}

// scan hands the wanted lines to the folder, and returns how many there were in all.
func (q logQuery) scan(stream io.Reader, into *folder) (read int64, err error) {
	reader := bufio.NewReaderSize(stream, maxLogLine)
	var at time.Time
	for starts, inKey := true, false; ; {
		chunk, more, err := reader.ReadLine()
		if errors.Is(err, io.EOF) {
			return read, nil
		} else if err != nil {
			return read, err
		}
		if starts {
			read++
			line := string(chunk)
			stamp, rest, _ := strings.Cut(line, " ")
			if parsed, err := time.Parse(time.RFC3339Nano, stamp); err == nil {
				at, line = parsed, rest
			}
			if inKey = inKey && keyLine.MatchString(line); inKey {
				line = mask.Marker
			}
			inKey = inKey || strings.HasSuffix(strings.TrimSpace(line), "PRIVATE KEY-----") && strings.Contains(line, "BEGIN")
			// Lines are cut and dropped from here on, after which the runner could not tell a credential by its shape.
			if line = credentials.String(line); (q.until.IsZero() || !at.After(q.until)) && (q.filter == nil || q.filter.MatchString(line)) {
				into.add(at, line)
			}
		}
		starts = !more
	}
}

// keyLine matches a line in the body of a PEM block.
var keyLine = regexp.MustCompile(`(^\s*[A-Za-z0-9+/=]*|[A-Za-z0-9+/=]{40,}|^(Proc-Type|DEK-Info):.*)\s*$`)
