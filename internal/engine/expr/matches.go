package expr

import (
	"errors"
	"fmt"
	"regexp"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/cost"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"k8s.io/utils/lru"
)

const (
	maxRegexProgram = 1000
	cachedPatterns  = 32
	// ownMatches is a name that no expression can spell.
	ownMatches = "@matches"
)

// boundedMatches replaces CEL's matches through a macro, since a built-in function cannot be given another body.
// CEL's own is charged only after it has returned, and by the pattern's length, though .{900} takes 900 steps for
// each byte of the text.
func boundedMatches() []cel.EnvOption {
	expand := func(factory cel.MacroExprFactory, target ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
		if target != nil {
			args = []ast.Expr{target, args[0]}
		}
		return factory.NewCall(ownMatches, args...), nil
	}
	return []cel.EnvOption{
		cel.Macros(cel.ReceiverMacro("matches", 1, expand), cel.GlobalMacro("matches", 2, expand)),
		cel.Function(ownMatches, cel.Overload(ownMatches, []*cel.Type{cel.StringType, cel.StringType}, cel.BoolType, cel.BinaryBinding(matches))),
	}
}

var chargeMatches = cel.CostTrackerOptions(cost.OverloadTracker(ownMatches, func(args []ref.Val, _ ref.Val) *uint64 {
	s, _ := args[0].(types.String)
	source, _ := args[1].(types.String)
	return new(patternOf(string(source)).cost(string(s)))
}))

// pattern is a regular expression, compiled unless err says why not.
type pattern struct {
	*regexp.Regexp
	length, steps int
	err           error
}

// patterns saves a call from parsing its pattern once to price it, once to match and once more to be charged.
var patterns = lru.New(cachedPatterns)

func patternOf(source string) pattern {
	if cached, ok := patterns.Get(source); ok {
		return cached.(pattern)
	}
	p := pattern{length: len(source)}
	p.steps, p.err = types.RegexProgramSize(source)
	if p.steps > maxRegexProgram {
		p.err = fmt.Errorf("the pattern compiles to %d steps, and the limit is %d", p.steps, maxRegexProgram)
	} else if p.err == nil {
		p.Regexp, p.err = regexp.Compile(source)
	}
	// A pattern may come from a step's output, and be too large to keep.
	if len(source) <= maxSourceBytes {
		patterns.Add(source, p)
	}
	return p
}

// cost is CEL's own formula, with the size of the compiled pattern in place of its length.
func (p pattern) cost(s string) uint64 { return uint64(p.length + p.steps + len(s)*p.steps/40) }

func matches(s, source ref.Val) ref.Val {
	subject, p := String(s.Value()), patternOf(String(source.Value()))
	switch {
	case p.err != nil:
		return types.WrapErr(p.err)
	case p.cost(subject) > maxCost:
		return types.WrapErr(errors.New("matching so long a text with this pattern would pass the cost limit"))
	}
	return types.Bool(p.MatchString(subject))
}
