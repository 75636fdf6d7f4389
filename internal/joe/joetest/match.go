package joetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A predicate is a compiled query. As in MongoDB, values of different JSON types are
// never equal and never in order, so "31" is not 31.
type predicate[T any] func(T) bool

func allOf[T any](tests []predicate[T]) predicate[T] {
	return func(v T) bool { return !slices.ContainsFunc(tests, func(t predicate[T]) bool { return !t(v) }) }
}

func (j *JOE) compile(query any) (predicate[Object], error) {
	members, ok := query.(Object)
	if !ok && query != nil {
		return nil, fmt.Errorf("the query %v is no object", query)
	}
	var tests []predicate[Object]
	for _, key := range jsonvalue.Keys(members) {
		t, err := j.compileMember(key, members[key])
		if err != nil {
			return nil, err
		}
		tests = append(tests, t)
	}
	return allOf(tests), nil
}

func (j *JOE) compileMember(key string, operand any) (predicate[Object], error) {
	if key == "$and" || key == "$or" {
		branches, _ := operand.([]any)
		if len(branches) == 0 {
			return nil, fmt.Errorf("%s needs a list that is not empty", key)
		}
		tests := make([]predicate[Object], len(branches))
		for i, branch := range branches {
			var err error
			if tests[i], err = j.compile(branch); err != nil {
				return nil, err
			}
		}
		if key == "$and" {
			return allOf(tests), nil
		}
		return func(r Object) bool { return slices.ContainsFunc(tests, func(t predicate[Object]) bool { return t(r) }) }, nil
	}
	if strings.HasPrefix(key, "$") {
		return nil, j.unknownOperator(key)
	}
	operators, ok := operand.(Object)
	if !ok {
		operators = Object{"$eq": operand}
	}
	var tests []predicate[[]any]
	for operator, value := range operators {
		t, err := j.compileOperator(operator, value)
		if err != nil {
			return nil, err
		}
		tests = append(tests, t)
	}
	path, holds := strings.Split(key, "."), allOf(tests)
	var values []any
	return func(r Object) bool {
		values = appendValues(values[:0], r, path)
		return holds(values)
	}, nil
}

func (j *JOE) compileOperator(operator string, operand any) (predicate[[]any], error) {
	some := func(t predicate[any]) predicate[[]any] {
		return func(values []any) bool { return slices.ContainsFunc(values, t) }
	}
	list, _ := operand.([]any)
	switch operator {
	case "$eq", "$ne":
		list = []any{operand}
		fallthrough
	case "$in", "$nin":
		want := operator == "$eq" || operator == "$in"
		return func(values []any) bool {
			return slices.ContainsFunc(list, func(v any) bool { return has(values, v) }) == want
		}, nil
	case "$all":
		return func(values []any) bool {
			return !slices.ContainsFunc(list, func(v any) bool { return !has(values, v) })
		}, nil
	case "$exists":
		return func(values []any) bool { return len(values) > 0 == operand }, nil
	case "$lt", "$lte", "$gt", "$gte":
		return some(func(v any) bool {
			order := compare(v, operand)
			return rank(v) == rank(operand) &&
				(order == 0 && strings.HasSuffix(operator, "e") || order < 0 && operator[1] == 'l' || order > 0 && operator[1] == 'g')
		}), nil
	case "$regex":
		pattern, err := regexp.Compile(text(operand))
		return some(func(v any) bool { s, ok := v.(string); return ok && pattern.MatchString(s) }), err
	}
	return nil, j.unknownOperator(operator)
}

// unknownOperator fails the test, since JOE would run $where as JavaScript.
func (j *JOE) unknownOperator(operator string) error {
	j.t.Errorf("joetest: JOE was sent the operator %s", operator)
	return fmt.Errorf("unknown operator %s", operator)
}

func has(values []any, want any) bool {
	return want == nil && len(values) == 0 || slices.ContainsFunc(values, func(v any) bool { return jsonvalue.Equal(v, want) })
}

// appendValues adds what a dotted path reaches: each list, and its members.
func appendValues(values []any, v any, path []string) []any {
	list, isList := v.([]any)
	if len(path) == 0 {
		return append(append(values, v), list...)
	}
	if !isList {
		list = []any{v}
	}
	for _, item := range list {
		object, _ := item.(Object)
		if member, ok := object[path[0]]; ok {
			values = appendValues(values, member, path[1:])
		}
	}
	return values
}

// compare orders values by JSON type, then by value.
func compare(a, b any) int {
	if order := cmp.Compare(rank(a), rank(b)); order != 0 {
		return order
	}
	switch a := a.(type) {
	case string:
		return strings.Compare(a, text(b))
	case json.Number:
		return cmp.Compare(float(a), float(b))
	}
	return 0
}

func rank(v any) int {
	switch v.(type) {
	case nil:
		return 0
	case json.Number:
		return 1
	case string:
		return 2
	case Object:
		return 3
	case []any:
		return 4
	}
	return 5
}

// float is a number as JavaScript holds it, or zero.
func float(v any) float64 {
	n, _ := v.(json.Number)
	f, _ := n.Float64()
	return f
}
