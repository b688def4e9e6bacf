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
)

const (
	maxRegexProgram = 1000
	// ownMatches is a name that no expression can spell.
	ownMatches = "@matches"
)

// boundedMatches stands in for CEL's matches, which cannot be given another body. That one is charged when it has
// returned, and by the pattern's length, though .{900} takes 900 steps for each byte of the text.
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
	pattern, _ := args[1].(types.String)
	price, _ := matchCost(string(s), string(pattern))
	return &price
}))

// matchCost is CEL's own formula, with the size of the compiled pattern in place of its length.
func matchCost(s, pattern string) (uint64, error) {
	size, err := types.RegexProgramSize(pattern)
	price := uint64(len(pattern) + size + len(s)*size/40)
	switch {
	case size > maxRegexProgram:
		err = fmt.Errorf("the pattern compiles to %d steps, and the limit is %d", size, maxRegexProgram)
	case price > maxCost:
		err = errors.New("matching so long a text with this pattern would pass the cost limit")
	}
	return price, err
}

func matches(s, pattern ref.Val) ref.Val {
	subject, source := String(s.Value()), String(pattern.Value())
	if _, err := matchCost(subject, source); err != nil {
		return types.WrapErr(err)
	}
	found, err := regexp.MatchString(source, subject)
	if err != nil {
		return types.WrapErr(err)
	}
	return types.Bool(found)
}
