package jvm

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"pigpipe/lib/base/ascii"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf/worker"
)

// ParallelProperty, if true or false, overrules what bytecode says of whether a function may run on several threads.
const ParallelProperty = "pig.java.parallel"

// state says where a function may keep something from call to call. The order is that of StateFinder.State.
type state int

const (
	noState state = iota
	instanceState
	staticState
)

// function is a class in one place of a script.
type function struct {
	guest    *Guest
	calledAs string
	spec     syntax.FuncSpec
	// untypesNumbers says that the numbers of a result are not converted to their declared types.
	untypesNumbers bool

	mu sync.Mutex
	// ragged is the one site for rows of all widths, if the rows decide how many arguments there are.
	ragged *site
}

// Function returns the function for one call of an EvalFunc, whose class and constructor arguments are in spec.
// Messages give it the name calledAs.
func Function(guest *Guest, calledAs string, spec syntax.FuncSpec) *builtin.Func {
	f := &function{guest: guest, calledAs: calledAs, spec: spec}
	return f.declare()
}

func (f *function) declare() *builtin.Func {
	form := builtin.Form{Params: []schema.Type{schema.Of(schema.Any)}, Variadic: true, KeepsType: true, Refine: f.refine}
	return &builtin.Func{Name: f.calledAs, Traits: builtin.UserTraits, HasDeclaredResult: true, Forms: []builtin.Form{form}}
}

func (f *function) refine(call *builtin.Call, form *builtin.Form) error {
	s, err := f.siteFor(call)
	if err != nil {
		return explained(err)
	}
	width := len(call.Args)
	form.Result, form.Sequential = s.result, s.isSequential
	form.Kernel = s.kernel(width)
	if width > 0 {
		form.Params = paramsOf(call.Args, s.params)
	}
	if s.isAlgebraic {
		form.Combine = s.combine(call)
	}
	if s.accumulates {
		form.Stream = s.stream
	}
	return nil
}

// explained puts a Java exception on lines of its own.
func explained(err error) error {
	if errors.As(err, new(worker.Exception)) && strings.Contains(err.Error(), "\n") {
		return fmt.Errorf("it failed:%s", ascii.Indent(err.Error()))
	}
	return err
}

// paramsOf returns the casts of the arguments. Those of an auto field are always needed, since it may hold a number.
func paramsOf(args, chosen schema.Schema) []schema.Type {
	params := make([]schema.Type, len(args))
	for i, arg := range args {
		switch {
		case i < len(chosen) && arg.Kind != chosen[i].Kind:
			params[i] = schema.Of(chosen[i].Kind)
		case arg.Kind == schema.Auto:
			params[i] = schema.Of(schema.Chararray)
		default:
			params[i] = schema.Of(schema.Any)
		}
	}
	return params
}

func (f *function) siteFor(call *builtin.Call) (_ *site, err error) {
	if !call.IsRagged {
		return f.describe(call)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ragged == nil {
		f.ragged, err = f.describe(call)
	}
	return f.ragged, err
}

// describe has the JVM check a call.
func (f *function) describe(call *builtin.Call) (*site, error) {
	s := &site{function: f, bags: call.GroupBags}
	ask := func(args schema.Schema) ([]value.Value, error) {
		s.signature = []value.Value{value.Chararray(f.spec.Name), Strings(f.spec.Args), value.Boolean(call.IsRagged), Schema(args)}
		s.signature = append(s.signature, contextSignature(syntax.String(f.spec)+args.String()))
		return f.guest.Ask(functionService, "describe", s.signature...)
	}
	answer, err := ask(call.Args)
	if errors.As(err, new(worker.Exception)) && slices.ContainsFunc(call.Args, isAuto) {
		answer, err = ask(autoAsBytes(call.Args)) // which Pig casts to whatever the function takes
	}
	if err != nil {
		return nil, err
	}
	s.params, s.result = SchemaOf(answer[0]), SchemaOf(answer[1])[0]
	if f.untypesNumbers {
		untypeNumbers(&s.result)
	}
	if call.Untyped() == schema.Auto {
		s.result = bytesAsAuto(schema.Schema{s.result})[0]
	}
	s.isAlgebraic = answer[2].Int64() != 0 && len(s.bags) == 1
	s.accumulates = answer[3].Int64() != 0 && len(s.bags) > 0
	s.state = state(answer[4].Int64())
	switch call.Settings.Properties[ParallelProperty] {
	case "true":
		s.state = noState
	case "false":
		s.state = staticState
	}
	// An accumulator's fields are cleared after each group, so each thread may have its own.
	s.isSequential = s.state == staticState || s.state == instanceState && !s.accumulates
	s.files = sideFiles(StringsOf(answer[5]), StringsOf(answer[6]))
	f.guest.functions.add(s)
	return s, nil
}

// checkedCalls counts the calls that have been checked, by their class and the schema of their arguments.
var checkedCalls sync.Map

// contextSignature returns what a call goes by in the UDFContext. It differs from call to call. But it is the same
// for each thread and each task that runs the stage, since functions such as DataFu's SampleByKey take it for a seed.
func contextSignature(call string) value.Value {
	count, _ := checkedCalls.LoadOrStore(call, new(atomic.Uint32))
	number := crc32.ChecksumIEEE([]byte(call)) + count.(*atomic.Uint32).Add(1)
	return value.Chararray(fmt.Sprint(number & math.MaxInt32))
}

func isAuto(f schema.Field) bool { return f.Kind == schema.Auto }

func autoAsBytes(args schema.Schema) schema.Schema {
	args = slices.Clone(args)
	for i := range args {
		if isAuto(args[i]) {
			args[i].Kind = schema.Bytearray
		}
	}
	return args
}

func bytesAsAuto(fields schema.Schema) schema.Schema {
	for i := range fields {
		if fields[i].Kind == schema.Bytearray {
			fields[i].Kind = schema.Auto
		}
		bytesAsAuto(fields[i].Fields)
	}
	return fields
}
