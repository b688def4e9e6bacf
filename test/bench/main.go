// Bench times Reins on the dev cluster, beside the least time that the cluster itself needs for the same work.
//
// It prints figures and goals, and fails only when work fails: the times are for a person to read.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"reins.dev/reins/test/harness"
)

// rowTimeout is far above what any row takes, Argo's included.
const rowTimeout = 20 * time.Minute

// A row is one measurement, which prints its own lines.
type row struct {
	name    string
	measure func(context.Context, *bench) error
}

// featureRows are added by the files that measure them, and come last.
var featureRows []row

func rows() []row {
	var all []row
	for _, w := range workloads() {
		for _, image := range images {
			all = append(all, row{w.name + "/" + image.name, func(ctx context.Context, b *bench) error { return b.compare(ctx, w, image) }})
		}
	}
	for _, l := range loads() {
		all = append(all, row{"ahead/" + l.name, l.measure})
	}
	all = append(all,
		row{"loop", measureLoop},
		row{"prompt", measurePrompt},
		row{"alert", measureAlert},
		row{"triage", measureTriage},
		row{"workloads", measureWorkloads},
		row{"receiver", measureReceiver},
		row{"memory", measureMemory},
		row{"logs", measureLogs},
	)
	return append(all, featureRows...)
}

func main() {
	only := flag.String("rows", defaultRows, "regular expression for the rows to measure; . is all of them")
	runs := flag.Int("runs", 0, "runs of each workload, of which the median is shown (default: 3 for the quick ones on the toolbox, else 1)")
	argo := flag.Bool("argo", true, "also time Argo Workflows, if the cluster has it")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *only, *runs, *argo)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// defaultRows leaves out the other shapes on a Tool's own image, to save time.
const defaultRows = `^(one|chain|parallel|burst)/|/toolbox$|^ahead/|^[a-z]+$`

func run(ctx context.Context, only string, runs int, argo bool) error {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return fmt.Errorf("-rows: %w", err)
	}
	var names []string
	chosen := slices.DeleteFunc(rows(), func(r row) bool {
		names = append(names, r.name)
		return !pattern.MatchString(r.name)
	})
	if len(chosen) == 0 || runs < 0 {
		return fmt.Errorf("-runs cannot be negative, and -rows must match one of: %s", strings.Join(names, " "))
	}
	cluster, err := harness.Connect()
	if err != nil {
		return err
	}
	version, err := cluster.Clientset.Discovery().ServerVersion()
	if err != nil {
		return err
	}
	fmt.Printf("Kubernetes %s, %d cores. Models are scripted.\n", version, runtime.NumCPU())

	start := time.Now()
	session := &session{Cluster: cluster, runs: runs, argoTimes: map[string]time.Duration{}}
	session.argo = argo && hasArgo(cluster)
	var failures []error
	for _, r := range chosen {
		if err := session.measure(ctx, r); err != nil {
			fmt.Printf("%s failed: %v\n", r.name, err)
			failures = append(failures, fmt.Errorf("%s: %w", r.name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	fmt.Printf("\nTook %s.\n", time.Since(start).Round(time.Second))
	return errors.Join(failures...)
}
