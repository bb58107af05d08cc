package hdfs

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pigpipe/lib/io/files"
)

// ErrNoSettings says that there is no core-site.xml where Hadoop keeps it.
var ErrNoSettings = errors.New("Hadoop's settings are not found") //nolint:staticcheck // a name starts it

const (
	coreSite = "core-site.xml"
	// mostNesting ends a file that includes itself.
	mostNesting = 16
)

// laterSites are read after core-site.xml. Their order depends on which of Hadoop's classes a program loads first.
var laterSites = []string{"hdfs-site.xml", "mapred-site.xml", "yarn-site.xml"}

// newNames has the properties whose old names Hadoop still takes.
var newNames = map[string]string{
	files.OldDefaultSystemProperty: files.DefaultSystemProperty, "dfs.block.size": blockSizeProperty, "dfs.umaskmode": umaskProperty,
}

// settings are the properties of Hadoop's site files.
type settings struct {
	// folder is where they were read, and is empty if there are none.
	folder     string
	properties map[string]string
	final      map[string]bool
	// defaultErr is why the default file system can't be told from them, if it can't.
	defaultErr error
}

// settingsFolders returns where the site files may be, the likeliest first.
func settingsFolders() []string {
	folder := os.Getenv("HADOOP_CONF_DIR")
	if folder != "" {
		return []string{folder}
	}
	// The hadoop command may be a wrapper that names a folder of its own. Java takes the first file on the class path.
	entries, _ := ClassPath() // local mode needs no hadoop command
	for _, entry := range entries {
		if _, err := os.Lstat(filepath.Join(entry, coreSite)); err == nil && filepath.IsAbs(entry) {
			return []string{entry}
		}
	}
	var folders []string
	home := os.Getenv("HADOOP_HOME")
	if home != "" {
		folders = []string{filepath.Join(home, "etc", "hadoop"), filepath.Join(home, "conf")}
	}
	return append(folders, "/etc/hadoop/conf")
}

// readSettings reads the first of the folders that has a site file.
func readSettings(folders []string) (*settings, error) {
	s := &settings{properties: map[string]string{}, final: map[string]bool{}}
	for _, folder := range folders {
		if err := s.readFolder(folder); err != nil {
			return nil, err
		}
		if s.folder != "" {
			folders = []string{folder}
			break
		}
	}
	s.expandVariables()
	if s.folder == "" || isAbsent(filepath.Join(s.folder, coreSite)) {
		s.defaultErr = fmt.Errorf("%w: there is no %s in %s; set HADOOP_CONF_DIR to its folder", ErrNoSettings, coreSite, strings.Join(folders, " or "))
	}
	return s, nil
}

// isAbsent is false for a broken link, which stands for settings that can't be read.
func isAbsent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (s *settings) readFolder(folder string) error {
	for _, name := range append([]string{coreSite}, laterSites...) {
		path := filepath.Join(folder, name)
		if isAbsent(path) {
			continue
		}
		s.folder = folder
		before := s.properties[files.DefaultSystemProperty]
		if err := s.readFile(path, 0); err != nil {
			return err
		}
		after := s.properties[files.DefaultSystemProperty]
		if before != "" && !files.SameSystem(before, after) {
			s.defaultErr = fmt.Errorf("%s sets fs.defaultFS to %s, but another file there to %s", path, after, before)
		}
	}
	return nil
}

// element is any element of a site file.
type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Text       string     `xml:",chardata"`
	Children   []element  `xml:",any"`
}

func (s *settings) readFile(path string, depth int) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	root, err := parseDocument(text)
	if err == nil && depth == 0 && root.XMLName.Local != "configuration" {
		err = fmt.Errorf("its root is <%s>, not <configuration>", root.XMLName.Local)
	}
	if err == nil {
		err = s.readElement(root, depth)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func parseDocument(text []byte) (root element, err error) {
	// A byte order mark settles the encoding, and else the declaration does.
	text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return root, err
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = decodeCharset
	err = decoder.Decode(&root)
	if errors.Is(err, io.EOF) {
		return root, errors.New("it holds no XML")
	}
	if err == nil && !errors.Is(decoder.Decode(new(element)), io.EOF) {
		err = fmt.Errorf("more follows </%s>", root.XMLName.Local)
	}
	return root, err
}

func decodeCharset(name string, input io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToUpper(name), "UTF-16") {
		return input, nil // its mark has been seen, or the declaration could not have been read
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return nil, err
	}
	return encoding.NewDecoder().Reader(input), nil
}

