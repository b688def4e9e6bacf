package calls

import (
	"cmp"
	"math/big"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/prompt"
	"reins.dev/reins/internal/model"
	"reins.dev/reins/internal/text"
)

// usageOf returns what a call used, and notes on the call whether any of that is an estimate.
func (c *Caller) usageOf(call *reins.ModelCall, exchange *model.Exchange) model.Usage {
	var usage model.Usage
	if exchange.Reply != nil {
		usage = exchange.Reply.Usage
	}
	if exchange.Error != nil && usage.Input <= 0 {
		// A request that is refused costs nothing, but one that timed out was being worked on.
		call.Estimated = c.Now.Sub(call.StartTime.Time) >= c.ModelOf(call).Timeout.Or(model.DefaultTimeout)
		if call.Estimated {
			return model.Usage{Input: call.InputTokens}
		}
		return model.Usage{}
	}
	call.Estimated = usage.Input <= 0 || usage.Output <= 0
	if usage.Input <= 0 {
		usage = model.Usage{Input: call.InputTokens, Output: usage.Output}
	}
	if usage.Output <= 0 {
		usage.Output = int64(prompt.Estimate(exchange.Reply.Text + text.JSON(exchange.Reply.Calls)))
	}
	return usage
}

func (c *Caller) charge(call *reins.ModelCall, usage model.Usage) {
	call.InputTokens, call.OutputTokens, call.CachedTokens = usage.Input, usage.Output, usage.CacheRead
	total := &c.Status.Usage
	total.InputTokens += usage.Input
	total.OutputTokens += usage.Output
	total.CachedTokens += usage.CacheRead
	total.Estimated = total.Estimated || call.Estimated
	if prices := c.ModelOf(call).Prices; prices != nil {
		cost := costOf(usage, prices)
		call.Cost, total.Cost = decimal(cost), decimal(new(big.Rat).Add(cost, rational(total.Cost)))
	}
}

func costOf(usage model.Usage, prices *reins.Prices) *big.Rat {
	cost := new(big.Rat)
	add := func(tokens int64, price reins.Decimal) {
		cost.Add(cost, new(big.Rat).Mul(big.NewRat(max(tokens, 0), 1_000_000), rational(string(cmp.Or(price, prices.Input)))))
	}
	add(usage.Input-usage.CacheRead-usage.CacheWrite, prices.Input)
	add(usage.CacheRead, prices.CachedInput)
	add(usage.CacheWrite, prices.CacheWrite)
	add(usage.Output, prices.Output)
	return cost
}

func rational(decimal string) *big.Rat {
	if value, ok := new(big.Rat).SetString(decimal); ok {
		return value
	}
	return new(big.Rat)
}

func decimal(value *big.Rat) string {
	return strings.TrimSuffix(strings.TrimRight(value.FloatString(9), "0"), ".")
}
