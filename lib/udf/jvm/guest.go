// Package jvm runs a JVM beside a command, for users' classes that are compiled against Apache Pig's.
//
// The JVM runs the sources in java/, and speaks the protocol of worker.Shared. Each channel has a thread there, and
// an instance of a class that implements pigpipe.Service.
package jvm

import (
	"errors"
	"fmt"
	"maps"
	"sync"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/udf/worker"
)

// Guest is a JVM. It starts when it is first used, and ends with this process at the latest.
type Guest struct {
	// Heap, returns the most bytes that the heap may take, when the JVM starts. It is set wherever the JVM works on rows.
	Heap func() int

	mu         sync.Mutex
	properties map[string]string
	sent       map[string]string // the properties that the JVM has
	process    *worker.Shared
	host       *Channel

	functions functions
}

// New returns a guest whose jobs have these properties. It reads them anew whenever a channel opens.
func New(properties map[string]string) *Guest { return &Guest{properties: properties} }

var shared Guest

// Shared returns the guest that all of this process's functions, loaders and storers use.
// Properties that are not nil replace its earlier ones.
func Shared(properties map[string]string) *Guest {
	shared.mu.Lock()
	defer shared.mu.Unlock()
	if properties != nil {
		shared.properties = properties
	}
	return &shared
}

// Channel is a conversation with one service. Only one goroutine may use it at a time.
type Channel struct {
	channel *worker.Channel
}

// Open returns a channel to a new instance of a service, such as "pigpipe.Functions".
func (g *Guest) Open(service string) (*Channel, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.start(); err != nil {
		return nil, err
	}
	if err := g.configure(); err != nil {
		return nil, err
	}
	return g.open(service)
}

// Ask sends one request to a new instance of a service.
func (g *Guest) Ask(service, action string, args ...value.Value) ([]value.Value, error) {
	c, err := g.Open(service)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	return c.Ask(action, args...)
}

func (g *Guest) open(service string) (*Channel, error) {
	c := &Channel{g.process.Open()}
	if _, err := c.Ask(service); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (g *Guest) start() error {
	if g.process != nil && !g.process.HasEnded() {
		return nil
	}
	var options []string
	if g.Heap == nil {
		options = []string{quickCompilerOnly} // it only checks a script, so the optimising compiler would never pay off
	}
	cmd, err := g.command("pigpipe.Worker", options...)
	if err != nil {
		return err
	}
	cmd.Stdout = scriptOutput()
	g.process, err = worker.StartShared(cmd)
	if err != nil {
		return err
	}
	g.sent = nil
	g.host, err = g.open("pigpipe.Host")
	if err != nil {
		g.process.Stop()
	}
	return err
}

// configure sends the properties and the registered jars, if they have changed.
func (g *Guest) configure() error {
	if g.sent != nil && maps.Equal(g.sent, g.properties) {
		return nil
	}
	jars, err := Jars(g.properties)
	if err != nil {
		return err
	}
	if _, err := g.host.Ask("configure", Map(g.properties), Strings(jars)); err != nil {
		return err
	}
	g.sent = map[string]string{}
	maps.Copy(g.sent, g.properties)
	return nil
}

// Interrupt kills the JVM, which fails the requests in progress. A later Open starts another.
func (g *Guest) Interrupt() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.process != nil {
		g.process.Kill()
	}
}

// Stop ends the JVM, and kills it if its shutdown hooks hang. A later Open starts another.
func (g *Guest) Stop() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	defer g.functions.links.remove()
	if g.process != nil && g.process.Stop() {
		return errors.New("the JVM hung at exit, and was killed: a shutdown hook in a jar did not return")
	}
	return nil
}

// Ask sends an action with its arguments, and returns the results.
func (c *Channel) Ask(action string, args ...value.Value) ([]value.Value, error) {
	var request worker.Request
	request.Start(action)
	for _, arg := range args {
		request.Add(arg)
	}
	return c.Exchange(new(value.Arena), &request)
}

// statusOutOfMemory is how a JVM exits under -XX:+ExitOnOutOfMemoryError, and how pigpipe.Worker does.
const statusOutOfMemory = 3

// Exchange is Ask for batches of rows. With a worker.Exception it returns the results before it.
func (c *Channel) Exchange(arena *value.Arena, request *worker.Request) ([]value.Value, error) {
	results, err := c.channel.Exchange(arena, request)
	return results, explainEnd(err)
}

// ExchangeEncoded is Exchange for a reply that goes to worker.DecodeReply later. Its bytes last until the next request.
func (c *Channel) ExchangeEncoded(request *worker.Request) ([]byte, error) {
	reply, err := c.channel.ExchangeEncoded(request)
	return reply, explainEnd(err)
}

func explainEnd(err error) error {
	ended, hasEnded := errors.AsType[*worker.EndedError](err)
	switch {
	case !hasEnded:
		return err
	case ended.Status == statusOutOfMemory:
		return errors.New("the JVM ran out of heap: raise the memory budget, or set PIG_HEAPSIZE in megabytes")
	}
	return fmt.Errorf("the JVM ended without an answer (%s)", ended.State)
}

// Close ends the service's thread.
func (c *Channel) Close() { c.channel.Close() }
