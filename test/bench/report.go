package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/uuid"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/manager/controller"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/record/archive"
	"reins.dev/reins/internal/record/archive/bucket"
	"reins.dev/reins/internal/record/report"
	"reins.dev/reins/test/harness"
	"reins.dev/reins/test/simulated"
)

func init() { featureRows = append(featureRows, row{"report", measureReport}) }

const (
	archivedTasks = 100_000
	archivedTeams = 20
)

// measureReport times a report through an API server of its own, beside reading the index straight from a real SeaweedFS.
// Only the index is filled, with made-up entries, since a report reads nothing else.
func measureReport(ctx context.Context, b *bench) (err error) {
	folder, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	seaweed, err := harness.StartSeaweed(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, seaweed.Stop()) }()
	cluster, err := simulated.StartAggregating(folder)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	store, err := bucket.Open(seaweed.URL+"/"+harness.SeaweedBucket, "us-east-1", seaweed.Keys)
	if err != nil {
		return err
	}
	ports, err := harness.FreePorts(1)
	if err != nil {
		return err
	}
	stop, err := cluster.StartArchiving(ctx, controller.ArchiveOptions{Bucket: store}, ports[0])
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()
	person, err := desk.New(cluster.Config)
	if err != nil {
		return err
	}
	if err := poll(ctx, func(ctx context.Context) (bool, error) {
		_, _, err := person.ArchivedRows(ctx, "", 1, nil)
		return err == nil, nil
	}); err != nil {
		return err
	}
	for round, total := range []int{archivedTasks, 10 * archivedTasks} {
		if err := fillIndex(ctx, store, total-round*archivedTasks); err != nil {
			return err
		}
		if err := timeReport(ctx, b, store, person, filepath.Join(folder, "kubeconfig"), total); err != nil {
			return err
		}
	}
	return nil
}

// fillIndex adds tasks of the last 90 days. It writes each partition in parts, which leaves several segments as use does.
func fillIndex(ctx context.Context, store *bucket.Bucket, tasks int) error {
	random, now := rand.New(rand.NewPCG(1, uint64(tasks))), time.Now()
	alerts := []string{"", "KubePodCrashLooping", "KubeDeploymentReplicasMismatch", "HighErrorRate", "KubePersistentVolumeFillingUp"}
	for team := range archivedTeams {
		partitions := map[archive.Partition][]archive.Entry{}
		for range tasks / archivedTeams {
			alert, workload := alerts[random.IntN(len(alerts))], fmt.Sprint("service-", random.IntN(200))
			entry := archive.Entry{
				Namespace: fmt.Sprint("team-", team), Name: fmt.Sprintf("pages-%s-%010x-1", strings.ToLower(alert), random.Int64N(1<<40)), UID: uuid.NewUUID(),
				Created: now.Add(-time.Duration(random.Int64N(int64(89 * 24 * time.Hour)))), Phase: reins.PhaseSucceeded, Progress: "4/4", Agent: "default",
				Input: "Investigate " + alert + " in " + workload, Message: fmt.Sprintf("Deployment %s was out of memory %d times", workload, random.IntN(50)),
				Alert: alert, Cleared: alert != "" && random.IntN(5) > 0, Diagnosis: time.Duration(5+random.IntN(120)) * time.Second,
				Verdict: []reins.Verdict{"", "", reins.VerdictRight, reins.VerdictRight, reins.VerdictWrong}[random.IntN(5)],
				Tokens:  2000 + random.Int64N(30_000), Cost: float64(random.IntN(90_000)) / 1e6,
			}
			if entry.Cleared && random.IntN(2) == 0 {
				entry.Approved, entry.Changes, entry.Fix = 1, 1, time.Duration(200+random.IntN(3000))*time.Second
			}
			partitions[entry.Partition()] = append(partitions[entry.Partition()], entry)
		}
		for _, entries := range partitions {
			for len(entries) > 0 {
				part := max(len(entries)*2/3, min(len(entries), 200))
				if err := archive.Add(ctx, store, time.Now(), entries[:part]...); err != nil {
					return err
				}
				entries = entries[part:]
			}
		}
	}
	return nil
}

func timeReport(ctx context.Context, b *bench, store *bucket.Bucket, person *desk.Desk, kubeconfig string, tasks int) error {
	var floors, served, times []time.Duration
	var peakKiB int64
	for range cmp.Or(b.runs, max(15*archivedTasks/tasks, 3)) {
		start := time.Now()
		if err := readIndex(ctx, store); err != nil {
			return err
		}
		floors = append(floors, time.Since(start))

		start = time.Now()
		if _, err := report.New(ctx, person, report.Query{By: report.Week}); err != nil {
			return err
		}
		served = append(served, time.Since(start))

		command := exec.CommandContext(ctx, harness.Path("bin", "kubectl-reins"), "report", "-A", "--since", "90d", "-o", "json",
			"--kubeconfig", kubeconfig, "--cache-dir", filepath.Dir(kubeconfig))
		start = time.Now()
		printed, peak, err := runWatchingMemory(command)
		if err != nil {
			return err
		}
		times, peakKiB = append(times, time.Since(start)), max(peakKiB, peak)
		var made struct{ Total struct{ Tasks int } }
		if err := json.Unmarshal(printed, &made); err != nil || made.Total.Tasks != tasks {
			return errors.Join(err, fmt.Errorf("the report counts %d of %d tasks", made.Total.Tasks, tasks))
		}
	}
	b.report("report over "+report.Short(float64(tasks))+" archived tasks", fmt.Sprintf("%.2f x reading their index (%s), peak %d MiB",
		median(times).Seconds()/median(floors).Seconds(), millis(median(floors)), peakKiB>>10), "2 x, in bounded memory")
	b.report("  on the page, where the plugin is already running", fmt.Sprintf("%.2f x", median(served).Seconds()/median(floors).Seconds()), "2 x")
	return nil
}

// runWatchingMemory reads a command's peak as it starts to print.
func runWatchingMemory(command *exec.Cmd) (printed []byte, peakKiB int64, _ error) {
	command.Stderr = os.Stderr
	stdout, err := command.StdoutPipe()
	if err != nil {
		return nil, 0, err
	}
	if err := command.Start(); err != nil {
		return nil, 0, err
	}
	// The report is larger than a pipe holds, so the command is still there.
	first, _ := io.ReadAll(io.LimitReader(stdout, 1))
	peakKiB = peakOf(command.Process)
	rest, err := io.ReadAll(stdout)
	return append(first, rest...), peakKiB, errors.Join(err, command.Wait())
}

// peakOf is the most memory that a running process has held, in KiB. Its rusage would count this program's memory too.
func peakOf(process *os.Process) (kib int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
		kib, _ = strconv.ParseInt(strings.Fields(rest)[0], 10, 64)
	}
	return kib
}

// readIndex is a bare client with the bucket's keys. It reads every row, many segments at once, and keeps nothing.
func readIndex(ctx context.Context, store *bucket.Bucket) error {
	segments, err := store.Segments(ctx, archive.Partition{})
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(archive.MaxBatch)
	for _, segment := range segments {
		group.Go(func() error {
			packed, err := store.ReadSegments(ctx, []archive.Segment{segment})
			if err != nil {
				return err
			}
			unpacked, err := gzip.NewReader(bytes.NewReader(packed[0]))
			if err != nil {
				return err
			}
			rows := csv.NewReader(unpacked)
			for rows.ReuseRecord = true; err == nil; {
				_, err = rows.Read()
			}
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		})
	}
	return group.Wait()
}
