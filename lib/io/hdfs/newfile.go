package hdfs

import (
	"cmp"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

// These properties say how new files are made, which is the client's choice.
const (
	replicationProperty = "dfs.replication"
	blockSizeProperty   = "dfs.blocksize"
	umaskProperty       = "fs.permissions.umask-mode"
)

// ParseSize reads a number of bytes as Hadoop's settings write it, such as 128m.
func ParseSize(text string) (int64, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	digits := strings.TrimRight(text, "kmgtpe")
	size, err := strconv.ParseInt(digits, 10, 64)
	shift := 0
	if len(text) > len(digits) {
		shift = 10 * (1 + strings.Index("kmgtpe", text[len(digits):]))
	}
	if err != nil || len(text) > len(digits)+1 || size <= 0 || size<<shift>>shift != size {
		return 0, fmt.Errorf("%q is not a positive number", text)
	}
	return size << shift, nil
}

// size returns a property that is a number, or the fallback if it is not set.
func (s *System) size(name string, fallback int64) (int64, error) {
	if s.conf[name] == "" {
		return fallback, nil
	}
	size, err := ParseSize(s.conf[name])
	if err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	return size, nil
}

// masked applies the cluster's umask.
func (s *System) masked(mode fs.FileMode) (fs.FileMode, error) {
	mask, err := parseUmask(cmp.Or(s.conf[umaskProperty], "022"))
	return mode &^ mask, err
}

// parseUmask takes octal digits, or what is allowed in symbols, as in u=rwx,g=rx,o=.
func parseUmask(text string) (fs.FileMode, error) {
	if mask, err := strconv.ParseUint(text, 8, 9); err == nil {
		return fs.FileMode(mask), nil
	}
	var allowed fs.FileMode
	for clause := range strings.SplitSeq(text, ",") {
		clause = strings.TrimSpace(clause)
		rest := strings.TrimLeft(clause, "ugoa")
		if rest == "" || !strings.Contains("=+-", rest[:1]) || strings.Trim(rest[1:], "rwx") != "" {
			return 0, fmt.Errorf("%s is %q, but must be like 022 or u=rwx,g=rx,o=", umaskProperty, text)
		}
		who := bitsOf(cmp.Or(strings.TrimSuffix(clause, rest), "a"))
		switch bits := who & bitsOf(rest[1:]); rest[0] {
		case '=':
			allowed = allowed&^who | bits
		case '+':
			allowed |= bits
		default:
			allowed &^= bits
		}
	}
	return fs.ModePerm &^ allowed, nil
}

func bitsOf(symbols string) (bits fs.FileMode) {
	meanings := map[rune]fs.FileMode{'u': 0o700, 'g': 0o070, 'o': 0o007, 'a': 0o777, 'r': 0o444, 'w': 0o222, 'x': 0o111}
	for _, symbol := range symbols {
		bits |= meanings[symbol]
	}
	return bits
}

// newFileSettings returns those of the properties above that are set, as KEY=VALUE.
func (s *System) newFileSettings() (pairs []string) {
	for _, name := range []string{replicationProperty, blockSizeProperty, umaskProperty} {
		if s.conf[name] != "" {
			pairs = append(pairs, name+"="+s.conf[name])
		}
	}
	return pairs
}
