package job

import (
	"archive/tar"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/command"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/location"
	"pigpipe/lib/io/staging"
)

// These are the contents of a job's archive: all that its tasks need, so that nothing is installed on the nodes.
const (
	// ArchiveBin is empty if the engine has a better way to ship the binaries.
	ArchiveBin       = "bin"
	archiveConf      = "conf"
	archiveRelations = "relations"
	archiveAttached  = "attached"
	archiveJob       = "job.json"
	archiveTasks     = "tasks.sh"
	archiveSample    = "sample"
)

// gather lists the job's binaries, and puts its other files into a local folder.
func (s *Submission) gather(j *Job) error {
	names, sources := s.submit.attach, s.submit.sources
	if len(names) != len(sources) {
		return command.Usagef("give --source once for each --attach")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	spec, err := json.Marshal(j.Spec)
	if err != nil {
		return err
	}
	j.Contents = filepath.Join(j.Local, "contents")
	add := func(write func(path string) error, name ...string) {
		if path := filepath.Join(j.Contents, filepath.Join(name...)); err == nil {
			err = cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), write(path))
		}
	}
	text := func(data []byte) func(string) error {
		return func(path string) error { return os.WriteFile(path, data, 0o666) }
	}
	written := func(write func(io.Writer) error) func(string) error {
		return func(path string) error { return staging.Replace(path, write) }
	}
	add(text(spec), archiveJob)
	add(text(s.tasks), archiveTasks)
	add(written(s.writeSettings), archiveConf, "core-site.xml")
	for name := range strings.SplitSeq(s.program.Name+","+heavy.FullBinary+","+s.submit.commands, ",") {
		j.Binaries = append(j.Binaries, filepath.Join(filepath.Dir(self), name))
	}
	for i, name := range names {
		add(func(path string) error { return staging.CopyTree(sources[i], path) }, archiveAttached, name)
	}
	for _, relation := range s.submit.relations {
		add(written(func(w io.Writer) error { return joinRelation(w, relation) }), archiveRelations, filepath.Base(relation))
	}
	if j.Sampled {
		add(written(func(w io.Writer) error { return joinFiles(w, location.Literal(s.samples())) }), archiveSample)
	}
	return err
}

// Pack writes the job's archive, a tar file, into a local folder and returns its path. The name is unique to the job.
func (j *Job) Pack(folder string, binaries []string) (string, error) {
	bin := filepath.Join(j.Contents, ArchiveBin)
	err := os.Mkdir(bin, 0o777)
	for _, binary := range binaries {
		err = cmp.Or(err, os.Symlink(binary, filepath.Join(bin, filepath.Base(binary))))
	}
	archive := filepath.Join(folder, "pigpipe"+strings.TrimPrefix(files.HiddenName(), ".pig")+".tar")
	if err == nil {
		err = staging.Replace(archive, func(w io.Writer) error { return writeArchive(w, j.Contents) })
	}
	if err != nil {
		return "", fmt.Errorf("can't ship the job's files: %w", err)
	}
	return archive, nil
}

// writeSettings writes this machine's settings for the HDFS client, since a node's own may differ.
func (s *Submission) writeSettings(w io.Writer) error {
	type property struct {
		Name  string `xml:"name"`
		Value string `xml:"value"`
	}
	var conf struct {
		XMLName    xml.Name   `xml:"configuration"`
		Properties []property `xml:"property"`
	}
	for name, setting := range s.System.TaskSettings(s.Properties) {
		conf.Properties = append(conf.Properties, property{name, setting})
	}
	return xml.NewEncoder(w).Encode(conf)
}

// joinRelation writes an earlier job's part files as one typed stream.
func joinRelation(w io.Writer, folder string) error {
	splits, _, err := source{location: location.Literal(folder)}.splits(math.MaxInt64)
	if err != nil {
		return err
	}
	all := split{Location: location.StandardInput, Typed: true}
	for _, s := range splits {
		all.Pieces = append(all.Pieces, s.Pieces...)
	}
	return all.writeLines(w)
}

// writeArchive follows links, and lets everyone read: a task may run as another user.
func writeArchive(w io.Writer, folder string) error {
	archive := tar.NewWriter(w)
	err := filepath.WalkDir(folder, func(path string, _ os.DirEntry, err error) error {
		if err != nil || path == folder {
			return err
		}
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		header := &tar.Header{Name: path[len(folder)+1:], Mode: 0o755, ModTime: info.ModTime(), Typeflag: tar.TypeDir}
		if info.IsDir() {
			return archive.WriteHeader(header)
		}
		header.Typeflag, header.Size = tar.TypeReg, info.Size()
		return cmp.Or(archive.WriteHeader(header), files.CopyTo(archive, path))
	})
	return cmp.Or(err, archive.Close())
}
