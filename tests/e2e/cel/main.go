// Command cel writes the cases that src/cel/tests/outside.rs holds the evaluator to, one JSON object a line.
//
//	cel generate SEED COUNT    random expressions, with what cel-go makes of them in Kubernetes' environment
//	cel spec FILE...           cel-spec's conformance tests, with the results that they expect
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"strconv"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// testCase is an expression and how it must end: with a value, an error, or refused at load.
type testCase struct {
	Name   string         `json:"name,omitempty"`
	Source string         `json:"source"`
	Ending map[string]any `json:"ending"`
	Cost   *uint64        `json:"cost,omitempty"`
	// OtherErrors are those that the expression also ends in, when a map is visited in another order.
	OtherErrors []string `json:"otherErrors,omitempty"`
	// Required says that Kubernetes passes this test of the specification, so that it cannot be excluded.
	Required bool `json:"required,omitempty"`
}

func main() {
	out := json.NewEncoder(os.Stdout)
	write := func(line any) { check(out.Encode(line)) }
	switch args := os.Args[1:]; {
	case len(args) == 3 && args[0] == "generate":
		generate(must(strconv.ParseUint(args[1], 10, 64)), must(strconv.Atoi(args[2])), write)
	case len(args) > 1 && args[0] == "spec":
		for _, path := range args[1:] {
			convertSpec(path, write)
		}
	default:
		log.Fatal("usage: cel generate SEED COUNT | cel spec FILE...")
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// described is a value with its exact type, in the form of `described` in src/cel/tests/mod.rs.
func described(value ref.Val) any {
	switch value := value.(type) {
	case traits.Lister:
		items := []any{}
		for each := value.Iterator(); each.HasNext() == types.True; {
			items = append(items, described(each.Next()))
		}
		return items
	case traits.Mapper:
		members := map[string]any{}
		for each := value.Iterator(); each.HasNext() == types.True; {
			key := each.Next()
			members[tagged(key)] = described(value.Get(key))
		}
		return members
	case *types.Optional:
		if !value.HasValue() {
			return map[string]any{"optional": nil}
		}
		return map[string]any{"optional": described(value.GetValue())}
	}
	return tagged(value)
}

func tagged(value ref.Val) string {
	if number, ok := value.(types.Double); ok && !math.IsNaN(float64(number)) {
		return fmt.Sprintf("double %x", math.Float64bits(float64(number)))
	}
	if bytes, ok := value.(types.Bytes); ok {
		return fmt.Sprintf("bytes %x", []byte(bytes))
	}
	name := value.Type().TypeName()
	if text, ok := value.ConvertToType(types.StringType).(types.String); ok {
		return name + " " + string(text)
	}
	return name + " " + name
}
