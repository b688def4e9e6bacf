package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/model/provider"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/record/archive"
	"reins.dev/reins/internal/record/replay"
)

func (a *app) export(ctx context.Context, task *reins.AgentTask) (*replay.Record, error) {
	if note := archive.Note(task); note != "" && !task.Trimmed() {
		a.err.println(a.err.paint(faint, view.Line(note)))
	}
	return replay.Export(ctx, a.desk, a.desk.Contents(ctx, task), manifest(task))
}

func (a *app) exportCommand() *cobra.Command {
	var format choice
	cmd := &cobra.Command{
		Use:   "export TASK",
		Short: "Print a task's whole record: prompts, replies, output, approvals and tokens",
		Args:  takes(1, 1), ValidArgsFunction: a.complete(a.taskNames("")),
		RunE: a.onTask(func(ctx context.Context, task *reins.AgentTask, _ []string) error {
			record, err := a.export(ctx, task)
			if err != nil {
				return err
			}
			return a.encode(cmp.Or(format.value, "json"), record)
		}),
	}
	format.output(cmd)
	return cmd
}

// maxRecordBytes allows for 500 steps that each filled their output.
const maxRecordBytes = 1 << 30

type replayFlags struct {
	model              modelFlags
	file, instructions string
	format             choice
}

func (a *app) replayCommand() *cobra.Command {
	var flags replayFlags
	cmd := &cobra.Command{
		Use:   "replay (FILE | TASK)",
		Short: "Run the engine again over a task's record, and show where it differs",
		Long: `Run the engine again over a task's record, and show where it differs.

FILE is from export, or "-" for stdin, and needs no cluster. No Tool is run: steps give their recorded output, and people
their recorded decisions. The model gives its recorded replies, unless --model names one to call from this machine.
A replay stops at a call whose output is not in the record.`,
		Example: `  kubectl reins replay why-down.json -f stricter-agent.yaml
  kubectl reins replay why-down.json --model qwen3 --base-url http://localhost:8080/v1 --instructions new.txt`,
		Args: takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			record, err := a.record(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			options, err := a.replayOptions(record, &flags)
			if err != nil {
				return err
			}
			report, err := replay.Run(cmd.Context(), record, options)
			if err != nil {
				return err
			}
			if flags.format.value != "" {
				err = a.encode(flags.format.value, report)
			} else {
				a.printReport(report)
			}
			if err == nil && !report.Same() {
				return exitFailed
			}
			return err
		},
	}
	flags.model.add(cmd, "call this model in place of the recorded replies")
	cmd.Flags().StringVarP(&flags.file, "filename", "f", "", "manifests of an Agent or Tools to use in place of the record's; of several Agents, the task's own is used")
	cmd.Flags().StringVar(&flags.instructions, "instructions", "", "a file of instructions to use in place of the Agent's")
	flags.format.output(cmd)
	return cmd
}

// record reads a file of that name, or else exports the task.
func (a *app) record(ctx context.Context, source string) (*replay.Record, error) {
	if info, err := os.Stat(source); source != "-" && (err != nil || info.IsDir()) {
		task := &reins.AgentTask{}
		if err = a.connect(); err == nil {
			task, err = a.desk.Task(ctx, a.key(source))
		}
		if err != nil {
			return nil, fmt.Errorf("there is no file %s, and as a task: %w", source, err)
		}
		return a.export(ctx, task)
	}
	data, err := a.read(source, maxRecordBytes)
	if err != nil {
		return nil, err
	}
	record := &replay.Record{}
	if err := utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))), 4096).Decode(record); err != nil {
		return nil, fmt.Errorf("%s is not a record from kubectl reins export: %w", source, err)
	}
	return record, nil
}

