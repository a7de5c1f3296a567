package main

import (
	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/util/version"
	admission "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/cel/environment"
)

var compiler = admission.NewCompiler(environment.MustBaseEnvSet(version.MajorMinor(1, 34), true))

type expression string

func (e expression) GetExpression() string  { return string(e) }
func (expression) ReturnTypes() []*cel.Type { return []*cel.Type{cel.AnyType} }

// inKubernetes tells how an expression ends in an admission policy, and what a value costs.
// There is no ending where the compiler panics, as it does on [?dyn(x)]. No cluster can hold such an expression.
func inKubernetes(source string, documents map[string]any) (ending map[string]any, cost *uint64) {
	defer func() { _ = recover() }()
	options := admission.OptionalVariableDeclarations{StrictCost: true}
	compiled := compiler.CompileCELExpression(expression(source), options, environment.StoredExpressions)
	if compiled.Error != nil {
		return map[string]any{"refused": compiled.Error.Detail}, nil
	}
	value, details, err := compiled.Program.Eval(documents)
	if err != nil {
		return map[string]any{"error": err.Error()}, nil
	}
	return map[string]any{"value": described(value)}, details.ActualCost()
}
