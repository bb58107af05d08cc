package pigfilter

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/format/jsonl"
	"pigpipe/lib/io/format/rest"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// editor adds to an input the steps of pigforeach's options.
type editor struct {
	call *command.Call
	in   *command.Input
	// lateNames are those that only a row's own keys can show to be right.
	lateNames []*lateName
}

type lateName struct {
	pattern fieldPattern
	found   atomic.Bool
}

// edit is one option, parsed.
type edit func(*editor) error

func (e *editor) checkLateNames() error {
	for _, name := range e.lateNames {
		switch {
		case name.found.Load() || name.pattern.isGlob():
		case e.call.Options.Strict:
			return fmt.Errorf("no row had the field %s", name.pattern)
		default:
			e.call.Note(fmt.Sprintf("warning: no row had the field %s", name.pattern))
		}
	}
	return nil
}

// watch returns a function that finds which of the patterns stands for a late key, or -1.
func (e *editor) watch(patterns []fieldPattern) func(key string) int {
	names := make([]*lateName, len(patterns))
	for i, p := range patterns {
		names[i] = &lateName{pattern: p}
	}
	e.lateNames = append(e.lateNames, names...)
	return func(key string) int {
		at := slices.IndexFunc(patterns, func(p fieldPattern) bool { return p.matches(key) })
		if at >= 0 && !names[at].found.Load() {
			names[at].found.Store(true)
		}
		return at
	}
}

// keep returns the GENERATE of some positions, and with tail of the cells from that one on, in rows of no schema.
func keep(s schema.Schema, positions []int, tail int) *syntax.Generate {
	generate := new(syntax.Generate)
	for _, i := range positions {
		var x syntax.Expr = &syntax.Index{Index: i}
		if i < len(s) && s[i].Rest != schema.NoRest { // which only * and ranges reach
			x = &syntax.Range{From: x, To: x}
		}
		generate.Items = append(generate.Items, &syntax.Item{X: x})
	}
	if !s.Known() && tail >= 0 {
		generate.Items = append(generate.Items, &syntax.Item{X: &syntax.Range{From: &syntax.Index{Index: tail}}})
	}
	return generate
}

func upTo(n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	return positions
}

func (e *editor) drop(patterns []fieldPattern) error {
	patterns, err := e.dropPaths(patterns)
	if err != nil || len(patterns) == 0 {
		return err
	}
	s := e.in.Schema
	sel, err := selectFields(patterns, s)
	if err != nil {
		return err
	}
	tail := sel.width(s)
	if sel.takesTail {
		tail = -1
	}
	generate := keep(s, sel.others(s), tail)
	if len(generate.Items) == len(s.Rests()) && !s.IsOpen() {
		return command.Usagef("--drop leaves no field")
	}
	if err := e.in.Then(generate); err != nil || len(sel.late) == 0 {
		return err
	}
	isDropped := e.watch(sel.late)
	return e.editKeys(func(members []jsonl.Member) []jsonl.Member {
		return slices.DeleteFunc(members, func(m jsonl.Member) bool { return m.Value != "" && isDropped(m.Key) >= 0 })
	})
}

// dropPaths removes the members, such as user.mail, that lie inside a field. It returns the other patterns.
func (e *editor) dropPaths(patterns []fieldPattern) (others []fieldPattern, err error) {
	for _, p := range patterns {
		root, path := p.member(e.in.Schema)
		if path == "" {
			others = append(others, p)
			continue
		}
		if err := e.setField(root, pathCall("JSON_DELETE", syntax.Pos{}, root, path)); err != nil {
			return nil, err
		}
	}
	return others, nil
}

// member returns the field and the path inside it that a pattern such as user.mail means. For any other, path is empty.
func (p fieldPattern) member(s schema.Schema) (root, path string) {
	root, path = splitPath(p.name(), s)
	at, notFound := s.Find(root, true)
	if p.isQuoted() || p.isGlob() || strings.Contains(path, "..") || notFound != nil || s[at].Kind != schema.Auto {
		return "", ""
	}
	return root, path
}

