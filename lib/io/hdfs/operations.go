package hdfs

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"pigpipe/lib/io/files"
)

var _ interface {
	files.System
	files.Folders
	files.Trash
	files.Toucher
	files.Permissions
} = (*System)(nil)

func infoOf(info fs.FileInfo) *files.Info {
	f := info.(*hdfs.FileInfo)
	return &files.Info{
		Base: f.Name(), Bytes: f.Size(), Bits: f.Mode(), Modified: f.ModTime(),
		Owner: f.Owner(), Group: f.OwnerGroup(), Copies: f.Replication(), InOrder: isErasureCoded(f),
	}
}

// Stat implements files.System.
func (s *System) Stat(url string) (found fs.FileInfo, err error) {
	base := path.Base(files.Clean(url))
	if p, _ := s.resolve(url); len(p.mounts) > 0 {
		return &files.Info{Base: base, Bits: fs.ModeDir | 0o555}, nil
	}
	err = s.with("stat", url, func(c *hdfs.Client, name string) error {
		info, err := c.Stat(name)
		if err == nil {
			own := infoOf(info)
			if files.SchemeOf(url).Name == ViewScheme {
				own.Base = base // a link's target may have another name
			}
			found = own
		}
		return err
	})
	return found, err
}

// List implements files.System.
func (s *System) List(url string) (entries []fs.DirEntry, err error) {
	err = s.with("list", url, func(c *hdfs.Client, name string) error {
		folder, err := c.Stat(name)
		if err != nil {
			return err
		}
		if !folder.IsDir() {
			return syscall.ENOTDIR
		}
		infos, err := c.ReadDir(name)
		if err != nil {
			return err
		}
		for _, info := range infos {
			entries = append(entries, fs.FileInfoToDirEntry(infoOf(info)))
		}
		return nil
	})
	if p, _ := s.resolve(url); len(p.mounts) > 0 && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return s.withMounts(url, p.mounts, entries)
	}
	return entries, err
}

// once is for a call that fails if it is repeated. After an attempt whose answer was lost, that failure means success.
func once(repeated error, call func(*hdfs.Client, string) error) func(*hdfs.Client, string) error {
	tried := false
	return func(c *hdfs.Client, name string) error {
		err := call(c, name)
		if tried && errors.Is(err, repeated) {
			return nil
		}
		tried = tried || mayHaveRun(err)
		return err
	}
}

// Mkdir implements files.Folders.
func (s *System) Mkdir(url string, mode fs.FileMode) error {
	mode, err := s.masked(mode)
	if p, _ := s.resolve(url); err != nil || p.isFixed {
		return failure("mkdir", url, cmp.Or(err, fs.ErrExist))
	}
	return s.with("mkdir", url, once(fs.ErrExist, func(c *hdfs.Client, name string) error { return c.Mkdir(name, mode) }))
}

// MkdirAll implements files.System.
func (s *System) MkdirAll(url string, mode fs.FileMode) error {
	mode, err := s.masked(mode)
	if p, _ := s.resolve(url); err != nil || len(p.mounts) > 0 {
		return failure("mkdir -p", url, err)
	}
	return s.with("mkdir -p", url, func(c *hdfs.Client, name string) error { return c.MkdirAll(name, mode) })
}

// Rename implements files.System.
func (s *System) Rename(from, to string) error {
	other, newName, err := s.locate(to)
	if p, _ := s.resolve(to); err != nil || p.isFixed {
		return failure("rename", to, cmp.Or(err, errMountTable))
	}
	tried := false
	return s.change("rename", from, func(c *hdfs.Client, oldName string) error {
		if other != c {
			return syscall.EXDEV
		}
		if tried { // the answer to the last attempt was lost
			if _, err := c.Stat(oldName); err != nil {
				if errors.Is(err, fs.ErrNotExist) {
					_, err = c.Stat(newName)
				}
				return err
			}
		}
		err := c.Rename(oldName, newName)
		tried = tried || mayHaveRun(err)
		return err
	})
}

// Rmdir implements files.Folders.
func (s *System) Rmdir(url string) error {
	return s.change("rmdir", url, once(fs.ErrNotExist, func(c *hdfs.Client, name string) error {
		info, err := c.Stat(name)
		if err != nil || !info.IsDir() {
			return cmp.Or[error](err, syscall.ENOTDIR)
		}
		return c.Remove(name)
	}))
}

// RemoveAll implements files.System.
func (s *System) RemoveAll(url string) error {
	err := s.change("remove", url, (*hdfs.Client).RemoveAll)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Touch implements files.Toucher.
func (s *System) Touch(url string) error {
	return s.with("touch", url, func(c *hdfs.Client, name string) error { return c.Chtimes(name, time.Now(), time.Now()) })
}

// Chmod implements files.Permissions.
func (s *System) Chmod(url string, mode fs.FileMode) error {
	return s.with("chmod", url, func(c *hdfs.Client, name string) error { return c.Chmod(name, mode) })
}

// Chown implements files.Permissions.
func (s *System) Chown(url, owner string) error {
	user, group, _ := strings.Cut(owner, ":")
	return s.with("chown", url, func(c *hdfs.Client, name string) error { return c.Chown(name, user, group) })
}

// Discard implements files.Trash.
func (s *System) Discard(url string) error {
	return s.change("discard", url, once(fs.ErrNotExist, s.discard))
}

// discard moves a path to the user's trash if the server or the client's settings ask for one.
func (s *System) discard(c *hdfs.Client, name string) error {
	defaults, err := c.ServerDefaults()
	if err != nil {
		return err
	}
	owner, err := s.owner()
	if err != nil {
		return err
	}
	minutes, err := strconv.ParseFloat(cmp.Or(s.conf["fs.trash.interval"], "0"), 64)
	wanted := err != nil || minutes != 0 // if the setting is unreadable, the files are kept
	trash := path.Join("/user", owner, ".Trash")
	if defaults.TrashInterval == 0 && !wanted || strings.HasPrefix(name+"/", trash+"/") {
		return c.RemoveAll(name)
	}
	to := path.Join(trash, "Current", name)
	if _, err := c.Stat(to); !errors.Is(err, fs.ErrNotExist) {
		to += strconv.FormatInt(time.Now().UnixMilli(), 10)
	}
	if err := c.MkdirAll(path.Dir(to), 0o700); err != nil {
		return err
	}
	return c.Rename(name, to)
}
