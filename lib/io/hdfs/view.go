package hdfs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"pigpipe/lib/io/files"
)

// ViewScheme is that of paths in a mount table, whose links lead to folders in HDFS.
const ViewScheme = "viewfs"

var errMountTable = errors.New("it is a part of the mount table, which can't be changed")

// mountTable has a target for each mount point. That of / takes the paths that no other does.
type mountTable map[string]string

func mountPrefix(url string) string {
	return "fs.viewfs.mounttable." + cmp.Or(files.Host(url), "default") + "."
}

// mountTable refuses the kinds of link that it does not follow, as a path might belong to one.
func (s *System) mountTable(url string) (mountTable, error) {
	if files.Host(url) == "" && files.SchemeOf(s.conf[files.DefaultSystemProperty]).Name == ViewScheme {
		url = s.conf[files.DefaultSystemProperty]
	}
	table := mountTable{}
	for name, target := range s.conf {
		link, isOurs := strings.CutPrefix(name, mountPrefix(url)+"link")
		switch {
		case !isOurs:
		case strings.HasPrefix(link, "./"):
			table[path.Clean(link[1:])] = target
		case link == "Fallback" || link == "MergeSlash":
			table["/"] = target
		default:
			return nil, fmt.Errorf("%s is a kind of link that is not supported: write the hdfs:// path", name)
		}
	}
	if len(table) == 0 {
		return nil, fmt.Errorf("Hadoop's settings have no %slink", mountPrefix(url)) //nolint:staticcheck // a name starts it
	}
	return table, nil
}

// target returns the path in HDFS, or "" if no link leads there.
func (t mountTable) target(name string) string {
	for point := name; ; point = path.Dir(point) {
		if target, found := t[point]; found {
			return files.Join(target, strings.TrimPrefix(name, point))
		}
		if point == "/" {
			return ""
		}
	}
}

// children returns the names in a folder that are mount points, or lead to some.
func (t mountTable) children(folder string) (names []string) {
	for point := range t {
		if rest, isBelow := strings.CutPrefix(point, strings.TrimSuffix(folder, "/")+"/"); isBelow && rest != "" {
			name, _, _ := strings.Cut(rest, "/")
			names = append(names, name)
		}
	}
	return names
}

// place is where a path leads.
type place struct {
	// url is in HDFS. It is empty for a path of a mount table that no link covers.
	url string
	// mounts are the entries that the mount table gives this folder.
	mounts []string
	// isFixed is set for a mount point, and for a folder above one.
	isFixed bool
}

func (s *System) resolve(url string) (place, error) {
	url = files.Clean(url)
	if files.SchemeOf(url).Name != ViewScheme {
		if strings.Contains(s.conf["fs.hdfs.impl"], "View") {
			return place{}, errors.New("fs.hdfs.impl puts a mount table behind hdfs://, which is not supported")
		}
		return place{url: url}, nil
	}
	table, err := s.mountTable(url)
	if err != nil {
		return place{}, err
	}
	_, name := files.Split(url)
	p := place{url: table.target(name), mounts: table.children(name)}
	p.isFixed = table[name] != "" || len(p.mounts) > 0
	if p.url != "" && files.SchemeOf(p.url).Name != Scheme {
		return place{}, fmt.Errorf("its link leads to %s, which is not in HDFS: write that path", p.url)
	}
	return p, nil
}

// Target returns the path in HDFS that a path stands for, or "" if there is none.
func (s *System) Target(url string) string {
	p, _ := s.resolve(url) // the path's first use reports that
	if files.SchemeOf(p.url).Name != Scheme {
		return ""
	}
	return p.url
}

// withMounts adds a folder's mount points to the entries that it has in HDFS, which they hide.
func (s *System) withMounts(url string, mounts []string, entries []fs.DirEntry) ([]fs.DirEntry, error) {
	byName := map[string]fs.DirEntry{}
	for _, entry := range entries {
		byName[entry.Name()] = entry
	}
	for _, name := range mounts {
		info, err := s.Stat(files.Join(url, name))
		if err != nil {
			return nil, err
		}
		byName[name] = fs.FileInfoToDirEntry(info)
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) }), nil
}
