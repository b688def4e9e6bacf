package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/view"
	"reins.dev/reins/internal/record/archive"
	"reins.dev/reins/internal/record/artifact"
	"reins.dev/reins/internal/runner/frame"
)

func (a *app) filesCommand() *cobra.Command {
	var list, force bool
	cmd := &cobra.Command{
		Use:   "files TASK [FOLDER]",
		Short: "Download a task's workspace, by default to a folder with the task's name",
		Args:  takes(1, 2), ValidArgsFunction: a.complete(a.taskNames("")),
		RunE: a.onTask(func(ctx context.Context, task *reins.AgentTask, args []string) error {
			if task.Spec.Workspace != nil {
				return fmt.Errorf("task %s keeps its files on a volume claim, which only a pod can read; find it with: kubectl get pvc -n %s -l %s=%s",
					task.Name, task.Namespace, reins.LabelTaskUID, task.UID)
			}
			if err := archive.RequireWhole(task); err != nil {
				return err
			}
			files, err := a.desk.Contents(ctx, task).Workspace(artifact.Layers(task.Status.Steps))
			if err != nil {
				return err
			}
			if len(files) == 0 {
				a.err.println("Task", task.Name, "left no files.")
				return nil
			}
			folder := ""
			if !list {
				folder = cmp.Or(append(args, task.Name)...)
				if err := saveFiles(folder, files, force); err != nil {
					return err
				}
			}
			for _, file := range files {
				a.out.println(view.Line(filepath.Join(folder, file.Path)))
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&list, "list", false, "only print the files' names")
	cmd.Flags().BoolVar(&force, "force", false, "replace files that exist")
	return cmd
}

// saveFiles writes within a folder only, whatever paths a step made up. It writes nothing if it would have to refuse one.
func saveFiles(folder string, files []frame.File, force bool) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range files {
		if _, err := root.Lstat(file.Path); err == nil && !force {
			return fmt.Errorf("%s exists; choose another folder, or give --force", filepath.Join(folder, file.Path))
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, file := range files {
		mode := fs.FileMode(0o644)
		if file.Executable {
			mode = 0o755
		}
		if err := root.MkdirAll(filepath.Dir(file.Path), 0o755); err != nil {
			return err
		}
		if err := root.WriteFile(file.Path, file.Data, mode); err != nil {
			return err
		}
	}
	return nil
}
