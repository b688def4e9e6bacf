// Package toolbox is reins-tool: the programs behind the Tools in config/tools.
package toolbox

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"reins.dev/reins/internal/toolbox/data"
	"reins.dev/reins/internal/toolbox/files"
	"reins.dev/reins/internal/toolbox/kube"
	"reins.dev/reins/internal/toolbox/mcp"
	"reins.dev/reins/internal/toolbox/remote"
	"reins.dev/reins/internal/toolbox/tool"
)

var programs = map[string]tool.Program{
	"find-problems":          kube.FindProblems,
	"what-changed":           kube.WhatChanged,
	"check-connection":       kube.CheckConnection,
	"find-cluster-problems":  kube.FindClusterProblems,
	"list-cluster-resources": kube.ListClusterResources,
	"get-cluster-resource":   kube.GetClusterResource,
	"query-usage":            kube.QueryUsage,
	"query-status":           kube.QueryStatus,
	"run-diagnostic":         kube.RunDiagnostic,
	"query-logs":             kube.QueryLogs,
	"query-events":           kube.QueryEvents,
	"list-resources":         kube.ListResources,
	"get-resource":           kube.GetResource,
	"describe-resource":      kube.DescribeResource,
	"rollout-history":        kube.RolloutHistory,
	"rollout-restart":        kube.RolloutRestart,
	"rollout-undo":           kube.RolloutUndo,
	"scale-workload":         kube.ScaleWorkload,
	"patch-resource":         kube.PatchResource,
	"delete-pod":             kube.DeletePod,
	"list-files":             tool.New(files.List),
	"read-file":              tool.New(files.Read),
	"search-files":           tool.New(files.Search),
	"write-file":             tool.New(files.Write),
	"generate-report":        tool.New(files.Report),
	"query-data":             tool.New(data.Query),
	"query-metrics":          tool.New(remote.QueryMetrics),
	"list-metrics":           tool.New(remote.ListMetrics),
	"get-alert-rule":         tool.New(remote.GetAlertRule),
	"query-stored-logs":      tool.New(remote.QueryStoredLogs),
	"http-get":               tool.New(remote.Get),
}

// Main runs the tool that the command line names, with the arguments in the file $REINS_ARGS.
func Main(ctx context.Context, commandLine []string, stdout, stderr io.Writer) error {
	if len(commandLine) == 0 {
		return errors.New("usage: reins-tool NAME [--preview | --verify [--wait DURATION]] [--root FOLDER]")
	}
	// With --check in front, the rest of the command line is checked, and nothing is run.
	checkOnly := commandLine[0] == "--check" && len(commandLine) > 1
	if checkOnly {
		commandLine = commandLine[1:]
	}
	name, options := commandLine[0], commandLine[1:]
	program, known := programs[name]
	if !known && name != "mcp" {
		return tool.NotFound("tool", name, slices.Collect(maps.Keys(programs)))
	}
	args, err := tool.Arguments()
	if err != nil {
		return err
	}
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(stderr)
	env := tool.Env{Out: stdout, Notes: stderr}
	if !known && checkOnly {
		return nil
	} else if !known {
		return callMCP(ctx, flags, options, env, args)
	}

	var preview, verify bool
	flags.StringVar(&env.Root, "root", ".", "the folder that file tools work in")
	if program.Changes {
		flags.BoolVar(&preview, "preview", false, "show what would change")
		flags.BoolVar(&verify, "verify", false, "check that the change took effect")
		flags.DurationVar(&env.Wait, "wait", 2*time.Minute, "how long --verify waits")
	}
	// A stray word must not turn a preview into the change itself.
	switch err := flags.Parse(options); {
	case err != nil:
		return err
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected %q: arguments go in the file $REINS_ARGS", flags.Arg(0))
	case checkOnly:
		return nil
	case preview:
		env.Mode = tool.Preview
	case verify:
		env.Mode = tool.Verify
	}
	return program.Run(ctx, env, args)
}

func callMCP(ctx context.Context, flags *flag.FlagSet, options []string, env tool.Env, args []byte) error {
	name := flags.String("tool", "", "the server's name for the tool")
	url := flags.String("url", "", "a server that speaks streamable HTTP; otherwise its command follows --")
	tokenEnv := flags.String("token-env", "", "the variable that holds a bearer token")
	if err := flags.Parse(options); err != nil {
		return err
	}
	server := mcp.Server{URL: *url, Command: flags.Args(), Token: os.Getenv(*tokenEnv)}
	if *tokenEnv != "" && server.Token == "" {
		return fmt.Errorf("$%s is empty: set it in the Tool's sandbox.env", *tokenEnv)
	}
	return server.Call(ctx, env, *name, args)
}
