// Package worker calls users' functions in worker processes, one for each thread that calls. It is the same for every language.
//
// A worker reads requests on descriptor 3 and writes replies on 4. It must exit when 5 closes. A message is its length
// in four bytes, little-endian, and then a tuple in the encoding of encode.go. A reply is (results, error or null).
//
//	request                          results
//	("list", path)                   (name, output schema, schema function, keeps state) for each function of the file
//	("schema", path, name, fields)   the output schema that a schema function gives for these arguments
//	("call", path, name, n, args...) a value for each of n rows, up to an error; an argument is (has tags, n values)
package worker

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"pigpipe/lib/base/ascii"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/stream"
)

// Pool holds the workers of one language, and the functions of each file. It implements udf.Runtime.
type Pool struct {
	// Command returns the command that starts a worker.
	Command func() (*exec.Cmd, error)

	mu    sync.Mutex
	idle  []*process
	busy  sync.Map // its keys are the processes that have a request
	files map[string]map[string]*function

	// stateful gets every call of the functions that keep state. It is never among the idle ones.
	stateful   *process
	statefulMu sync.Mutex
}

// Register reads a file afresh, and returns the names of its functions.
func (p *Pool) Register(path string) ([]string, error) {
	functions, err := p.list(path)
	return slices.Collect(maps.Keys(functions)), err
}

func (p *Pool) list(path string) (map[string]*function, error) {
	if _, err := os.ReadFile(path); err != nil {
		return nil, stream.ReadError(path, err)
	}
	request := encoder{}
	request.request("list", 1)
	request.path(path)
	listed, err := p.ask(new(value.Arena), request.bytes)
	if err != nil {
		return nil, fmt.Errorf("cannot load %s:%s", path, ascii.Indent(err.Error()))
	}
	functions := map[string]*function{}
	for _, item := range listed {
		name := item.Field(0).Str()
		functions[name] = &function{
			pool: p, path: path, name: name,
			declared: item.Field(1).Str(), schemaFunc: item.Field(2).Str(), keepsState: item.Field(3).Int64() != 0,
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.files == nil {
		p.files = map[string]map[string]*function{}
	}
	p.files[path] = functions
	return functions, nil
}

func (p *Pool) find(path, name string) (f *function, err error) {
	p.mu.Lock()
	functions := p.files[path]
	p.mu.Unlock()
	if functions == nil {
		functions, err = p.list(path)
	}
	f = functions[name]
	if f == nil && err == nil {
		err = fmt.Errorf("%s has no function named %s", path, name)
	}
	return f, err
}

// ask sends a request to a worker. On an exception it also returns the results before it.
func (p *Pool) ask(arena *value.Arena, request []byte) ([]value.Value, error) {
	w, err := p.take()
	if err != nil {
		return nil, err
	}
	return p.exchange(w, arena, request, p.release)
}

// askStateful is ask of the same worker each time.
func (p *Pool) askStateful(arena *value.Arena, request []byte) (_ []value.Value, err error) {
	p.statefulMu.Lock()
	defer p.statefulMu.Unlock()
	w := p.stateful
	if w == nil {
		w, err = p.take()
		if err != nil {
			return nil, err
		}
	}
	p.stateful = nil
	return p.exchange(w, arena, request, func(w *process) { p.stateful = w })
}

// exchange has w answer a request, and passes it to release if it is still alive.
func (p *Pool) exchange(w *process, arena *value.Arena, request []byte, release func(*process)) ([]value.Value, error) {
	p.busy.Store(w, true)
	message, err := w.exchange(arena, request)
	p.busy.Delete(w)
	if err != nil {
		return nil, fmt.Errorf("%s ended without an answer (%s)", w.cmd.Args[0], w.stop())
	}
	release(w)

	reply, err := decode(arena, value.View(message))
	if traceback := reply.Field(1); err == nil && !traceback.IsNull() {
		err = Exception(strings.Clone(traceback.Str()))
	}
	return reply.Field(0).Items(), err
}

func (p *Pool) take() (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return startProcess(p.Command)
	}
	w := p.idle[last]
	p.idle = p.idle[:last]
	return w, nil
}

func (p *Pool) release(w *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
}

// Interrupt fails the requests in progress.
func (p *Pool) Interrupt() {
	for w := range p.busy.Range {
		w.(*process).kill()
	}
}

// Stop ends the workers that wait for a request. A later request starts another.
func (p *Pool) Stop() {
	if p.statefulMu.TryLock() {
		if p.stateful != nil {
			p.release(p.stateful)
		}
		p.stateful = nil
		p.statefulMu.Unlock()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	var stopping sync.WaitGroup
	for _, w := range p.idle {
		stopping.Go(func() { w.stop() })
	}
	stopping.Wait()
	p.idle = nil
}
