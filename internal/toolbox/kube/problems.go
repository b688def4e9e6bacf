package kube

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"reins.dev/reins/internal/engine/triage/report"
	"reins.dev/reins/internal/toolbox/gitops"
	"reins.dev/reins/internal/toolbox/kube/diagnosis"
)

type problemArgs struct {
	named
	About string `json:"about"`
}

// FindProblems lists what is wrong, the likeliest cause first.
var FindProblems = reading(func(c *client, ctx context.Context, args problemArgs) error {
	s := c.newSurvey()
	subjects, err := s.readSubjects(ctx, args)
	if err != nil {
		return err
	}
	if len(subjects) > 0 {
		s.investigate(ctx, subjects)
		c.printf("In namespace %s:", c.namespace)
		c.printf("%s", strings.Join(s.Report(subjects, c.namespace), "\n"))
	} else {
		s.printAllProblems(ctx)
	}
	if len(s.deployed) > 0 {
		findings := s.Check()
		named := s.Neighbours(nil, subjects)
		matters := func(ref diagnosis.Ref) bool { return slices.Contains(named, ref) || findings.Unhealthy(ref) }
		c.section("Git", s.readOwners(ctx, matters, func(*gitops.Owner) {}))
	}
	s.printGaps()
	return nil
})

// printAllProblems judges every workload, and looks closely at as many as it can afford, the unhealthy first.
func (s *survey) printAllProblems(ctx context.Context) {
	findings := s.Check()
	var troubled, rest []diagnosis.Ref
	for _, n := range s.Sorted() {
		for _, w := range n.Workloads {
			if findings.Unhealthy(w.Ref) {
				troubled = append(troubled, w.Ref)
			} else {
				rest = append(rest, w.Ref)
			}
		}
	}
	all := slices.Concat(troubled, rest)
	if inspected := s.investigate(ctx, all[:min(len(all), maxInspected-maxInspected/3)]); inspected < len(all) {
		s.gap(fmt.Sprintf("the logs and settings of %d workloads (name one to read its own)", len(all)-inspected), nil)
	}
	s.printf("Checked %d workloads in %s.", len(all), s.where())
	s.printf("%s", strings.Join(s.Report(nil, s.namespace), "\n"))
	s.printInventory()
}

// printInventory lists the names that there are, so that nobody has to guess one.
func (s *survey) printInventory() {
	var names []string
	for _, n := range s.Sorted() {
		for _, w := range n.Workloads {
			names = append(names, w.From(s.namespace))
		}
	}
	if len(names) > 0 {
		s.printf("%s%s", report.InventoryHeading, strings.Join(first(names, 20), ", "))
	}
}

// readSubjects reads the cluster's own objects and the namespace in question, and returns what the call is about.
// It returns no subject if that is the whole namespace.
func (s *survey) readSubjects(ctx context.Context, args problemArgs) ([]diagnosis.Ref, error) {
	cluster := make(chan struct{})
	go func() {
		defer close(cluster)
		s.readCluster(ctx, false)
	}()
	if strings.TrimSpace(args.Name) != "" {
		defer func() { <-cluster }()
		return s.readNamed(ctx, args.Name)
	}
	err := s.readScope(ctx)
	<-cluster
	if err != nil || args.About == "" {
		return nil, err
	}
	return s.readAbout(ctx, diagnosis.NewQuestion(args.About), args.Namespace == ""), nil
}

// readNamed reads the namespace of the objects that NAME or KIND/NAME means, and returns them.
func (s *survey) readNamed(ctx context.Context, name string) ([]diagnosis.Ref, error) {
	kinds, kindName, name, err := s.parseName(name)
	if err != nil {
		return nil, err
	}
	if s.namespace == everywhere && !kinds[0].namespaced() {
		s.namespace = s.home
	} else if s.namespace == everywhere {
		if err := s.enterNamespaceOf(ctx, name, kinds); err != nil {
			return nil, err
		}
	}
	if err := s.read(ctx, s.namespace); err != nil {
		return nil, err
	}
	n := s.Namespaces[s.namespace]
	if subjects := n.Named(kindName, name); len(subjects) > 0 {
		return subjects, nil
	}
	object, err := s.allNamed(ctx, name, kinds)
	if err != nil {
		return nil, err
	}
	other := otherOf(object[0])
	n.Others = append(n.Others, other)
	return []diagnosis.Ref{other.Ref}, nil
}

