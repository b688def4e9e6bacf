// Command eval scores a model on the scenarios, on the development cluster.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/test/eval/scenario"
	"reins.dev/reins/test/harness"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	only := flag.String("only", "", "run the scenarios whose GROUP/NAME matches this regular expression")
	rounds := flag.Int("rounds", 8, "the most rounds that a task may have")
	replyTokens := flag.Int("reply-tokens", 0, "the most tokens in a reply; 0 leaves it to Reins")
	replyMode := flag.String("reply-mode", string(reins.ReplyJSON), "JSON or FunctionCalls")
	timeout := flag.Duration("timeout", 15*time.Minute, "the time that a task may take")
	records := flag.String("records", "", "a folder to write each finished task to, as YAML")
	parallel := flag.Int("parallel", 1, "how many scenarios run at once; more than 1 spoils the times of a local model")
	flag.Parse()

	chosen, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	window, err := strconv.ParseInt(cmp.Or(os.Getenv("OPENAI_CONTEXT_WINDOW"), "0"), 10, 32)
	if err != nil {
		return fmt.Errorf("$OPENAI_CONTEXT_WINDOW: %w", err)
	}
	e := evaluator{
		apiKey: os.Getenv("OPENAI_API_KEY"), records: *records,
		limits: reins.Limits{MaxRounds: int32(*rounds), Timeout: reins.Duration(timeout.String())},
		model: reins.Model{
			Name: os.Getenv("OPENAI_MODEL"), BaseURL: os.Getenv("OPENAI_BASE_URL"), Timeout: "10m",
			ContextWindow: int32(window), MaxOutputTokens: int32(*replyTokens), ReplyMode: reins.ReplyMode(*replyMode),
		},
	}
	if e.model.Name == "" {
		return errors.New("set OPENAI_MODEL, with OPENAI_API_KEY or OPENAI_BASE_URL; make eval starts a local model if none is set")
	}
	if e.cluster, err = harness.Connect(); err != nil {
		return err
	}

	fmt.Printf("Model %s, at most %d rounds\n%s\n", e.model.Name, *rounds, heading)
	var all []score
	for _, group := range scenario.Groups {
		scores, err := e.evaluateAll(ctx, slices.DeleteFunc(slices.Clone(group.Scenarios), func(s scenario.Scenario) bool {
			return !chosen.MatchString(group.Name + "/" + s.Name)
		}), *parallel)
		all = append(all, scores...)
		if len(scores) > 0 {
			fmt.Println(summary(group.Name, scores))
		}
		if err != nil {
			return err
		}
	}
	if len(all) > 0 {
		fmt.Print(summary("all", all))
	}
	ran, err := e.evaluateRepeats(ctx, chosen)
	if !ran && len(all) == 0 {
		return fmt.Errorf("no scenario matches %q", *only)
	}
	return err
}

// evaluateAll prints each score as it comes. A scenario that cannot be set up does not stop the others.
func (e evaluator) evaluateAll(ctx context.Context, scenarios []scenario.Scenario, parallel int) (scores []score, err error) {
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(max(parallel, 1))
	for _, s := range scenarios {
		group.Go(func() error {
			result, err := e.evaluate(ctx, s)
			if err != nil {
				return fmt.Errorf("%s could not be run: %w", s.Name, err)
			}
			mu.Lock()
			defer mu.Unlock()
			fmt.Println(result)
			scores = append(scores, result)
			return nil
		})
	}
	err = group.Wait()
	return scores, err
}
