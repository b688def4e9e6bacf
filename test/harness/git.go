package harness

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/cgi" //nolint:gosec // For tests only.
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Repository is a folder in which a test works with the program git, on the branch main.
type Repository string

// Git runs a command, and returns what it printed without the last line break.
func (r Repository) Git(ctx context.Context, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", append([]string{"-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "init.defaultBranch=main", "-c", "gc.auto=0"}, args...)...)
	command.Dir, command.Env = string(r), append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_TERMINAL_PROMPT=0")
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, output)
	}
	return strings.TrimSuffix(string(output), "\n"), nil
}

// Commit writes files, or deletes those that are empty, and returns the new commit. It makes the repository if need be.
func (r Repository) Commit(ctx context.Context, message string, files map[string]string) (string, error) {
	err := os.MkdirAll(string(r), 0o700)
	for name, content := range files {
		if name = filepath.Join(string(r), name); content == "" {
			err = errors.Join(err, os.Remove(name))
		} else {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600))
		}
	}
	for _, args := range [][]string{{"init"}, {"add", "--all"}, {"commit", "--quiet", "--message", message}} {
		if err == nil {
			_, err = r.Git(ctx, args...)
		}
	}
	if err != nil {
		return "", err
	}
	return r.Git(ctx, "rev-parse", "HEAD")
}

// GitServer serves the repositories under a folder with git's own HTTP server, and lets anyone push.
func GitServer(root string) http.Handler {
	program, _ := exec.LookPath("git") // Without it, each request fails.
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=test"}}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.TransferEncoding = nil // The handler refuses a chunked body, which git can read to its end.
		backend.ServeHTTP(w, r)
	})
}

// OwnerCRDs stand in for those of Argo CD and Flux. They keep any field, and no controller acts on them.
func OwnerCRDs() (all []*apiextensionsv1.CustomResourceDefinition) {
	for _, api := range [][4]string{
		{"argoproj.io", "v1alpha1", "Application", "applications"},
		{"kustomize.toolkit.fluxcd.io", "v1", "Kustomization", "kustomizations"},
		{"helm.toolkit.fluxcd.io", "v2", "HelmRelease", "helmreleases"},
		{"source.toolkit.fluxcd.io", "v1", "GitRepository", "gitrepositories"},
	} {
		all = append(all, &apiextensionsv1.CustomResourceDefinition{
			TypeMeta:   metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"},
			ObjectMeta: metav1.ObjectMeta{Name: api[3] + "." + api[0]},
			Spec: apiextensionsv1.CustomResourceDefinitionSpec{
				Group: api[0], Scope: apiextensionsv1.NamespaceScoped, Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: api[2], Plural: api[3]},
				Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
					Name: api[1], Served: true, Storage: true,
					Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}},
				}},
			},
		})
	}
	return all
}
