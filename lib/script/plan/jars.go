package plan

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"pigpipe/lib/io/location"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf"
	"pigpipe/lib/udf/jvm"
)

// useJVM gives a stage all the script's properties, since a class may read any.
func (s *scope) useJVM(properties map[string]string) {
	s.properties = union(s.properties, properties)
	s.properties[udf.JarsProperty] = properties[udf.JarsProperty]
}

// UsesJVM reports whether the stage starts a JVM.
func (s *Stage) UsesJVM() bool {
	_, uses := s.properties[udf.JarsProperty]
	return uses
}

// javaClasses returns the stage's Java functions and loaders.
func (s *Stage) javaClasses() (classes []syntax.FuncSpec) {
	for _, name := range slices.Sorted(maps.Keys(s.functions)) {
		if spec := s.functions[name]; udf.ByClass(spec.Name) == udf.Java {
			classes = append(classes, syntax.FuncSpec{Name: spec.Args[0], Args: spec.Args[1:]})
		}
	}
	for _, in := range s.Inputs {
		if in.isJavaLoad() {
			classes = append(classes, in.Load.Using)
		}
	}
	return classes
}

// attachJars ships the registered jars, and the files that their functions ask for. Pig's own classes are shipped
// too, as Pig does it, so a node needs only Java.
func (s *Stage) attachJars(dir string) {
	if !s.UsesJVM() {
		return
	}
	ship := func(folder string, paths []string) string {
		names := make([]string, len(paths))
		for i, path := range paths {
			names[i] = filepath.Join(jvm.ShippedFolder, folder, fmt.Sprintf("%04d", i), filepath.Base(path))
			s.attachments = append(s.attachments, Attachment{names[i], path})
		}
		return strings.Join(names, ":")
	}
	jars, _ := jvm.Jars(s.properties)    // the classes have been found through these
	runtime, _ := jvm.RuntimeClassPath() // and run on these
	s.properties = maps.Clone(s.properties)
	maps.DeleteFunc(s.properties, func(key, _ string) bool { return strings.HasPrefix(key, "pig.additional.jars") })
	s.properties[udf.JarsProperty] = ship("jars", jars)
	ship("runtime", runtime)
	for _, class := range s.javaClasses() {
		for _, file := range jvm.Shared(nil).SideFiles(class) {
			if !file.IsLocal {
				file.Path = location.Resolve(dir, file.Path)
			}
			s.attachments = append(s.attachments, Attachment{file.Name, file.Path})
		}
	}
}
