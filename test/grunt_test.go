package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"pigpipe/test/built"
)

const (
	patience = 2 * time.Minute

	ctrlC   = "\x03"
	ctrlD   = "\x04"
	ctrlR   = "\x12"
	upArrow = "\x1b[A"

	loadBirds = "birds = LOAD 'birds.tsv' AS (species:chararray, wingspan:int);\r"
)

// terminal is pig on a pseudo-terminal.
type terminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	keys   *os.File
	screen chan string
	unread string
}

func birdFolder(t *testing.T) string {
	built.Use(t)
	t.Parallel()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "birds.tsv"), []byte("wren\t15\nkite\t180\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}

// startGrunt starts pig with dir as its working and home folder, and waits for the prompt.
func startGrunt(t *testing.T, dir string) *terminal {
	return startOnTerminal(t, dir, exec.Command("pig"), &pty.Winsize{Rows: 24, Cols: 120})
}

func startOnTerminal(t *testing.T, dir string, cmd *exec.Cmd, size *pty.Winsize) *terminal {
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+dir, "TERM=xterm")
	keys, err := pty.StartWithSize(cmd, size)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), keys.Close() }) // it has ended already, unless the test failed
	term := &terminal{t: t, cmd: cmd, keys: keys, screen: make(chan string, 1<<16)}
	go func() {
		defer close(term.screen)
		for buffer := make([]byte, 4096); ; {
			n, err := keys.Read(buffer)
			if err != nil {
				return
			}
			term.screen <- string(buffer[:n])
		}
	}()
	term.press("", "grunt> ")
	return term
}

// press types keys, and waits for each of the texts to be shown in turn.
func (term *terminal) press(keys string, texts ...string) {
	term.t.Helper()
	if _, err := term.keys.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
	for len(texts) > 0 {
		if _, after, found := strings.Cut(term.unread, texts[0]); found {
			term.unread, texts = after, texts[1:]
			continue
		}
		select {
		case more, open := <-term.screen:
			if term.unread += more; open {
				continue
			}
		case <-time.After(patience):
		}
		term.t.Fatalf("after %q, expected %q but saw %q", keys, texts[0], term.unread)
	}
}

// enter is press for a whole statement, after which it waits for the next prompt.
func (term *terminal) enter(keys string, texts ...string) {
	term.t.Helper()
	term.press(keys, append(append([]string{"\n"}, texts...), "grunt> ")...)
}

func (term *terminal) quit() {
	term.t.Helper()
	term.press(ctrlD, "quit")
	if err := term.cmd.Wait(); err != nil {
		term.t.Fatal(err)
	}
}

func TestGruntSurvivesErrors(t *testing.T) {
	term := startGrunt(t, birdFolder(t))
	term.enter(loadBirds)
	term.enter("birds = FILTER birds BY wingspam > 99;\r", "the nearest is", "^")
	term.press("big = FILTER birds\r", ">> ")
	term.enter("BY wingspan > 99;\r")
	term.enter("\\d\r", "(kite,180)")
	term.press("forgot = DISTINCT birds\r", ">> ")
	term.enter("dump forgot\r", "expected ;")
	term.enter("\\i big\r", "| kite ")
	term.enter("cd nowhere\r", "no such file")
	term.enter("STORE big INTO 'out';\r")
	term.enter("cat out\r", "kite\t180")
	term.enter("history\r", "2   big = FILTER birds")
	term.quit()
}

func TestGruntCompletes(t *testing.T) {
	term := startGrunt(t, birdFolder(t))
	term.enter("birds = LOA\t 'bi\t' AS (species:chararray, wingspan:int);\r")
	term.enter("loud = fore\t bi\t gene\t UPP\t(spe\t), wing\t;\r")
	term.enter("dum\t lo\t\r", "(WREN,15)")
	term.enter("cat b\t\r", "wren\t15")
	term.quit()
}

func TestGruntCompletesStorageClasses(t *testing.T) {
	term := startGrunt(t, birdFolder(t))
	term.enter("birds = LOAD 'birds.tsv' USING PigSt\t() AS (species:chararray, wingspan:int);\r")
	// Json is the start of a loader and of a storer, and only one of them fits each statement.
	term.enter("STORE birds INTO 'out' USING Json\t();\r")
	term.enter("again = LOAD 'out' using Json\t();\r")
	term.enter("dump again\r", "(kite,180)")
	term.quit()
}

func TestGruntEditsOnATerminalOfNoSizeWithItsOutputRedirected(t *testing.T) {
	dir := birdFolder(t)
	term := startOnTerminal(t, dir, exec.Command("bash", "-c", "exec pig >rows"), &pty.Winsize{})
	term.enter(loadBirds)
	term.enter("dum\t bi\t\r")
	term.quit()
	rows, err := os.ReadFile(filepath.Join(dir, "rows"))
	if want := "(wren,15)\n(kite,180)\n"; err != nil || string(rows) != want {
		t.Errorf("the output is %q, %v; want %q", rows, err, want)
	}
}

func TestGruntCompletesRegisteredFunctions(t *testing.T) {
	needPython(t)
	term := startGrunt(t, birdFolder(t))
	term.enter(loadBirds)
	term.enter("sh echo \"def loudly(name): return name.upper()\" >f.py\r")
	term.enter("REGISTER 'f.py' USING streaming_python AS f;\r")
	term.enter("loud = FOREACH birds GENERATE f.lou\t(species);\r")
	term.enter("dump loud\r", "(WREN)")
	term.quit()
}

func TestGruntKeepsHistory(t *testing.T) {
	dir := birdFolder(t)
	term := startGrunt(t, dir)
	term.press("birds = LOAD\r", ">> ")
	term.enter("'birds.tsv';\r")
	term.enter("dump birds\r", "(wren,15)")
	term.enter(upArrow+"\r", "(wren,15)")
	term.quit()

	term = startGrunt(t, dir)
	term.press(ctrlR+"LOAD", "birds = LOAD 'birds.tsv';")
	term.press("\r", "\r\n")
	term.enter("aliases\r", "[birds]")
	term.quit()
}

func TestGruntInterrupt(t *testing.T) {
	term := startGrunt(t, birdFolder(t))
	term.enter(loadBirds)
	term.press("half = FILTER\r", ">> ")
	term.press("birds", "birds") // the editor shows its prompt just before it takes Ctrl-C as a key
	term.enter(ctrlC)
	term.enter("slow = STREAM birds THROUGH `sh -c \"echo begun >&2; sleep 600\"`;\r")
	term.press("dump slow\r", "\n", "begun")
	term.enter(ctrlC, "interrupted")
	term.enter("dump birds\r", "(wren,15)")
	term.quit()
}
