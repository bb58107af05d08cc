package driver

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pigpipe/lib/base/secret"
	"pigpipe/lib/command"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/location"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/script/plan"
	"pigpipe/lib/script/preprocess"
	"pigpipe/lib/script/shell"
	"pigpipe/lib/udf"
)

// session carries out statements by adding to a job's bash script. A script under exec has a session
// of its own, and one under run shares its caller's aliases.
type session struct {
	*job
	plan    *plan.Session
	text    *preprocess.Preprocessor
	history *[]string
	depth   int // of exec and run
}

func (o *options) newSession() (*session, error) {
	properties, err := o.readProperties()
	if err != nil {
		return nil, err
	}
	settings, err := o.shellOptions()
	if err != nil {
		return nil, err
	}
	j := &job{options: o, properties: properties, settings: settings, runs: !o.emit && !o.check && !o.dryRun}
	if err := j.chooseMode(); err != nil {
		return nil, err
	}
	s := newSession(j)
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		if err := j.setProperty(key, properties[key]); err != nil {
			return nil, err
		}
	}
	if o.profile {
		s.profile = new(profile)
	}
	return s, s.defineParams(o.params, o.paramFiles)
}

func newSession(j *job) *session {
	j.now = time.Now().UnixMilli()
	j.udfs = udf.NewRuntimes(j.properties)
	j.startScript()
	s := &session{job: j, history: new([]string)}
	s.text = preprocess.New(j)
	var runBatch func(*plan.Plan) error
	if j.runs {
		runBatch = j.runBatch
	}
	s.plan = plan.NewSession(plan.Options{
		Disabled:      j.options.rulesOff,
		Memory:        j.settings.Memory,
		Properties:    j.properties,
		Now:           j.now,
		UserFunctions: j.udfs,
		Cluster:       j.settings.Cluster != nil,
		BeforeLoad:    j.beforeLoad,
		RunBatch:      runBatch,
		KeepStdin:     j.keepStdin,
	})
	return s
}

func (o *options) shellOptions() (settings shell.Options, err error) {
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return settings, fmt.Errorf("can't find the folder of pigpipe's commands: %w", err)
	}
	settings = shell.Options{BinDir: filepath.Dir(program), Title: o.file}
	given := cmp.Or(o.memory, os.Getenv("PIG_MEMORY"))
	if given != "" {
		var budget int
		budget, err = command.ParseMemory(given)
		settings.Memory = int64(budget)
	}
	return settings, err
}

// defineParams reads the files first, so that a value on the command line wins.
func (s *session) defineParams(definitions, files []string) error {
	for _, path := range files {
		source, err := s.read(path)
		if err == nil {
			err = s.text.DefineAll(source)
		}
		if err != nil {
			return err
		}
	}
	for _, definition := range definitions {
		if err := s.text.Define(definition); err != nil {
			return command.Usagef("%w", err)
		}
	}
	return nil
}

// execute carries out one preprocessed statement.
func (s *session) execute(statement syntax.Statement) error {
	var err error
	files.Forget() // each statement sees remote files as they are then
	s.plan.Dir, s.plan.Lenient = s.dir, !s.eager && !s.options.check
	defer s.udfs.Stop() // the next statement sees files as they are then, and Ctrl-C finds no worker to end
	switch statement := statement.(type) {
	case *syntax.Grunt:
		err = s.command(statement)
	case *syntax.Register:
		err = s.register(statement)
	default:
		err = s.add(statement)
	}
	if err != nil || !s.eager {
		return err
	}
	s.endBatch()
	return s.catchUp()
}

func (s *session) add(statement syntax.Statement) error {
	if d, defines := statement.(*syntax.Define); defines && s.options.check {
		if err := s.checkShipped(d); err != nil {
			return err
		}
	}
	if err := s.plan.Add(statement); err != nil {
		return err
	}
	*s.history = append(*s.history, secret.Redact(statement.Text()))
	if _, stores := statement.(*syntax.Store); stores && s.properties["opt.multiquery"] == "false" {
		s.endBatch()
	}
	return nil
}

func (s *session) register(statement *syntax.Register) error {
	if statement.Language != "" {
		if err := s.await(s.Resolve(statement.Path)); err != nil {
			return err
		}
	}
	return s.plan.Add(statement)
}

// endBatch adds the STOREs and DUMPs that are waiting to the bash script.
func (s *session) endBatch() {
	if s.plan.Pending() {
		s.addBatch(s.plan.Flush())
	}
}

// Resolve returns the file that the path of a script stands for after cd. A cd to another file system has no bearing on it.
func (j *job) Resolve(path string) string {
	if j.dir == "" || !files.SchemeOf(j.dir).ShellAccess {
		return location.Local(path)
	}
	return files.Clean(location.Resolve(j.dir, path))
}
