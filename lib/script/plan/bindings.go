package plan

import (
	"maps"
	"slices"
	"strconv"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/lang/dialect"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf"
)

// bindings are the scalars and DEFINEd functions that expressions use. A script may give a name a new
// meaning at any line, but a stage runs many lines, so here each meaning has a name of its own.
type bindings struct {
	scalars   map[string]*Node
	functions map[string]syntax.FuncSpec
}

func newBindings() *bindings {
	return &bindings{map[string]*Node{}, map[string]syntax.FuncSpec{}}
}

// bind returns the name under which table holds meaning: name itself, unless that is taken.
func bind[T any](table map[string]T, name string, meaning T, same func(a, b T) bool) string {
	unique := name
	for i := 2; ; i++ {
		if bound, taken := table[unique]; !taken || same(bound, meaning) {
			table[unique] = meaning
			return unique
		}
		unique = name + "__" + strconv.Itoa(i)
	}
}

func (s *Session) settings() builtin.Settings {
	return builtin.Settings{Rules: dialect.Pig, Now: s.options.Now, Properties: maps.Clone(s.options.Properties)}
}

// scriptEnv returns the names of the script as they stand, and records in scalars those that get used as such.
func (s *Session) scriptEnv(scalars map[string]*Node) *expr.Env {
	functions := map[string]syntax.FuncSpec{}
	for name, d := range s.defined {
		if d.Func != nil {
			functions[name] = *d.Func
		}
	}
	return &expr.Env{
		AllowsLookAhead: true,
		Settings:        s.settings(),
		UserFunctions:   s.options.UserFunctions,
		Defines:         functions,
		Scalars: func(name string) (schema.Schema, value.Value, bool) {
			n := s.aliases[name]
			if n == nil {
				return nil, value.Value{}, false
			}
			scalars[name] = n
			return n.Schema, value.Value{}, true
		},
		OnResolve: func(ref syntax.Expr, field int) { s.fieldOf[ref] = field },
	}
}

// boundEnv returns the names that checked relations use.
func (s *Session) boundEnv() *expr.Env {
	return &expr.Env{
		AllowsLookAhead: true,
		Settings:        s.settings(),
		UserFunctions:   s.options.UserFunctions,
		Defines:         s.bindings.functions,
		Scalars: func(name string) (schema.Schema, value.Value, bool) {
			n := s.bindings.scalars[name]
			if n == nil {
				return nil, value.Value{}, false
			}
			return n.Schema, value.Value{}, true
		},
	}
}

// bindNames makes a node call its scalars and functions by the names that they have in the bindings.
func (s *Session) bindNames(n *Node, scalars map[string]*Node, defines map[string]syntax.FuncSpec) {
	scalarNames, functionNames := map[string]string{}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(scalars)) {
		scalarNames[name] = bind(s.bindings.scalars, name, scalars[name], func(a, b *Node) bool { return a == b })
		n.Scalars, n.scalarNames = append(n.Scalars, scalars[name]), append(n.scalarNames, scalarNames[name])
	}
	for _, name := range n.calls() {
		spec, defined := defines[name]
		if !defined {
			spec = syntax.FuncSpec{Name: name}
		}
		resolved := s.options.UserFunctions.Resolve(spec)
		if resolved.Name == udf.Java.Name {
			spec = resolved // so that the stage knows at once that it needs a JVM
		} else if !defined {
			continue
		}
		if _, isBuiltin := builtin.Lookup(name); isBuiltin {
			// Earlier lines of the same stage may call the built-in.
			s.bindings.functions[name] = syntax.FuncSpec{Name: name}
		}
		functionNames[name] = bind(s.bindings.functions, name, spec, sameSpec)
		n.functions = append(n.functions, functionNames[name])
	}
	if len(scalarNames)+len(functionNames) == 0 {
		return
	}
	var rename func(x syntax.Expr) syntax.Expr
	rename = func(x syntax.Expr) syntax.Expr {
		switch x := x.(type) {
		case *syntax.Name:
			if _, isField := s.fieldOf[x]; !isField && scalarNames[x.Name] != "" {
				return &syntax.Name{Pos: x.Pos, Name: scalarNames[x.Name]}
			}
		case *syntax.Call:
			if name := functionNames[x.Name]; name != "" {
				call := &syntax.Call{Pos: x.Pos, Name: name}
				for _, arg := range x.Args {
					call.Args = append(call.Args, syntax.Rewrite(arg, rename))
				}
				return call
			}
		}
		return nil
	}
	n.op = n.op.rewrite(func(_ int, x syntax.Expr) syntax.Expr { return rename(x) })
}
