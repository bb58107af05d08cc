package staging

import (
	"cmp"
	"io"
	"path/filepath"

	"pigpipe/lib/io/files"
)

// withSet commits the temporary files that write makes, if all goes well.
func withSet(write func(*Set) error) error {
	set := NewSet()
	defer set.Close()
	if err := write(set); err != nil {
		return err
	}
	return set.Commit()
}

// Replace lets write make a file that takes the place of path only if all goes well.
func Replace(path string, write func(io.Writer) error) error {
	return withSet(func(set *Set) error {
		file, err := set.Add(path)
		if err != nil {
			return err
		}
		return file.Append(write)
	})
}

// WriteFile replaces path with data.
func WriteFile(path string, data []byte) error {
	return Replace(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// CopyTree copies a file, or a folder with all below it, also from one file system to another.
// Nothing appears until all has been copied.
func CopyTree(from, to string) error {
	return withSet(func(set *Set) error { return set.addCopy(from, to) })
}

// addCopy stages the copy under one temporary name, or each entry under its own if the target folder exists.
func (s *Set) addCopy(from, to string) error {
	if files.SchemeOf(to).IsObjectStore {
		return s.uploadTree(from, to)
	}
	if files.IsFolder(from) && files.IsFolder(to) {
		return eachChild(from, to, s.addCopy)
	}
	if _, err := files.Lstat(to); err == nil && !files.IsFolder(from) && !files.IsFolder(to) {
		file, err := s.Add(to)
		if err != nil {
			return err
		}
		return file.Append(func(w io.Writer) error { return files.CopyTo(w, from) })
	}
	f := s.reserve(to, to)
	return f.failure(s.copyAll(from, f.current))
}

func (s *Set) copyAll(from, to string) error {
	info, err := files.Stat(from)
	if err != nil {
		return err
	}
	if info.IsDir() {
		if err := s.creating(func() error { return files.MkdirAll(to, 0o777) }); err != nil {
			return err
		}
		return eachChild(from, to, s.copyAll)
	}
	var file io.WriteCloser
	err = s.creating(func() (err error) {
		file, err = files.Append(to, info.Mode().Perm())
		return err
	})
	if err != nil {
		return err
	}
	return cmp.Or(files.CopyTo(file, from), file.Close())
}

func eachChild(from, to string, carry func(from, to string) error) error {
	children, err := files.Children(from)
	for i := 0; i < len(children) && err == nil; i++ {
		err = carry(children[i], files.Join(to, filepath.Base(children[i])))
	}
	return err
}
