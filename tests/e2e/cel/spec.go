package main

import (
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"

	expr "cel.dev/expr"
	_ "cel.dev/expr/conformance/proto2"
	_ "cel.dev/expr/conformance/proto3"
	spec "cel.dev/expr/conformance/test"
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"google.golang.org/protobuf/encoding/prototext"
)

// convertSpec writes every test of a file. One whose values are protobuf messages gets an ending that nothing meets.
func convertSpec(path string, write func(any)) {
	var file spec.SimpleTestFile
	// The files know more fields of the test messages than the module does.
	check(prototext.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(must(os.ReadFile(path)), &file))
	for _, section := range file.Section {
		for _, test := range section.Test {
			source := test.Expr
			// Kubernetes has no variables but its own, so each is bound by a comprehension.
			for name, bound := range test.Bindings {
				source = fmt.Sprintf("[%s].map(%s, %s\n)[0]", literal(native(bound.GetValue())), name, source)
			}
			ending := map[string]any{"value": described(types.True)}
			if test.GetEvalError() != nil || test.GetAnyEvalErrors() != nil {
				ending = map[string]any{"error": ""}
			} else if value := test.GetValue(); value != nil {
				ending["value"] = described(native(value))
			}
			real, _ := inKubernetes(source, map[string]any{})
			required := reflect.DeepEqual(real, ending) || real["error"] != nil && ending["error"] != nil
			// cel-go has the wrapper messages, such as google.protobuf.BoolValue, built in.
			required = required && !strings.Contains(source, "Value{")
			name := file.Name + "/" + section.Name + "/" + test.Name
			write(testCase{Name: name, Source: source, Ending: ending, Required: required})
		}
	}
}

func native(value *expr.Value) ref.Val {
	converted, err := cel.ProtoAsValue(types.DefaultTypeAdapter, value)
	if err != nil {
		return types.WrapErr(err)
	}
	return converted
}

// literal is an expression for a value, whose type shows only at run time.
func literal(value ref.Val) string {
	var parts []string
	switch value := value.(type) {
	case traits.Lister:
		for each := value.Iterator(); each.HasNext() == types.True; {
			parts = append(parts, literal(each.Next()))
		}
		return "dyn([" + strings.Join(parts, ", ") + "])"
	case traits.Mapper:
		for each := value.Iterator(); each.HasNext() == types.True; {
			key := each.Next()
			parts = append(parts, literal(key)+": "+literal(value.Get(key)))
		}
		return "dyn({" + strings.Join(parts, ", ") + "})"
	case types.Null:
		return "dyn(null)"
	case types.Bytes:
		return "dyn(b" + strconv.Quote(string(value)) + ")"
	}
	name, text, _ := strings.Cut(tagged(value), " ")
	if number, ok := value.(types.Double); ok {
		text = fmt.Sprint(number)
	}
	return fmt.Sprintf("dyn(%s(%q))", strings.ToLower(strings.TrimPrefix(name, "google.protobuf.")), text)
}
