package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"reins.dev/reins/test/harness"
)

// measureViews times what a person waits for, in a namespace that already holds thousands of tasks.
func (b *bench) measureViews(ctx context.Context) error {
	if _, err := b.timeTasks(ctx, "long", 1, podless(100)); err != nil {
		return err
	}
	start := time.Now()
	page, stop, err := b.servePage(ctx)
	if err != nil {
		return fmt.Errorf("kubectl reins ui: %w", err)
	}
	defer stop()
	b.report("kubectl reins ui starts, 5,200 tasks", millis(time.Since(start)), "-")

	kubectl := func(args ...string) func() error {
		return func() error {
			_, err := harness.Kubectl(ctx, "", append(args, "--namespace", b.namespace)...)
			return err
		}
	}
	for _, view := range []struct {
		name string
		open func() error
	}{
		{"kubectl get agenttasks, 5,200 tasks (for comparison)", kubectl("get", "agenttasks")},
		{"kubectl reins list, 5,200 tasks", kubectl("reins", "list")},
		{"kubectl reins show, 100 steps", kubectl("reins", "show", "long-0")},
		{"The list page's HTML, 5,200 tasks", func() error { return fetch(page) }},
		{"The task page's HTML, 100 steps", func() error { return fetch(page + "tasks/" + b.namespace + "/long-0") }},
	} {
		var times []time.Duration
		for range 3 {
			start := time.Now()
			if err := view.open(); err != nil {
				return fmt.Errorf("%s: %w", view.name, err)
			}
			times = append(times, time.Since(start))
		}
		b.report(view.name, "median "+millis(median(times)), "-")
	}
	b.report("kubectl reins ui, 5,200 tasks", fmt.Sprintf("%d MiB at most", stop()), "-")
	return nil
}

// servePage returns the page's URL, which the plugin prints once it has loaded the tasks. stop ends the plugin, and
// returns the most memory that it held, in MiB.
func (b *bench) servePage(ctx context.Context) (url string, stop func() int64, err error) {
	ui := exec.CommandContext(ctx, harness.Path("bin", "kubectl-reins"), "ui",
		"--namespace", b.namespace, "--kubeconfig", harness.Path("bin", "kubeconfig"))
	stdout, err := ui.StdoutPipe()
	if err != nil {
		return "", nil, err
	}
	if err := ui.Start(); err != nil {
		return "", nil, err
	}
	stop = sync.OnceValue(func() int64 {
		peak := peakOf(ui.Process)
		_ = ui.Process.Signal(os.Interrupt)
		_ = ui.Wait()
		return peak >> 10
	})
	if url, err = bufio.NewReader(stdout).ReadString('\n'); err != nil {
		stop()
	}
	return strings.TrimSpace(url), stop, err
}

func fetch(url string) error {
	response, err := http.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("HTTP %d", response.StatusCode)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
