package registry

import (
	"cmp"
	"fmt"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/expr"
)

var ruleLanguage = expr.New("tool", "risk", "args")

// CheckRules reports the first of an Agent's rules that does not compile.
func CheckRules(rules []reins.Rule) error {
	for i, rule := range rules {
		if err := ruleLanguage.CheckBool(rule.When); err != nil {
			return fmt.Errorf("rules[%d]: %w", i, err)
		}
	}
	return nil
}

// Judge returns the strictest action that the rules take on a call, if any, and why.
func Judge(rules []reins.Rule, call *Call) (action reins.RuleAction, why string) {
	vars := expr.Vars{"tool": call.Tool.Name, "risk": string(call.Tool.Spec.Risk), "args": call.Args}
	for i, rule := range rules {
		matches, err := ruleLanguage.Bool(rule.When, vars)
		switch {
		case err != nil:
			return reins.RuleDeny, fmt.Sprintf("rules[%d] could not be evaluated, which denies the call: %v", i, err)
		case matches && rule.Action == reins.RuleDeny:
			return rule.Action, cmp.Or(rule.Message, rule.When)
		case matches && action == "":
			action, why = rule.Action, cmp.Or(rule.Message, rule.When)
		}
	}
	return action, why
}