func (e *editor) keepOnly(patterns []fieldPattern) error {
	sel, err := e.selectInOrder(patterns)
	if err != nil {
		return err
	}
	if s := e.in.Schema; s.Rests() == nil {
		tail := -1
		if sel.takesTail {
			tail = sel.width(s)
		}
		return e.in.Then(keep(s, sel.positions, tail))
	}
	// The list of each row's keys stays, so that a row gains none that it lacked.
	if err := e.moveFirst(sel); err != nil {
		return err
	}
	s := e.in.Schema
	if err := e.in.Then(keep(s, slices.Concat(upTo(len(sel.positions)), s.Rests()), -1)); err != nil {
		return err
	}
	isKept := e.watch(sel.late)
	return e.editKeys(func(members []jsonl.Member) []jsonl.Member {
		return slices.DeleteFunc(members, func(m jsonl.Member) bool { return m.Value != "" && isKept(m.Key) < 0 })
	})
}

// selectInOrder selects fields that are to be put in a given order, for which a late key that is named needs a field.
func (e *editor) selectInOrder(patterns []fieldPattern) (*selection, error) {
	sel, err := selectFields(patterns, e.in.Schema)
	if err == nil && (len(e.in.Schema.Rests()) > 1 || slices.ContainsFunc(sel.late, func(p fieldPattern) bool { return !p.isGlob() })) {
		return e.closeAndSelect(patterns)
	}
	return sel, err
}

func (e *editor) first(patterns []fieldPattern) error {
	sel, err := e.selectInOrder(patterns)
	if err != nil {
		return err
	}
	if sel.takesTail {
		return command.Usagef("--first takes an open range only if the fields have names")
	}
	return e.moveFirst(sel)
}

func (e *editor) moveFirst(sel *selection) error {
	s := e.in.Schema
	if err := e.in.Then(keep(s, slices.Concat(sel.positions, sel.others(s)), sel.width(s))); err != nil {
		return err
	}
	return e.editKeys(func(members []jsonl.Member) []jsonl.Member {
		moved := 0
		for _, i := range sel.positions {
			at := jsonl.IndexOf(members, s[i].Name)
			if at >= 0 {
				members = slices.Delete(members, at, at+1)
			}
			if at >= 0 || i > s.Rests()[0] { // every row has a field that was computed
				members = slices.Insert(members, min(moved, len(members)), jsonl.Member{Key: s[i].Name})
				moved++
			}
		}
		return members
	})
}

// closeAndSelect gives every JSON key that can be found a field, and then selects among those.
func (e *editor) closeAndSelect(patterns []fieldPattern) (*selection, error) {
	if err := e.close(); err != nil {
		return nil, err
	}
	return selectFields(patterns, e.in.Schema)
}

func (e *editor) close() error {
	if !e.in.Schema.HasRest() {
		return nil
	}
	closer, err := e.call.Closer(e.in.Schema)
	if err != nil {
		return err
	}
	return e.in.Then(&expr.Transform{Schema: closer.Schema, Apply: func(ctx *column.Context, b *column.Batch) (*column.Batch, []int32) {
		return closer.Close(ctx, b), nil
	}})
}

// renaming is OLD AS NEW.
type renaming struct {
	from fieldPattern
	to   string
}

func parseRenamings(text string) (list []renaming, err error) {
	for _, item := range splitOutsideBackquotes(text, ",") {
		names := splitOutsideBackquotes(item, " as ")
		if len(names) != 2 || names[0] == "" || names[1] == "" {
			return nil, command.Usagef("--rename takes 'OLD AS NEW, ...', not %q", item)
		}
		list = append(list, renaming{fieldPattern(names[0]), fieldPattern(names[1]).name()})
	}
	return list, nil
}

