package spark

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"pigpipe/lib/cluster/job"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/staging"
)

// A job is a file in the application's folder. The driver renames it when it takes it, cancels the job if it then goes,
// and writes the result once no task is running.
const (
	waitingSuffix = ".waiting"
	runningSuffix = ".running"
	resultSuffix  = ".result"
)

// engine runs jobs in an application.
type engine struct {
	*job.Submission
	app    *application
	submit string
}

func newEngine(s *job.Submission) (job.Engine, error) {
	submit, err := findSubmit()
	if err != nil {
		return nil, err
	}
	app, err := findApplication(s.Call)
	return &engine{s, app, submit}, err
}

// Run has each attempt write a folder of its own, and moves the files of those that Spark has kept.
func (e *engine) Run(j *job.Job) error {
	started, err := e.app.start(e.Stderr, e.submit, cmp.Or(e.Properties["job.name"], "pigpipe"))
	if err != nil {
		return err
	}
	shared := places{Work: j.Folder, Attempts: files.Join(files.Dir(j.Output), "_attempts"+files.HiddenName())}
	if err := shared.prepare(j); err != nil {
		return err
	}
	// Spark serves the archive to every executor that joins later, so it stays. The binaries travel once, by themselves.
	archive, err := j.Pack(e.app.folder, nil)
	if err != nil {
		return err
	}
	if e.Running != "" {
		if err := os.WriteFile(e.Running, []byte(archive), 0o666); err != nil {
			return err
		}
	}
	request := fields(archive, strings.Join(j.Binaries, "\n"), string(j.Splits), strconv.Itoa(min(j.Inputs, 1)*j.Reducers))
	if err := staging.WriteFile(archive+waitingSuffix, request); err != nil {
		return err
	}
	result, err := e.await(archive, started)
	_ = os.Remove(e.Running) // at worst, the clean-up waits for a job that has ended
	if err != nil {
		return err
	}
	outcome, rest, _ := strings.Cut(result, "\n")
	if outcome != "done" {
		return errors.New(strings.TrimSpace(rest))
	}
	shuffled, attempts, _ := strings.Cut(rest, "\n")
	_, _ = fmt.Fprintf(e.Stderr, "pig: a Spark job has finished, having shuffled %s bytes\n", shuffled)
	return keepAttempts(shared.Attempts, strings.Fields(attempts), j.Output)
}

// await returns the result of a job.
func (e *engine) await(name string, isFirst bool) (string, error) {
	const starvedAfter = 30 * time.Second
	for lookAt := time.Now().Add(starvedAfter); ; time.Sleep(pollInterval) {
		isRunning := e.app.isRunning()
		if isFirst {
			if about, err := os.ReadFile(e.app.file(aboutFile)); err == nil {
				_, _ = fmt.Fprintf(e.Stderr, "pig: %s\n", about)
				isFirst = false
			}
		}
		if result, err := os.ReadFile(name + resultSuffix); err == nil {
			return string(result), os.Remove(name + resultSuffix)
		}
		if !isRunning {
			_ = os.Remove(name + waitingSuffix) // if it is still there, a later application must not run it
			return "", errors.New("the Spark application has ended; the end of its log:\n" + e.app.endOfLog())
		}
		if time.Now().After(lookAt) {
			lookAt = time.Now().Add(4 * starvedAfter)
			e.reportStarving()
		}
	}
}

// reportStarving passes on the one warning without which Spark would seem to hang.
func (e *engine) reportStarving() {
	log := e.app.endOfLog()
	if strings.Contains(log[strings.LastIndex(log, "\n")+1:], "Initial job has not accepted any resources") {
		_, _ = fmt.Fprintln(e.Stderr, "pig: waiting for Spark, which has no executor with the cores and memory that the application asks for")
	}
}

func keepAttempts(folder string, attempts []string, output string) error {
	files.Forget() // the tasks have written since we looked
	if err := files.MkdirAll(output, 0o777); err != nil {
		return err
	}
	err := files.SideBySide(attempts, func(attempt string) error {
		written := files.Join(folder, attempt)
		if _, err := files.Stat(written); errors.Is(err, fs.ErrNotExist) {
			return nil // a storer that opens its own files has had no row
		}
		return moveFiles(written, output)
	})
	if err != nil {
		return err
	}
	return files.RemoveAll(folder)
}

// moveFiles merges one folder into another, since several tasks may write the same subfolder.
func moveFiles(from, to string) error {
	entries, err := files.ReadDir(from)
	for i := 0; i < len(entries) && err == nil; i++ {
		source, target := files.Join(from, entries[i].Name()), files.Join(to, entries[i].Name())
		if entries[i].IsDir() {
			err = cmp.Or(files.MkdirAll(target, 0o777), moveFiles(source, target))
		} else {
			err = files.Rename(source, target)
		}
	}
	return err
}

// stopScript ends a script's running job, and its application unless that is shared.
func stopScript(c job.Call) error {
	if c.Running == "" {
		return nil
	}
	app, err := findApplication(c)
	if err != nil {
		return err
	}
	if name, err := os.ReadFile(c.Running); err == nil && filepath.Dir(string(name)) == app.folder {
		_, _ = fmt.Fprintln(c.Stderr, "pig: stopping the Spark job")
		cancel(app, string(name))
	}
	if app.isShared {
		return nil
	}
	return app.stop()
}

// cancel withdraws a job, and waits for its tasks to end if the driver has taken it.
func cancel(app *application, name string) {
	if os.Remove(name+waitingSuffix) == nil || os.Remove(name+runningSuffix) != nil {
		return
	}
	for deadline := time.Now().Add(stopTimeout); app.isRunning() && time.Now().Before(deadline); time.Sleep(pollInterval) {
		if os.Remove(name+resultSuffix) == nil {
			return
		}
	}
}