func (a *app) replayOptions(record *replay.Record, flags *replayFlags) (options replay.Options, err error) {
	if record.Agent != nil {
		options.Agent = record.Agent.Spec.DeepCopy()
	}
	manifests, err := a.readText(flags.file)
	if err != nil {
		return options, err
	}
	objects, err := decodeManifests([]byte(manifests))
	if err != nil {
		return options, fmt.Errorf("%s: %w", flags.file, err)
	}
	var agents []*reins.Agent
	for _, object := range objects {
		switch object := object.(type) {
		case *reins.Agent:
			agents = append(agents, object)
		case *reins.Tool:
			options.Tools = append(options.Tools, *object)
		}
	}
	if len(agents) > 0 {
		if options.Agent, err = chooseAgent(agents, record.Task); err != nil {
			return options, fmt.Errorf("%s: %w", flags.file, err)
		}
	}
	if options.Agent == nil {
		return options, nil
	}
	instructions, err := a.readText(flags.instructions)
	options.Agent.Instructions = cmp.Or(instructions, options.Agent.Instructions)
	if err != nil {
		return options, err
	}
	if flags.model.name == "" {
		if flags.model.given() {
			return options, errors.New("to call a model, name it with --model")
		}
		return options, nil
	}

	// The address never comes from the record: a file from someone else must not choose where a key is sent.
	recorded := cmp.Or(options.Agent.Model, &reins.Model{})
	endpoint := model.Endpoint{Model: *flags.model.over(reins.Model{
		ContextWindow: recorded.ContextWindow, MaxOutputTokens: recorded.MaxOutputTokens, ReplyMode: recorded.ReplyMode, Timeout: recorded.Timeout,
	})}
	options.Agent.Model, options.Agent.FallbackModel = &endpoint.Model, nil
	endpoint.APIKey, err = a.readText(flags.model.keyFile)
	caller := provider.New()
	options.Ask = func(ctx context.Context, request model.Request) (model.Reply, error) {
		return caller.Call(ctx, endpoint, request)
	}
	return options, err
}

// chooseAgent takes the only Agent whatever its name, and of several, the one that the task names.
func chooseAgent(agents []*reins.Agent, task *reins.AgentTask) (*reins.AgentSpec, error) {
	if len(agents) == 1 {
		return &agents[0].Spec, nil
	}
	task = cmp.Or(task, &reins.AgentTask{})
	named := slices.DeleteFunc(slices.Clone(agents), func(agent *reins.Agent) bool { return agent.Name != task.AgentRef().Name })
	if len(named) != 1 {
		return nil, fmt.Errorf("there are %d Agents, so exactly one must be named %q, as in the task", len(agents), task.AgentRef().Name)
	}
	return &named[0].Spec, nil
}

func (a *app) printReport(report *replay.Report) {
	for _, note := range report.Notes {
		a.err.block("Note", view.Safe(note), diffStyle)
	}
	for _, difference := range report.Differences {
		var lines []string
		for sign, texts := range [][]string{difference.Recorded, difference.Replayed} {
			for _, line := range strings.FieldsFunc(strings.Join(texts, "\n"), func(r rune) bool { return r == '\n' }) {
				lines = append(lines, "-+"[sign:sign+1]+" "+line)
			}
		}
		a.out.block(difference.Where+" (- recorded, + replayed)", view.Safe(strings.Join(lines, "\n")), diffStyle)
	}
	switch {
	case report.Stopped != "":
		a.out.println("The replay stopped:", view.Line(report.Stopped))
	case report.Same():
		a.out.println("The replay is the same:", view.Count(len(report.Status.Steps), "step")+",",
			view.Count(report.Status.Usage.ModelCalls, "model call")+",", view.Phase(report.Status.Phase)+".")
	default:
		a.out.println("The replay differs in", view.Count(len(report.Differences), "place")+".")
	}
}

func (a *app) keepCommands() []*cobra.Command {
	return []*cobra.Command{a.pinCommand(), a.exportCommand(), a.replayCommand(), a.postmortemCommand(), a.reportCommand(), a.memoryCommand()}
}