func (s *settings) readElement(e element, depth int) error {
	switch e.XMLName.Local {
	case "property":
		return s.readProperty(e)
	case "include":
		return s.include(e, depth)
	}
	for _, child := range e.Children {
		if err := s.readElement(child, depth); err != nil {
			return err
		}
	}
	return nil
}

// fields returns an element's attributes and the text of its children, since a property may be written either way.
func (e element) fields() map[string]string {
	fields := map[string]string{}
	for _, attribute := range e.Attributes {
		fields[attribute.Name.Local] = strings.TrimSpace(attribute.Value)
	}
	for _, child := range e.Children {
		fields[child.XMLName.Local] = strings.TrimSpace(child.Text)
	}
	return fields
}

func (s *settings) readProperty(e element) error {
	fields := e.fields()
	name := fields["name"]
	if slices.ContainsFunc(e.Children, func(child element) bool { return len(child.Children) > 0 || child.XMLName.Local == "include" }) {
		return fmt.Errorf("the property %s has elements where text belongs", name)
	}
	name = cmp.Or(newNames[name], name)
	// An empty value leaves an earlier one as it is.
	if !s.final[name] {
		s.properties[name] = cmp.Or(fields["value"], s.properties[name])
		s.final[name] = fields["final"] == "true"
	}
	return nil
}

// include reads an XInclude of a whole local file. Hadoop looks for a relative one in the settings' folder first.
func (s *settings) include(e element, depth int) error {
	fields := e.fields()
	path := strings.TrimPrefix(fields["href"], "file:")
	switch {
	case path == "" || strings.Contains(path, ":") || strings.Contains(path, "${") || fields["xpointer"] != "":
		return fmt.Errorf("can't include %q: only a whole local file can be included", fields["href"])
	case depth == mostNesting:
		return errors.New("it includes itself")
	case !filepath.IsAbs(path):
		path = filepath.Join(s.folder, path)
	}
	// An included file may also mean one beside itself, so only a site file is sure to want its fallback.
	if _, hasFallback := fields["fallback"]; hasFallback && depth == 0 && isAbsent(path) {
		return s.readElement(element{Children: e.Children}, depth)
	}
	return s.readFile(path, depth+1)
}

// defaultSystem returns fs.defaultFS. It never guesses, since paths that are meant for a cluster would name local files.
func (s *settings) defaultSystem() (string, error) {
	if s.defaultErr != nil {
		return "", s.defaultErr
	}
	root := s.properties[files.DefaultSystemProperty]
	switch {
	case strings.Contains(root, "${"):
		return "", fmt.Errorf("fs.defaultFS in %s is %s, and a variable in it has no value", s.folder, root)
	case root != "":
		return root, nil
	case s.isStandalone():
		return "file:///", nil
	}
	return "", fmt.Errorf("the settings in %s give no fs.defaultFS: set HADOOP_CONF_DIR to the cluster's, or set fs.defaultFS there to file:/// for the local disk", s.folder)
}

// isStandalone reports whether the user has asked for settings that tell of no cluster, with which Hadoop uses the local disk.
// Those that merely come with an installation are as empty.
func (s *settings) isStandalone() bool {
	tellsOfCluster := func(name string) bool {
		setting := strings.ToLower(s.properties[name])
		return strings.EqualFold(name, files.DefaultSystemProperty) || name == "" || strings.Contains(setting, "hdfs:") ||
			name == "dfs.nameservices" || strings.HasPrefix(name, "dfs.namenode.rpc-address") ||
			name == "mapreduce.framework.name" && setting != "local"
	}
	return os.Getenv("HADOOP_CONF_DIR") != "" && !slices.ContainsFunc(slices.Collect(maps.Keys(s.properties)), tellsOfCluster)
}