func otherOf(object *unstructured.Unstructured) diagnosis.Other {
	return diagnosis.Other{
		Ref: diagnosis.RefTo(object.GetKind(), object), Conditions: field[[]metav1.Condition](object, "status", "conditions"),
		Deleted: object.GetDeletionTimestamp(), Finalizers: object.GetFinalizers(),
	}
}

// readAbout returns the objects that a question names. If the caller chose no namespace, it looks in one that the
// question names, then in the step's own, and then in all.
func (s *survey) readAbout(ctx context.Context, question diagnosis.Question, roam bool) []diagnosis.Ref {
	search := func(namespaces []string, match func(*diagnosis.Namespace) []diagnosis.Ref) (subjects []diagnosis.Ref) {
		for _, name := range namespaces {
			if n := s.Namespaces[name]; n != nil {
				subjects = append(subjects, match(n)...)
			}
		}
		if len(subjects) > 0 {
			s.namespace = subjects[0].Namespace
		}
		return subjects
	}
	here := slices.Sorted(maps.Keys(s.Namespaces))
	if roam {
		mentioned, called := s.readMentionedNamespaces(ctx, question)
		if subjects := search(mentioned, question.Subjects); len(subjects) > 0 {
			return subjects
		}
		if called != "" {
			s.namespace, here, roam = called, []string{called}, false
			maps.DeleteFunc(s.Namespaces, func(name string, _ *diagnosis.Namespace) bool { return name != called })
			s.tried = map[string]bool{called: true}
		}
	}
	subjects := search(here, question.Subjects)
	if len(subjects) == 0 && roam {
		subjects = search(s.readNamespacesWith(ctx, question), question.Subjects)
	}
	if len(subjects) == 0 {
		subjects = search(here, question.LikelySubjects)
	}
	if len(subjects) == 0 {
		s.printf("The question names no workload or Service that was found.")
	}
	return subjects
}

// readMentionedNamespaces reads the namespaces whose names are in a question. It also returns the first that the
// question calls a namespace, or that is all that the word can mean.
func (s *survey) readMentionedNamespaces(ctx context.Context, question diagnosis.Question) (mentioned []string, called string) {
	for _, word := range slices.Concat(question.Namespaces, question.Words) {
		_, exists := s.Cluster.Namespaces[word]
		isCalled := slices.Contains(question.Namespaces, word)
		if slices.Contains(mentioned, word) || len(mentioned) >= maxNamespaces/2 || !isCalled && (!exists || word == "default") {
			continue
		}
		if !s.tried[word] && (exists || s.Cluster.Namespaces == nil) {
			s.follow(ctx, word, true)
		}
		if n := s.Namespaces[word]; n != nil {
			mentioned = append(mentioned, word)
			if called == "" && (isCalled || len(question.Subjects(s.Namespaces[s.home])) == 0 && word != s.home) {
				called = word
			}
		}
	}
	return mentioned, called
}

// readNamespacesWith reads the first few namespaces that have a workload or Service that a question names.
func (s *survey) readNamespacesWith(ctx context.Context, question diagnosis.Question) (namespaces []string) {
	_, err := s.inEachNamespace(ctx, func(namespace string) error {
		if s.tried[namespace] {
			return nil
		}
		return s.eachName(ctx, namespace, []kind{deployments, statefulSets, daemonSets, cronJobs, jobs, services}, metav1.ListOptions{}, func(ref diagnosis.Ref) {
			if slices.Contains(question.Words, ref.Name) && !slices.Contains(namespaces, ref.Namespace) {
				namespaces = append(namespaces, ref.Namespace)
			}
		})
	})
	if err != nil && !apierrors.IsForbidden(err) {
		s.gap("other namespaces", err)
	}
	slices.Sort(namespaces)
	if len(namespaces) > 1 {
		s.printf("The question fits objects in several namespaces: %s.", strings.Join(first(namespaces, 8), ", "))
	}
	namespaces = namespaces[:min(len(namespaces), 3)]
	for _, namespace := range namespaces {
		if !s.tried[namespace] {
			s.follow(ctx, namespace, true)
		}
	}
	return namespaces
}
