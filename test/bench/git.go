package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"reins.dev/reins/test/eval/scenario"
	"reins.dev/reins/test/harness"
)

func init() { featureRows = append(featureRows, row{"git", measureGit}) }

// monorepo has 10,000 files: 1,000 applications, each with a base and three overlays.
func monorepo() map[string]string {
	files := map[string]string{}
	for i := range 1000 {
		name := fmt.Sprint("app", i)
		folder := "apps/" + name + "/"
		files[folder+"base/deployment.yaml"] = scenario.App{Name: name, Image: "shop/" + name + ":1"}.WithService(80)
		files[folder+"base/settings.yaml"] = fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {id: %q}\n", name, name)
		files[folder+"base/kustomization.yaml"] = "# " + name + "\nresources: [deployment.yaml, settings.yaml]\n"
		files[folder+"README.md"] = strings.Repeat("What "+name+" does.\n", 20)
		for _, environment := range []string{"dev", "staging", "prod"} {
			files[folder+environment+"/kustomization.yaml"] = fmt.Sprintf("resources: [../base]\npatches: [{path: size.yaml, target: {kind: Deployment}}]\nimages: [{name: shop/%s, newTag: %s}]\n", name, environment)
			files[folder+environment+"/size.yaml"] = fmt.Sprintf("# %s\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: %s}\nspec: {replicas: 2}\n", environment, name)
		}
	}
	return files
}

// measureGit times a preview of propose-change on this host, in turn with git's shallow clone and two renderings by kubectl.
func measureGit(ctx context.Context, b *bench) error {
	root, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	repository := harness.Repository(filepath.Join(root, "acme", "deploy"))
	if _, err := repository.Commit(ctx, "Start", monorepo()); err != nil {
		return err
	}
	for i := range 120 {
		file := filepath.Join(string(repository), fmt.Sprintf("apps/app%d/README.md", i))
		written := os.WriteFile(file, []byte("Changed.\n"), 0o600)
		_, added := repository.Git(ctx, "add", file)
		if _, err := repository.Git(ctx, "commit", "--quiet", "--untracked-files=no", "--message=Describe"); cmp.Or(written, added, err) != nil {
			return cmp.Or(written, added, err)
		}
	}
	// A forge keeps its repositories packed.
	if _, err := repository.Git(ctx, "repack", "-adq"); err != nil {
		return err
	}
	server := httptest.NewServer(harness.GitServer(root))
	defer server.Close()
	address, args := server.URL+"/acme/deploy", filepath.Join(root, "args.json")
	if err := os.WriteFile(args, fmt.Appendf(nil, `{"kind": "Deployment", "name": "app500", "namespace": %q, "path": "apps/app500/prod",
		"patch": {"spec": {"template": {"spec": {"containers": [{"name": "app", "image": "shop/app500:2"}]}}}}}`, b.namespace), 0o600); err != nil {
		return err
	}
	timed := func(wanted string, commands ...[]string) (time.Duration, error) {
		start := time.Now()
		var output []byte
		for _, words := range commands {
			command := exec.CommandContext(ctx, words[0], words[1:]...)
			command.Env = append(os.Environ(), "KUBECONFIG="+harness.Path("bin", "kubeconfig"), "REINS_ARGS="+args, "GIT_REPOSITORIES="+address, "TMPDIR="+root)
			if output, err = command.CombinedOutput(); err != nil {
				return 0, fmt.Errorf("%s: %w: %s", words[0], err, output)
			}
		}
		if !strings.Contains(string(output), wanted) {
			return 0, fmt.Errorf("%q is not in: %s", wanted, output)
		}
		return time.Since(start), nil
	}
	if _, err := timed("", []string{"go", "build", "-C", harness.Path(), "-o", root, "./cmd/reins-git"}); err != nil {
		return err
	}
	var floors, bare, previews []time.Duration
	for i := range cmp.Or(b.runs, 5) {
		clone := filepath.Join(root, fmt.Sprint("clone", i))
		render := []string{harness.Path("bin", "kubectl"), "kustomize", filepath.Join(clone, "apps/app500/prod")}
		floor, err := timed("shop/app500:prod", []string{"git", "clone", "--depth=1", address, clone}, render, render)
		noFiles, err2 := timed("shop/app500:prod", []string{"git", "clone", "--depth=1", "--bare", address, clone + ".git"}, render, render)
		preview, err3 := timed(`"shop/app500:prod" -> "shop/app500:2"`, []string{filepath.Join(root, "reins-git"), "propose-change", "--preview"})
		if err := cmp.Or(err, err2, err3); err != nil {
			return err
		}
		floors, bare, previews = append(floors, floor), append(bare, noFiles), append(previews, preview)
	}
	against := func(floor time.Duration) string {
		return fmt.Sprintf("median %s, %.2f x a shallow clone and two renders (%s)", millis(median(previews)), median(previews).Seconds()/floor.Seconds(), millis(floor))
	}
	b.report("Preview of a pull request, in 10,000 files", against(median(floors)), "at most 2 x")
	b.report("  beside a clone that writes no files out", against(median(bare)), "-")
	return nil
}
