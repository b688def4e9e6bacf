// Package kube holds the tools that read and change a cluster.
package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/toolbox/kube/diagnosis"
	"reins.dev/reins/internal/toolbox/tool"
)

// notSteps leaves out the Jobs and pods that the tools themselves run in.
const notSteps = "!" + reins.LabelTaskUID

// scope is the argument that every tool here has.
type scope struct {
	Namespace string `json:"namespace"`
}

func (s scope) namespace() string { return s.Namespace }

// client is the cluster, as the step's service account sees one namespace of it.
type client struct {
	tool.Env
	kubernetes.Interface
	config   *rest.Config
	dynamic  dynamic.Interface
	metadata metadata.Interface
	// home is the task's namespace. namespace is the one that is asked about, or everywhere.
	home, namespace string
	// exploring is true when the caller chose a namespace or a kind that the tool's Role need not cover.
	exploring bool
}

// program makes a tool that changes one namespace. The approver's rights were checked against the argument as it is
// written, so it must be exact.
func program[Args interface{ namespace() string }](run func(*client, context.Context, Args) error) tool.Program {
	return tool.New(func(ctx context.Context, env tool.Env, args Args) error {
		if err := CheckExact(args.namespace()); err != nil {
			return err
		}
		return inNamespace(ctx, env, args, run)
	})
}

// CheckExact refuses a namespace argument of a change that is neither empty nor exactly a namespace's name.
func CheckExact(namespace string) error {
	switch {
	case namespace == everywhere:
		return errors.New(`a change is made in one namespace, so name it in place of "*"`)
	case namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0:
		return fmt.Errorf("%q is not exactly the name of a namespace; write it in lower case with no spaces, or leave it out for the task's", namespace)
	}
	return nil
}

// reading makes a tool that also takes "*" for its namespace.
func reading[Args interface{ namespace() string }](run func(*client, context.Context, Args) error) tool.Program {
	return tool.New(func(ctx context.Context, env tool.Env, args Args) error { return inNamespace(ctx, env, args, run) })
}

func inNamespace[Args interface{ namespace() string }](ctx context.Context, env tool.Env, args Args, run func(*client, context.Context, Args) error) error {
	c, err := connect(env, strings.ToLower(strings.TrimSpace(args.namespace())))
	if err != nil {
		return err
	}
	if err := c.checkNamespace(ctx); err != nil {
		return c.classify(err)
	}
	return c.classify(run(c, ctx, args))
}

func connect(env tool.Env, namespace string) (*client, error) {
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), nil)
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, tool.Denied(errors.New("this Tool has no identity: set its sandbox.serviceAccountName"))
	} else if err != nil {
		return nil, err
	}
	home, _, err := loader.Namespace()
	if err != nil {
		return nil, err
	}
	home = cmp.Or(tool.Namespace(), home)
	config.QPS, config.Timeout, config.WarningHandler = -1, 20*time.Second, rest.NoWarnings{}
	c := &client{Env: env, config: config, home: home, namespace: cmp.Or(namespace, home)}
	c.exploring = c.namespace != home
	if c.Interface, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	if c.dynamic, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	c.metadata, err = metadata.NewForConfig(config)
	return c, err
}

// serviceAccountUser matches the account in a refusal. A shared Tool's is in a namespace that is no concern of the team's.
var serviceAccountUser = regexp.MustCompile(`User "system:serviceaccount:[^"]*"`)

func (c *client) classify(err error) error {
	_, network := errors.AsType[net.Error](err)
	// An admission check also answers Forbidden, but other arguments may satisfy it.
	unauthorized := apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) && strings.Contains(err.Error(), `" cannot `)
	switch {
	case unauthorized && c.exploring && tool.Shared():
		return fmt.Errorf("%s; that is outside what this tool was granted, so go on without it", serviceAccountUser.ReplaceAllString(err.Error(), "this Tool"))
	case unauthorized && c.exploring:
		return fmt.Errorf("%w; that is outside what this tool was granted, so go on without it", err)
	case unauthorized && tool.Shared():
		return tool.Denied(fmt.Errorf("this Tool lacks a right in namespace %s; ask the platform team to check that the namespace is enrolled: %s",
			c.home, serviceAccountUser.ReplaceAllString(err.Error(), "it")))
	case unauthorized:
		return tool.Denied(fmt.Errorf("%w; apply the Role and RoleBinding of this Tool's set", err))
	case network, apierrors.IsTooManyRequests(err), apierrors.IsServerTimeout(err), apierrors.IsTimeout(err),
		apierrors.IsServiceUnavailable(err), apierrors.IsInternalError(err):
		return tool.Transient(err)
	}
	return err
}

func (c *client) printf(format string, values ...any) { fmt.Fprintf(c.Out, format+"\n", values...) }

// section prints lines under a title, if there are any.
func (c *client) section(title string, lines []string) {
	if len(lines) > 0 {
		c.printf("%s:\n  %s", title, strings.Join(lines, "\n  "))
	}
}

// first keeps the first lines, and says how many more there are.
func first(lines []string, most int) []string {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most:most], fmt.Sprintf("(%d more not shown)", len(lines)-most))
}

const maxMessage = diagnosis.MaxMessage

func (c *client) namespaceOf(k kind) string {
	if !k.namespaced() {
		return ""
	}
	return c.namespace
}

func (c *client) resource(k kind) dynamic.ResourceInterface {
	return c.dynamic.Resource(k.Resource).Namespace(c.namespaceOf(k))
}

// field converts a part of an object. A part that is absent, or of another type, is the zero value.
func field[T any](object *unstructured.Unstructured, path ...string) T {
	var holder struct {
		Value T `json:"value"`
	}
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"value": value}, &holder)
	return holder.Value
}

func title(object *unstructured.Unstructured) string {
	return object.GetKind() + " " + object.GetName()
}
