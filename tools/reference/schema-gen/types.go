package main

import (
	"encoding/json"
	"fmt"
	"log"
	"path"
	"reflect"
	"slices"
	"strings"
)

// table collects a block of lines for each struct that a kind reaches.
type table struct {
	openAPI map[string]definition
	structs map[string]string
}

// Types with an encoding or a defaulting rule of their own.
var special = map[string]string{
	"api.resource.Quantity":                         "quantity",
	"core.v1.ResourceList":                          "resources",
	"util.intstr.IntOrString":                       "int-or-string",
	"meta.v1.Time":                                  "time",
	"meta.v1.MicroTime":                             "micro-time",
	"meta.v1.FieldsV1":                              "raw",
	"pkg.runtime.RawExtension":                      "raw",
	"apiextensions.v1.JSON":                         "raw",
	"apiextensions.v1.JSONSchemaPropsOrArray":       "schema-or-schemas",
	"apiextensions.v1.JSONSchemaPropsOrBool":        "schema-or-bool",
	"apiextensions.v1.JSONSchemaPropsOrStringArray": "schema-or-strings",
}

func shortName(t reflect.Type) string {
	return path.Base(path.Dir(t.PkgPath())) + "." + path.Base(t.PkgPath()) + "." + t.Name()
}

func openAPIName(t reflect.Type) string {
	return "io.k8s" + strings.ReplaceAll(strings.TrimPrefix(t.PkgPath(), "k8s.io"), "/", ".") + "." + t.Name()
}

// shape spells a type, and adds the structs that it mentions to the table.
func (tb table) shape(t reflect.Type) string {
	if name, found := special[shortName(t)]; found {
		return name
	}
	if t.Kind() != reflect.Pointer && reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()) {
		log.Fatalf("%s has an encoding of its own", shortName(t))
	}
	switch t.Kind() {
	case reflect.Bool, reflect.Int32, reflect.Int64, reflect.Float64, reflect.String:
		return t.Kind().String()
	case reflect.Pointer:
		return "*" + tb.shape(t.Elem())
	case reflect.Map:
		return "{}" + tb.shape(t.Elem())
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return "bytes"
		}
		return "[]" + tb.shape(t.Elem())
	case reflect.Struct:
		tb.addStruct(t)
		return shortName(t)
	}
	log.Fatalf("%s is a %s, which the table cannot describe", t, t.Kind())
	return ""
}

func (tb table) addStruct(t reflect.Type) {
	name := shortName(t)
	if _, seen := tb.structs[name]; seen {
		return
	}
	tb.structs[name] = "" // a schema contains schemas
	described := tb.openAPI[openAPIName(t)]
	lines := tb.fields(t, described, "")
	slices.Sort(lines)
	tb.structs[name] = strings.TrimSpace("struct "+name+" "+atomic(described)) + "\n" + strings.Join(lines, "\n")
}

// fields flattens inline structs, as JSON does. Protobuf nests them, so their fields get a path of numbers.
func (tb table) fields(t reflect.Type, described definition, outerNumbers string) (lines []string) {
	for i := range t.NumField() {
		field := t.Field(i)
		options := strings.Split(field.Tag.Get("json"), ",")
		name, number := options[0], "-"
		if tag := strings.Split(field.Tag.Get("protobuf"), ","); len(tag) > 1 {
			number = outerNumbers + tag[1]
		}
		if name == "" && field.Anonymous {
			lines = append(lines, tb.fields(field.Type, described, number+".")...)
			continue
		}
		if name == "" {
			name = field.Name
		}
		if strings.HasPrefix(number, "-") {
			number = "-"
		}
		shape := tb.shape(field.Type)
		if shortName(t) == "node.v1.Overhead" {
			shape = "{}quantity" // the group registers no defaults, so nothing rounds its resource list
		}
		columns := append([]string{name, number, shape}, marks(field, options, described.Properties[name])...)
		lines = append(lines, " "+strings.Join(slices.DeleteFunc(columns, func(c string) bool { return c == "" }), " "))
	}
	return lines
}

func marks(field reflect.StructField, options []string, described definition) (found []string) {
	// Go never takes a struct for empty.
	if slices.Contains(options, "omitzero") || slices.Contains(options, "omitempty") && field.Type.Kind() != reflect.Struct {
		found = append(found, "omit")
	}
	merges := described.ListType == "" && strings.Contains(described.Patch, "merge")
	switch {
	case described.ListType == "map":
		found = append(found, "keys="+strings.Join(described.ListKeys, ","))
	case merges && described.PatchKey != "":
		found = append(found, "keys="+described.PatchKey)
	case merges || described.ListType == "set":
		found = append(found, "set")
	}
	found = append(found, atomic(described))
	if value := string(described.Default); value != "" && value != "{}" {
		found = append(found, fmt.Sprintf("default=%s", value))
	}
	return found
}

func atomic(described definition) string {
	if described.MapType == "atomic" {
		return "atomic"
	}
	return ""
}
