package plan

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"pigpipe/lib/eval/expr"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// build returns the checked node of a parsed operator.
func (s *Session) build(parsed syntax.Operator, alias string, from Statement) (*Node, error) {
	if ref, ok := parsed.(*syntax.Ref); ok {
		// A second alias does not rename the relation: its bags and fields keep the first.
		return s.find(ref.Alias, ref.Pos)
	}
	n := &Node{Statement: from, Alias: alias}
	op, err := builders[reflect.TypeOf(parsed)](s, n, parsed)
	if err != nil {
		return nil, err
	}
	n.op = op
	return n, s.checkOrDefer(n)
}

// connect gives a node its inputs.
func (s *Session) connect(n *Node, inputs ...syntax.Operator) error {
	for _, parsed := range inputs {
		in, err := s.buildInput(parsed, n.Statement)
		if err != nil {
			return err
		}
		n.Inputs, n.inputAliases = append(n.Inputs, in), append(n.inputAliases, in.Alias)
	}
	return nil
}

// buildInput returns the node of an alias, or of an operator in parentheses.
func (s *Session) buildInput(parsed syntax.Operator, from Statement) (*Node, error) {
	if _, named := parsed.(*syntax.Ref); !named {
		s.inlines++
	}
	return s.build(parsed, "inline"+strconv.Itoa(s.inlines), from)
}

// checkOrDefer checks a node. A lenient session keeps an error in the node and in every node that reads it,
// until an output reports it. Apache Pig checks only what a STORE, DUMP or DESCRIBE needs, so working
// scripts hold dead statements that would not pass.
func (s *Session) checkOrDefer(n *Node) error {
	for _, in := range n.Inputs {
		n.err = cmp.Or(n.err, in.err)
	}
	if n.err == nil {
		n.err = s.check(n)
		// A Java function may read, as it is constructed, what an earlier batch stores.
		if n.err != nil && s.options.RunBatch != nil && s.callsJava(n) {
			if err := s.options.RunBatch(nil); err != nil {
				return err
			}
			n.err = s.check(n)
		}
		// Pig looks for every function as it parses, but may have found this one in a jar.
		if errors.As(n.err, new(expr.UnknownFunctionError)) && !s.hasJars {
			return n.err
		}
	}
	if !s.Lenient {
		return n.err
	}
	if n.err != nil && !slices.Contains(*s.deferred, n.err) {
		*s.deferred = append(*s.deferred, n.err)
	}
	return nil
}

// Faults returns the errors that a lenient session, or a child of it, has deferred.
func (s *Session) Faults() []error { return *s.deferred }

// check gives a node its schema, by the same calls that its command will make.
func (s *Session) check(n *Node) error {
	scalars := map[string]*Node{}
	c := &checker{env: s.scriptEnv(scalars), node: n, scalars: scalars}
	desugared := map[syntax.Expr]syntax.Expr{}
	c.env.OnDesugar = func(written, meant *syntax.Call) { desugared[written] = meant }
	casts := ownCasts{}
	if len(n.Inputs) > 0 {
		n.caster = n.inheritedCaster()
	}
	c.env.UntypedCaster = n.caster
	c.env.OnOwnCast = func(x syntax.Expr, loader string, to schema.Type) { casts[x] = s.defineCast(loader, to) }
	fields, err := n.op.check(c)
	if count := len(casts); err == nil && count > 0 {
		n.op = n.op.rewrite(casts.rewrite)
		if len(casts) < count {
			return s.check(n)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(scalars)) {
		err = cmp.Or(scalars[name].err, err)
	}
	if err != nil {
		return err
	}
	n.Schema = fields
	if len(desugared) > 0 {
		n.op = n.op.rewrite(func(_ int, x syntax.Expr) syntax.Expr { return substitute(x, desugared) })
	}
	s.bindNames(n, scalars, c.env.Defines)
	return nil
}

// substitute returns the replacement of x, with those of its own parts in it, or nil if it has none.
func substitute(x syntax.Expr, replacements map[syntax.Expr]syntax.Expr) syntax.Expr {
	if replacements[x] == nil {
		return nil
	}
	return syntax.Rewrite(replacements[x], func(part syntax.Expr) syntax.Expr { return substitute(part, replacements) })
}

// checker is what an operator's check works with.
type checker struct {
	env  *expr.Env
	node *Node
	// scalars are the relations that the expressions checked so far use as scalars.
	scalars map[string]*Node
}

// input returns the schema of the first input.
func (c *checker) input() schema.Schema { return c.node.inputSchema() }

func (c *checker) errorf(format string, args ...any) error {
	return syntax.Errorf(c.node.Pos, format, args...)
}

// keys checks a list of keys over one input.
func (c *checker) keys(keys []syntax.Expr, input int) ([]*expr.Expr, error) {
	compiled, err := c.env.Keys(keys, c.node.Inputs[input].Schema)
	if err != nil {
		return nil, err
	}
	c.node.volatile = c.node.volatile || slices.ContainsFunc(compiled, (*expr.Expr).Volatile)
	return compiled, nil
}

// sortKeys checks keys over the first input.
func (c *checker) sortKeys(keys []syntax.SortKey) error {
	for _, key := range keys {
		compiled, err := c.keys([]syntax.Expr{key.X}, 0)
		if err == nil && len(keys) == 1 && len(compiled) == 1 {
			err = c.singleKey(compiled[0])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// singleKey refuses what Pig does not take as an operator's only key.
func (c *checker) singleKey(key *expr.Expr) error {
	if kind := key.Field.Kind; kind == schema.Bag || kind == schema.Map {
		return c.errorf("a %s cannot be the key of %s", kind, c.node.Operator())
	}
	return nil
}

func (c *checker) uniqueNames(fields schema.Schema) error {
	if name := fields.RepeatedName(); name != "" {
		return c.errorf("this %s would have two fields named %s", c.node.Operator(), name)
	}
	return nil
}
