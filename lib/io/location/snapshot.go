package location

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"pigpipe/lib/io/files"
)

// A snapshot lets several commands read the same bytes from a location whose files change meanwhile.
// It is a folder with a list of the files and their lengths, and with copies of those that are small or can be
// read only once. The others are read where they are. The location @FOLDER stands for a snapshot.
const (
	// SnapshotSuffix ends the name of the folder.
	SnapshotSuffix = ".snapshot"
	snapshotList   = "files"
	// SnapshotHeld lists, each before a NUL, the files to keep open, so that they can be read after a rename or removal.
	SnapshotHeld = "held"
	// FirstHeld and LastHeld bound the descriptors under which readers look for those files.
	FirstHeld, LastHeld = 100, 227

	// copyBudget is about a millisecond of copying, and copyOverhead is what making a file counts for.
	copyBudget, copyOverhead = 1 << 20, 32 << 10
	// sampleBytes is how much of each end of a file goes into its checksum.
	sampleBytes = 4 << 10

	entryFormat = "%q %q %q %d %d %d %d %d\n"
)

// entry is a file as it was when the snapshot was taken.
type entry struct {
	path string
	// copied is the path of its copy, if it has one.
	copied string
	// version is that of a remote file whose server can be asked for just these bytes.
	version        string
	size, modified int64
	id             fileID
	checksum       uint32
}

type fileID struct{ device, inode uint64 }

func idOf(info fs.FileInfo) fileID {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return idOfStat(stat)
	}
	return fileID{}
}

func idOfStat(stat *syscall.Stat_t) fileID {
	return fileID{uint64(stat.Dev), stat.Ino} //nolint:unconvert // Dev is narrower on macOS
}

func (e *entry) note(info fs.FileInfo) {
	e.size, e.modified, e.id = info.Size(), info.ModTime().UnixNano(), idOf(info)
	e.version = files.VersionOf(info)
}

// TakeSnapshot records the files of a location in a new folder.
func TakeSnapshot(location, folder string) error {
	paths, err := Files(location)
	if err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	entries := make([]*entry, len(paths))
	for i, path := range paths {
		info, err := files.Stat(path)
		if err != nil {
			return err
		}
		entries[i] = &entry{path: path}
		if info.Mode().IsRegular() { // pipes stay in their order, in which one writer may fill them
			entries[i].note(info)
		}
	}
	// The files that changed last are the likeliest to change again, so they get the copies and the descriptors.
	latestFirst := slices.Clone(entries)
	slices.SortStableFunc(latestFirst, func(a, b *entry) int { return cmp.Compare(b.modified, a.modified) })
	var held bytes.Buffer
	var downloads []*entry
	budget := int64(copyBudget)
	for i, e := range latestFirst {
		scheme, copyPath := files.SchemeOf(e.path), filepath.Join(folder, strconv.Itoa(i))
		switch {
		case scheme.HasDescriptors:
			err = e.record(copyPath, &budget)
		case scheme.IsWeb && e.version == "":
			e.copied, downloads = copyPath, append(downloads, e)
		case e.version != "" && e.size+copyOverhead <= budget:
			e.copied, downloads, budget = copyPath, append(downloads, e), budget-e.size-copyOverhead
		}
		if err != nil {
			return err
		}
		if scheme.HasDescriptors && e.copied == "" && e.size > 0 {
			held.WriteString(e.path + "\x00")
		}
	}
	if err := files.SideBySide(downloads, (*entry).download); err != nil {
		return err
	}
	list := fmt.Appendf(nil, "%q\n", location)
	for _, e := range entries {
		list = fmt.Appendf(list, entryFormat, e.path, e.copied, e.version, e.size, e.modified, e.id.device, e.id.inode, e.checksum)
	}
	return errors.Join(
		os.WriteFile(filepath.Join(folder, snapshotList), list, 0o600),
		os.WriteFile(filepath.Join(folder, SnapshotHeld), held.Bytes(), 0o600))
}

// record copies the file if it must be or the budget allows, and otherwise records how to identify it later.
func (e *entry) record(copyPath string, budget *int64) error {
	file, err := os.Open(e.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	info, err := file.Stat()
	if err != nil {
		return err
	}
	e.note(info)
	cost := e.size + copyOverhead
	switch {
	case !info.Mode().IsRegular() || misstatesSize(file, e.size):
	case e.size > 0 && cost <= *budget:
		*budget -= cost
	default:
		e.checksum, err = checksumOfEnds(file, e.size)
		return err
	}
	copied, err := os.Create(copyPath)
	if err != nil {
		return err
	}
	e.copied = copyPath
	_, err = io.Copy(copied, file)
	return errors.Join(err, copied.Close())
}

// download copies a remote file that is small, or whose server can't promise the same bytes again.
func (e *entry) download() error {
	copied, err := os.Create(e.copied)
	if err != nil {
		return err
	}
	e.version = ""
	return errors.Join(files.CopyTo(copied, e.path), copied.Close())
}

// misstatesSize reports whether a file is made up as it is read, like those under /proc and /sys.
func misstatesSize(file *os.File, size int64) bool {
	n, _ := file.ReadAt(make([]byte, 1), max(size-1, 0)) // an error shows again when it is copied
	return (n == 0) != (size == 0)
}

// checksumOfEnds sums the start and the end of a file's first size bytes.
func checksumOfEnds(file io.ReaderAt, size int64) (sum uint32, err error) {
	sample := make([]byte, min(size, sampleBytes))
	for _, offset := range []int64{0, size - int64(len(sample))} {
		if _, err := file.ReadAt(sample, offset); err != nil {
			return 0, err
		}
		sum = crc32.Update(sum, crc32.IEEETable, sample)
	}
	return sum, nil
}

type snapshot struct {
	location string
	entries  []*entry
}

// readSnapshot returns nil for a location that is no snapshot.
func readSnapshot(location string) (*snapshot, error) {
	folder, marked := strings.CutPrefix(location, "@")
	if !marked || !strings.HasSuffix(folder, SnapshotSuffix) {
		return nil, nil
	}
	text, err := os.ReadFile(filepath.Join(folder, snapshotList))
	if err != nil {
		return nil, err
	}
	s, list := &snapshot{}, bytes.NewReader(text)
	_, err = fmt.Fscanf(list, "%q\n", &s.location)
	for err == nil && list.Len() > 0 {
		e := &entry{}
		_, err = fmt.Fscanf(list, entryFormat, &e.path, &e.copied, &e.version, &e.size, &e.modified, &e.id.device, &e.id.inode, &e.checksum)
		s.entries = append(s.entries, e)
	}
	if err != nil {
		return nil, fmt.Errorf("the snapshot %s is damaged: %w", folder, err)
	}
	return s, nil
}
