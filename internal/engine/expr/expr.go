// Package expr evaluates CEL, alone or inside {{ }} in text, within fixed bounds on time and memory.
package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/ext"
	"k8s.io/utils/lru"
	"k8s.io/utils/ptr"

	"reins.dev/reins/internal/text"
)

const (
	// MaxValueBytes bounds what one expression or template yields.
	MaxValueBytes = 2 << 20

	maxSourceBytes = 4096
	maxCost        = 5_000_000
	maxBudget      = 2 * maxCost
	cachedPrograms = 256
)

// Vars holds the values of a Language's variables, as JSON decodes into an interface.
type Vars = map[string]any

// Language is CEL with a fixed set of variables. It is safe for concurrent use.
type Language struct {
	env      func() (*cel.Env, error)
	programs *lru.Cache
	budget   *Budget
}

// Budget bounds what many expressions cost together. The zero value is a full one.
type Budget struct{ spent uint64 }

// Within returns the language with its evaluations charged to a budget, for use by one goroutine.
func (l *Language) Within(budget *Budget) *Language { return &Language{l.env, l.programs, budget} }

// New returns the language whose expressions may use the named variables.
func New(variables ...string) *Language {
	return &Language{programs: lru.New(cachedPrograms), env: sync.OnceValues(func() (*cel.Env, error) {
		options := []cel.EnvOption{
			cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings(),
			cel.ParserExpressionSizeLimit(maxSourceBytes),
		}
		for _, name := range variables {
			options = append(options, cel.Variable(name, cel.DynType))
		}
		return cel.NewEnv(slices.Concat(options, boundedStrings(), boundedMatches())...)
	})}
}

type program struct {
	cel.Program
	tree *cel.Ast
}

func (l *Language) compile(source string) (program, error) {
	if cached, ok := l.programs.Get(source); ok {
		return cached.(program), nil //nolint:forcetypeassert // The cache holds nothing else.
	}
	env, err := l.env()
	if err != nil {
		return program{}, err
	}
	tree, issues := env.Compile(source)
	if issues.Err() != nil {
		return program{}, fault(source, errors.New(issues.Errors()[0].Message))
	}
	compiled, err := env.Program(tree, cel.CostLimit(maxCost), chargeMatches)
	if err != nil {
		return program{}, fault(source, err)
	}
	result := program{compiled, tree}
	l.programs.Add(source, result)
	return result, nil
}

func fault(source string, err error) error {
	return fmt.Errorf("expression `%s`: %s", text.Line(source, 120), text.Line(err.Error(), 300))
}

// Check reports what is wrong with an expression.
func (l *Language) Check(source string) error {
	_, err := l.compile(source)
	return err
}

// CheckBool is Check for an expression that must yield true or false.
func (l *Language) CheckBool(source string) error {
	compiled, err := l.compile(source)
	if err == nil && !compiled.tree.OutputType().IsAssignableType(cel.BoolType) {
		return fault(source, fmt.Errorf("yields %s, not true or false", compiled.tree.OutputType()))
	}
	return err
}

// Field returns NAME if an expression is just VARIABLE.NAME or VARIABLE["NAME"], and otherwise nothing.
func (l *Language) Field(source, variable string) string {
	compiled, err := l.compile(source)
	if err != nil {
		return ""
	}
	// An accessor gives a zero value on a node of another kind.
	root := compiled.tree.NativeRep().Expr()
	if field := root.AsSelect(); field.Operand().AsIdent() == variable && !field.IsTestOnly() {
		return field.FieldName()
	}
	if call := root.AsCall(); call.FunctionName() == operators.Index && call.Args()[0].AsIdent() == variable {
		name, _ := call.Args()[1].AsLiteral().(types.String)
		return string(name)
	}
	return ""
}

// Eval returns the value of an expression, in types that encode as JSON.
func (l *Language) Eval(source string, vars Vars) (any, error) {
	compiled, err := l.compile(source)
	if err != nil {
		return nil, err
	}
	if l.budget != nil && l.budget.spent > maxBudget {
		return nil, fault(source, errors.New("the expressions before it have used up the cost limit"))
	}
	result, details, err := compiled.Eval(vars)
	if l.budget != nil {
		l.budget.spent += ptr.Deref(details.ActualCost(), maxCost)
	}
	if err != nil {
		return nil, fault(source, err)
	}
	room := MaxValueBytes
	value, err := native(result, &room)
	if err != nil {
		return nil, fault(source, err)
	}
	return value, nil
}

// Bool evaluates an expression that must yield true or false.
func (l *Language) Bool(source string, vars Vars) (bool, error) {
	value, err := l.Eval(source, vars)
	if err != nil {
		return false, err
	}
	result, ok := value.(bool)
	if !ok {
		return false, fault(source, fmt.Errorf("yields %s, not true or false", text.Clip(text.JSON(value), 60)))
	}
	return result, nil
}

// CheckTemplate reports what is wrong with the expressions in a template.
func (l *Language) CheckTemplate(template string) error {
	for _, part := range Split(template) {
		if part.Expression {
			if err := l.Check(part.Text); err != nil {
				return err
			}
		}
	}
	return nil
}

// Render replaces each {{ expression }} by its value, in one pass: braces in a value stay text.
func (l *Language) Render(template string, vars Vars) (string, error) {
	var out strings.Builder
	for _, part := range Split(template) {
		if !part.Expression {
			out.WriteString(part.Text)
			continue
		}
		value, err := l.Eval(part.Text, vars)
		if err != nil {
			return "", err
		}
		out.WriteString(String(value))
		if out.Len() > MaxValueBytes {
			return "", fault(part.Text, errTooLarge)
		}
	}
	return out.String(), nil
}

// Value is Render, except that a template that is one whole expression keeps that expression's type.
func (l *Language) Value(template string, vars Vars) (any, error) {
	if source, whole := Whole(template); whole {
		return l.Eval(source, vars)
	}
	return l.Render(template, vars)
}

// String writes a value as it appears in text: a string as it is, anything else as JSON.
func String(value any) string {
	if s, ok := value.(string); ok {
		return s
	}
	return text.JSON(value)
}
