package sample

import (
	"encoding/json"
	"math/big"
	"slices"

	"github.com/joinery-mcp/joinery/spec/schema"
)

func meetsNumber(n *node, value *big.Rat) bool {
	switch {
	case value == nil:
		return false
	case n.op == opAtLeast:
		return value.Cmp(n.number) >= 0
	case n.op == opAtMost:
		return value.Cmp(n.number) <= 0
	}
	return divides(n.number, value)
}

func divides(step, value *big.Rat) bool { return new(big.Rat).Quo(value, step).IsInt() }

func (f *Finder) number(facts []term, whole bool) result {
	var low, high, step *big.Rat
	var barred []*big.Rat
	if whole {
		step = big.NewRat(1, 1)
	} else {
		barred = append(barred, big.NewRat(1, 1))
	}
	tries := 1000
	for _, t := range facts {
		switch {
		case t.op == opAmong:
			tries += len(t.values)
		case t.op == opMultiple && t.negated:
			barred = append(barred, t.number)
		case t.op == opMultiple:
			step = commonMultiple(step, t.number)
		case (t.op == opAtLeast) != t.negated:
			if low == nil || t.number.Cmp(low) > 0 {
				low = t.number
			}
		case high == nil || t.number.Cmp(high) < 0:
			high = t.number
		}
	}
	try := func(r *big.Rat) result {
		digits, _ := r.FloatPrec()
		value := json.Number(r.FloatString(digits))
		if (schema.TypeOf(value) == schema.Integer) == whole && f.holdAll(facts, value) {
			return found(value)
		}
		return result{}
	}
	if low != nil && high != nil && low.Cmp(high) >= 0 {
		return try(low)
	}
	if step != nil {
		if slices.ContainsFunc(barred, func(m *big.Rat) bool { return divides(m, step) }) {
			return result{}
		}
		return f.multiples(low, high, step, tries, try)
	}
	step = big.NewRat(1, 2)
	if f.chance(2) {
		step = big.NewRat(1, 100)
	}
	const finest = 40
	for range finest {
		if r := f.multiples(low, high, step, 10, try); r.outcome == Found {
			return r
		}
		step.Quo(step, big.NewRat(10, 1))
	}
	return unknown
}

// multiples tries the multiples of step in a range, outwards from a plain one.
func (f *Finder) multiples(low, high, step *big.Rat, tries int, try func(*big.Rat) result) result {
	start := big.NewRat(1, 1)
	if step.IsInt() && f.chance(20) {
		start.SetInt64(1<<53 + 1) // the first whole number that a float64 loses
	} else if f.random != nil {
		start.SetInt64(f.random.Int64N(120) - 20)
		start.Mul(start, step)
	}
	if low != nil && start.Cmp(low) < 0 {
		start.Set(low)
	}
	if high != nil && start.Cmp(high) > 0 {
		start.Set(high)
	}
	start.Quo(start, step)
	down := new(big.Rat).SetInt(new(big.Int).Div(start.Num(), start.Denom()))
	down.Mul(down, step)
	up := new(big.Rat).Add(down, step)
	for range tries {
		if low != nil && down.Cmp(low) < 0 && high != nil && up.Cmp(high) > 0 {
			return result{}
		}
		if r := first([]*big.Rat{down, up}, try); r.outcome == Found {
			return r
		}
		down.Sub(down, step)
		up.Add(up, step)
	}
	return unknown
}

func commonMultiple(a, b *big.Rat) *big.Rat {
	if a == nil {
		return b
	}
	ratio := new(big.Rat).Quo(a, b)
	return ratio.Mul(a, new(big.Rat).SetInt(ratio.Denom()))
}
