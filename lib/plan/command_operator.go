package plan

import (
	"strconv"
	"strings"

	"pigpipe/lib/syntax"
)

// addOperator names the command of r's operator, and gives it its own options and arguments.
func (r *Relation) addOperator(c *Command) {
	c.Name = "pig" + strings.ToLower(string(r.op))
	switch r.op {
	case opAssert:
		c.Name = "pigfilter"
		c.option("assert", r.assertMessage())
		c.argument(syntax.String(r.argument))
	case opGroup:
		r.addGroup(c)
	case opCube:
		parts := make([]string, len(r.keys))
		for i, keys := range r.keys {
			parts[i] = syntax.String(syntax.Dimensions{Rollup: r.rollups[i], Keys: keys})
		}
		c.argument(strings.Join(parts, ", "))
	case opJoin:
		c.flag("left", r.left && !r.right)
		c.flag("right", r.right && !r.left)
		c.flag("full", r.left && r.right)
		c.flag("unordered", !r.mapSide())
		r.addKeys(c)
	case opCross:
		c.option("alias", r.aliases...)
	case opDistinct:
		c.flag("unordered", r.unordered)
	case opUnion:
		c.flag("onschema", r.onSchema)
	case opOrder:
		c.Name = "pigsort"
		if r.limit > 0 {
			c.option("limit", strconv.FormatInt(r.limit, 10))
		}
		c.argument(syntax.SortKeys(r.sortKeys))
	case opRank:
		c.option("alias", r.aliases...)
		c.flag("dense", r.dense)
		c.code("by", syntax.SortKeys(r.sortKeys))
	case opLimit, opSample:
		c.code("giving", syntax.Steps(r.giving))
		c.argument(syntax.String(r.argument))
	case opStream:
		r.addStream(c)
	case opShuffle:
		c.option("route", r.hint)
		if r.side > 0 {
			c.option("input", strconv.Itoa(r.side))
		}
		c.code("by", syntax.SortKeys(r.sortKeys))
		c.code("as", r.Schema.Declare(", "))
	}
}

func (r *Relation) assertMessage() string {
	if r.message == "" {
		return syntax.String(r.argument)
	}
	return r.message
}

func (r *Relation) addKeys(c *Command) {
	c.option("alias", r.aliases...)
	keys := make([]string, len(r.keys))
	for i := range keys {
		keys[i] = syntax.Exprs(r.keys[i])
	}
	c.code("by", keys...)
}

func (r *Relation) addGroup(c *Command) {
	all := len(r.keys[0]) == 0
	c.flag("all", all)
	if len(r.Inputs) == 1 {
		c.option("alias", r.aliases...)
		if !all {
			c.argument(syntax.Exprs(r.keys[0]))
		}
		return
	}
	c.Name = "pigcogroup"
	r.addKeys(c)
	for i, inner := range r.inner {
		if inner {
			c.option("inner", r.aliases[i])
		}
	}
}

func (r *Relation) addStream(c *Command) {
	c.code("as", r.Schema.Declare(", "))
	addStreamEnd(c, "input", r.stream.Input)
	addStreamEnd(c, "output", r.stream.Output)
	c.option("ship", r.stream.Ship...)
	c.option("cache", r.stream.Cache...)
	c.Operands = append(c.Operands, Word{Text: r.stream.Command})
}

func addStreamEnd(c *Command, name string, end *syntax.StreamEnd) {
	if end == nil {
		return
	}
	if end.Using != nil {
		c.option(name, syntax.String(end.Using))
	}
	c.optionIfGiven(name+"-file", end.File)
}