// apply returns the new name. After a glob with one *, as in 'tmp_* AS *', a * stands for what that matched.
func (r renaming) apply(name string) string {
	before, after, isGlob := strings.Cut(string(r.from), "*")
	if !isGlob || !r.from.isGlob() {
		return r.to
	}
	return strings.Replace(r.to, "*", strings.TrimSuffix(strings.TrimPrefix(name, before), after), 1)
}

func (e *editor) rename(list []renaming) error {
	if len(e.in.Schema.Rests()) > 1 {
		if err := e.close(); err != nil {
			return err
		}
	}
	s := e.in.Schema
	if _, err := list[0].from.find(s); err == nil && !s.Known() { // a position gives no reason to take a line for a header
		return command.Usagef("%v", needsNames{option: "--rename"})
	}
	if !s.Known() {
		return nameError(needsNames{new(schema.UnknownNameError), "--rename"})
	}
	renamed, keys := slices.Clone(s), map[string]string{}
	var late []renaming
	var latePatterns []fieldPattern
	for _, r := range list {
		if _, path := r.from.member(s); path != "" {
			return command.Usagef("--rename takes whole fields: to move a member, write --set '%s = %s' --drop '%[2]s'", r.to, r.from)
		}
		sel, err := selectFields([]fieldPattern{r.from}, s)
		if err != nil {
			return err
		}
		for _, i := range sel.positions {
			renamed[i].Name = r.apply(s[i].Name)
			keys[s[i].Name] = renamed[i].Name
		}
		if sel.late != nil {
			late, latePatterns = append(late, r), append(latePatterns, r.from)
		}
	}
	if name := renamed.RepeatedName(); name != "" && name != s.RepeatedName() {
		return command.Usagef("--rename gives two fields the name %s: drop or rename the other too", name)
	}
	lateRenaming := e.watch(latePatterns)
	return e.editKeysUnder(renamed, func(members []jsonl.Member) []jsonl.Member {
		for i, m := range members {
			if name, isField := keys[m.Key]; isField && m.Value == "" {
				members[i].Key = name
			} else if at := lateRenaming(m.Key); at >= 0 && m.Value != "" {
				members[i].Key = late[at].apply(m.Key)
			}
		}
		return members
	})
}

// editKeys changes the list of each JSON row's keys, if the rows have one.
func (e *editor) editKeys(change func([]jsonl.Member) []jsonl.Member) error {
	if e.in.Schema.Rests() == nil {
		return nil
	}
	return e.editKeysUnder(e.in.Schema, change)
}

// editKeysUnder is editKeys, and also gives the fields the names of s.
func (e *editor) editKeysUnder(s schema.Schema, change func([]jsonl.Member) []jsonl.Member) error {
	apply := func(ctx *column.Context, b *column.Batch) (*column.Batch, []int32) {
		return column.Computed(b.N, len(s), func(ctx *column.Context, i int, rows []int32) *column.Column {
			c := b.Select(ctx, rows).Column(ctx, i)
			if s[i].Rest == schema.NoRest {
				return c
			}
			return changeRests(ctx, c, change)
		}), nil
	}
	if s.Rests() != nil {
		return e.in.Then(&expr.Transform{Schema: s, Apply: apply})
	}
	generate := keep(s, upTo(len(s)), -1)
	for i, item := range generate.Items {
		if s[i].Name != e.in.Schema[i].Name {
			item.As = schema.Schema{{Name: s[i].Name}}
		}
	}
	return e.in.Then(generate)
}

func changeRests(ctx *column.Context, c *column.Column, change func([]jsonl.Member) []jsonl.Member) *column.Column {
	out := ctx.New(schema.Auto, c.N)
	out.MadeFrom(c)
	var members []jsonl.Member
	for row := range out.Strs {
		switch v := c.Value(row); {
		case v.IsNull():
			out.SetNull(ctx, row)
		case row > 0 && v.Str() == c.Value(row-1).Str():
			out.Strs[row] = out.Strs[row-1]
		default:
			members = change(rest.Members(members, ctx, v))
			out.Strs[row] = rest.Encode(ctx, members)
		}
	}
	return out
}
