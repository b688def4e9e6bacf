package cli

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/registry"
	"reins.dev/reins/internal/people/builtin"
	"reins.dev/reins/internal/text"
)

// The values of --conflicts.
const (
	keepYours = "keep"
	takeNew   = "replace"
)

// renewal is a built-in object that the cluster has, beside this version's.
type renewal struct {
	builtin.Comparison
	stored client.Object
}

// setState is how much of a built-in set a namespace has.
type setState struct {
	name     string
	renewals []renewal
	// missing names the set's Tools that the namespace lacks.
	missing []string
}

// stored returns the cluster's copy of an object, or nil if it has none.
func (a *app) stored(ctx context.Context, object client.Object) (client.Object, error) {
	stored := reflect.New(reflect.TypeOf(object).Elem()).Interface().(client.Object)
	if err := a.desk.Get(ctx, client.ObjectKeyFromObject(object), stored); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return stored, nil
}

// compareSet looks at a set's Tools, and at its roles if the namespace has any of those Tools. After an error,
// the state holds what could be read.
func (a *app) compareSet(ctx context.Context, namespace, name string, tools []reins.Tool, preferNew bool) (setState, error) {
	state := setState{name: name}
	objects, err := loadSets([]string{name}, namespace)
	if err != nil {
		return state, err
	}
	compare := func(stored, shipped client.Object) error {
		comparison, err := builtin.Compare(stored, shipped, ownVersion(), preferNew)
		if err == nil {
			state.renewals = append(state.renewals, renewal{comparison, stored})
		}
		return err
	}
	byName := map[string]*reins.Tool{}
	for i := range tools {
		byName[tools[i].Name] = &tools[i]
	}
	var roles []client.Object
	for _, shipped := range objects {
		_, isTool := shipped.(*reins.Tool)
		switch stored := byName[shipped.GetName()]; {
		case isTool && stored == nil:
			state.missing = append(state.missing, shipped.GetName())
		case isTool:
			if err := compare(stored, shipped); err != nil {
				return state, err
			}
		case builtin.IsRenewable(shipped):
			roles = append(roles, shipped)
		}
	}
	if len(state.renewals) == 0 {
		return state, nil
	}
	for _, shipped := range roles {
		stored, err := a.stored(ctx, shipped)
		if stored != nil {
			err = compare(stored, shipped)
		}
		if err != nil {
			return state, err
		}
	}
	return state, nil
}

// planUpgrade returns the renewed objects of the sets that the flags name, or else of all, and whether it had to
// leave any out. It explains those on stderr.
func (a *app) planUpgrade(ctx context.Context, flags *initFlags) (renewed []client.Object, blocked bool, err error) {
	var tools reins.ToolList
	if err := a.desk.List(ctx, &tools, client.InNamespace(a.namespace)); err != nil {
		return nil, false, err
	}
	names := flags.sets
	if names == nil {
		names = toolSets()
	}
	for _, name := range names {
		state, err := a.compareSet(ctx, a.namespace, name, tools.Items, flags.conflicts.value == takeNew)
		if err != nil {
			return nil, false, err
		}
		for _, r := range state.renewals {
			if why := r.obstacle(flags.conflicts.value != ""); why != "" {
				a.err.printText(fmt.Sprintf("%s is not renewed: %s", kindAndName(r.stored), why))
				blocked = true
			} else if r.Outdated || !equality.Semantic.DeepEqual(r.stored.GetAnnotations(), r.Renewed.GetAnnotations()) {
				renewed = append(renewed, r.Renewed)
			}
		}
		if flags.sets == nil && len(state.renewals) > 0 && len(state.missing) > 0 {
			a.err.printText(fmt.Sprintf("The set %s also has %s. To add and allow what is missing: %s",
				name, strings.Join(state.missing, ", "), a.hint(a.namespace, "init", "--tools", name)))
		}
	}
	return renewed, blocked, nil
}

// obstacle says why an object cannot be renewed, if it cannot.
func (r renewal) obstacle(conflictsDecided bool) string {
	if r.Newer != "" {
		return fmt.Sprintf("version %s installed it, and this plugin is %s", r.Newer, ownVersion())
	}
	if len(r.Conflicts) > 0 && !conflictsDecided {
		lines := []string{fmt.Sprintf("these fields differ from the new ones, and may be your edits; choose with --conflicts %s or --conflicts %s", keepYours, takeNew)}
		for _, conflict := range r.Conflicts {
			lines = append(lines, "  "+conflict.Path, "    yours: "+text.JSON(conflict.Yours), "    new:   "+text.JSON(conflict.BuiltIn))
		}
		return strings.Join(lines, "\n")
	}
	if tool, ok := r.Renewed.(*reins.Tool); ok {
		if _, err := registry.Compile(tool.Name, tool.Spec); err != nil {
			return "with your edits it would be invalid: " + err.Error()
		}
	}
	return ""
}
