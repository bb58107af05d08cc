package staging

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"pigpipe/lib/io/files"
)

// followLinks returns what a path finally names, which need not exist.
func followLinks(path string) string {
	const mostLinks = 40
	for range mostLinks {
		to, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(to) {
			folder, _ := filepath.Split(path)
			to = folder + to // not cleaned, since .. after a link is not the folder before it
		}
		path = strings.TrimRight(to, "/")
	}
	folder, name := filepath.Split(path)
	if resolved, err := filepath.EvalSymlinks(folder); err == nil && folder != "" && !files.HasScheme(resolved+"/") {
		return filepath.Join(resolved, name)
	}
	return path
}

// prepareToReplace readies a finished file or folder to take the place of target, if that exists: it gets
// target's owner and permissions, and goes to the disk, so that a power cut leaves either one whole.
func prepareToReplace(finished, target string) error {
	if !files.SchemeOf(target).HasDescriptors {
		return nil
	}
	old, err := os.Stat(target)
	if err != nil {
		return nil
	}
	if err := syncTree(finished); err != nil {
		return err
	}
	return inheritAccess(finished, target, old)
}

func syncTree(root string) error {
	return filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrPermission) {
			file, err = os.OpenFile(path, os.O_WRONLY, 0) // it may have the mode of a write-only file
		}
		if err != nil {
			return err
		}
		err = file.Sync()
		if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
			err = nil // the file system has no such thing
		}
		return cmp.Or(err, file.Close())
	})
}

// inheritAccess gives path the owner, group, mode and access lists of target, as far as this user may.
func inheritAccess(path, target string, old fs.FileInfo) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	mode := old.Mode() & (fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky)
	if info.IsDir() && !old.IsDir() {
		mode |= mode&0o444>>2 | 0o700 // who could read the file may enter the folder
	}
	owner := old.Sys().(*syscall.Stat_t)
	if os.Chown(path, int(owner.Uid), int(owner.Gid)) != nil {
		mode &^= fs.ModeSetuid
		if os.Chown(path, -1, int(owner.Gid)) != nil {
			// Our own group must not gain what was meant for another.
			mode = mode&^(0o070|fs.ModeSetgid) | mode&0o007<<3
		}
	}
	copyAttributes(path, target)
	if err := os.Chmod(path, mode); !errors.Is(err, fs.ErrPermission) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil // the file system has no modes
}

// copyAttributes copies the extended attributes that it can, access lists among them.
func copyAttributes(path, target string) {
	const mostBytes = 64 << 10
	if size, err := unix.Listxattr(target, nil); err != nil || size == 0 {
		return
	}
	names, text := make([]byte, mostBytes), make([]byte, mostBytes)
	size, _ := unix.Listxattr(target, names) // a failure lists none
	for name := range bytes.SplitSeq(names[:max(size, 0)], []byte{0}) {
		if n, err := unix.Getxattr(target, string(name), text); err == nil && string(name) != "security.capability" {
			_ = unix.Setxattr(path, string(name), text[:n], 0) // some are only for root to set
		}
	}
}

// Overwrite puts a finished folder in the place of whatever path names. The old data may then have the folder's
// former name, and is the caller's to remove.
func Overwrite(finished, path string) error {
	target := followLinks(filepath.Clean(path))
	if err := overwrite(finished, target); err != nil {
		return fmt.Errorf("cannot replace %s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	return nil
}

func overwrite(finished, target string) error {
	if _, err := os.Lstat(target); err != nil {
		return cmp.Or(os.MkdirAll(filepath.Dir(target), 0o777), os.Rename(finished, target))
	}
	if holdsPath(target, finished) {
		return errors.New("it holds the folder in which the new output was written")
	}
	if err := prepareToReplace(finished, target); err != nil {
		return err
	}
	err := exchange(finished, target)
	if errors.Is(err, syscall.EXDEV) {
		return overwriteWithCopy(finished, target)
	}
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return renameInTwoSteps(finished, target)
	}
	return err
}

// holdsPath reports whether inner lies somewhere below folder.
func holdsPath(folder, inner string) bool {
	outer, err := os.Stat(folder)
	if err != nil {
		return false
	}
	var below fs.FileInfo
	for ; ; inner += "/.." {
		info, err := os.Stat(inner)
		if err != nil || below != nil && os.SameFile(below, info) {
			return false
		}
		if os.SameFile(outer, info) {
			return true
		}
		below = info
	}
}

// overwriteWithCopy serves a link that leads to another file system.
func overwriteWithCopy(finished, target string) error {
	holder := hiddenBeside(target)
	if err := os.Mkdir(holder, 0o700); err != nil {
		return err
	}
	copied := filepath.Join(holder, "new")
	err := CopyTree(finished, copied)
	if err == nil {
		err = overwrite(copied, target)
	}
	return cmp.Or(err, os.RemoveAll(holder))
}

// renameInTwoSteps serves a file system that can't exchange two names.
func renameInTwoSteps(finished, target string) error {
	aside := hiddenBeside(target)
	if err := os.Rename(target, aside); err != nil {
		return err
	}
	if err := os.Rename(finished, target); err != nil {
		return cmp.Or(os.Rename(aside, target), err)
	}
	return os.RemoveAll(aside)
}
