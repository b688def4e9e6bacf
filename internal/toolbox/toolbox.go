// Package toolbox is reins-tool: the programs behind the Tools in config/tools.
package toolbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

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
	command := tool.NewCommand(commandLine, stdout, stderr)
	if command.Name == "mcp" {
		return callMCP(ctx, command)
	}
	program, known := programs[command.Name]
	if !known {
		return tool.NotFound("tool", command.Name, slices.Collect(maps.Keys(programs)))
	}
	command.Flags.StringVar(&command.Env.Root, "root", ".", "the folder that file tools work in")
	return command.Run(ctx, program, "verify")
}

func callMCP(ctx context.Context, command *tool.Command) error {
	if command.CheckOnly {
		return nil
	}
	args, err := tool.Arguments()
	if err != nil {
		return err
	}
	flags := command.Flags
	name := flags.String("tool", "", "the server's name for the tool")
	url := flags.String("url", "", "a server that speaks streamable HTTP; otherwise its command follows --")
	tokenEnv := flags.String("token-env", "", "the variable that holds a bearer token")
	if err := flags.Parse(command.Options); err != nil {
		return err
	}
	server := mcp.Server{URL: *url, Command: flags.Args(), Token: os.Getenv(*tokenEnv)}
	if *tokenEnv != "" && server.Token == "" {
		return fmt.Errorf("$%s is empty: set it in the Tool's sandbox.env", *tokenEnv)
	}
	return server.Call(ctx, command.Env, *name, args)
}
