package plan

import (
	"reflect"
	"slices"

	"pigpipe/lib/io/format"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf"
	"pigpipe/lib/udf/jvm"
)

// MissingClass is a function, a loader or a storer that is neither built in nor in a jar.
type MissingClass struct {
	Name string
	Pos  syntax.Pos
}

// MissingClasses returns those of a statement. It needs none of the relations that the statement reads.
func (s *Session) MissingClasses(statement syntax.Statement) (missing []MissingClass) {
	env := s.scriptEnv(nil)
	storage := func(using *syntax.FuncSpec) {
		if using == nil {
			return
		}
		name := s.storageSpec(using).Name
		if !format.IsBuiltIn(name) && jvm.FindClass(s.options.Properties, name, false) == "" {
			missing = append(missing, MissingClass{name, using.Pos})
		}
	}
	eachNode(reflect.ValueOf(statement), func(node any) {
		switch node := node.(type) {
		case *syntax.Load:
			storage(node.Using)
		case *syntax.Store:
			storage(node.Using)
		case *syntax.Call:
			if name := env.Resolve(node.Name).Name; udf.ByClass(name) == nil && !udf.IsBuiltin(name) {
				missing = append(missing, MissingClass{name, node.Pos})
			}
		}
	})
	return missing
}

// eachNode visits every node of a syntax tree, whatever its operators.
func eachNode(v reflect.Value, visit func(any)) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.Kind() == reflect.Pointer && !v.IsNil() && v.CanInterface() {
			visit(v.Interface())
		}
		eachNode(v.Elem(), visit)
	case reflect.Slice:
		for i := range v.Len() {
			eachNode(v.Index(i), visit)
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[syntax.Pos]() {
			return
		}
		for i := range v.NumField() {
			eachNode(v.Field(i), visit)
		}
	default:
	}
}

func (s *Session) callsJava(n *Node) bool {
	env := s.scriptEnv(nil)
	return slices.ContainsFunc(n.calls(), func(name string) bool { return env.Resolve(name).Name == udf.Java.Name })
}
