package avro

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pigpipe/lib/io/codec/bounded"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/location"
)

// This file reads the arguments of the two classes.

// parseBuiltin takes a schema or a record's name, and then options.
func (c *class) parseBuiltin(args []string) (err error) {
	args = append(slices.Clone(args), "", "")
	first := strings.TrimSpace(args[0])
	if strings.IndexAny(first, `{["`) == 0 {
		c.schema, err = parseSchema(first)
	} else if first != "" {
		c.recordName = first
	}
	for words := strings.Fields(args[1]); len(words) > 0 && err == nil; words = words[1:] {
		name, setting, hasSetting := strings.Cut(strings.TrimLeft(words[0], "-"), "=")
		switch {
		case !strings.HasPrefix(words[0], "-"):
		case name == "r" || name == "allowrecursive":
			c.allowsRecursion = true
		case name == "d" || name == "doublecolons":
			c.doubleColons = true
		case hasSetting || len(words) == 1:
			err = c.setBuiltin(name, setting)
		default:
			words = words[1:]
			err = c.setBuiltin(name, words[0])
		}
	}
	return err
}

func (c *class) setBuiltin(name, setting string) (err error) {
	switch name {
	case "n", "namespace":
		c.namespace = setting
	case "f", "schemafile":
		c.schema, err = readSchemaFile(setting)
	case "e", "examplefile":
		c.schema, err = c.schemaAt(setting)
	case "c", "schemaclass":
		return fmt.Errorf("-schemaclass needs Java: name the .avsc file that %s was made from with -schemafile", setting)
	default:
		return fmt.Errorf("unknown option -%s: use -namespace, -schemafile, -examplefile, -allowrecursive or -doublecolons", name)
	}
	if setting == "" {
		return fmt.Errorf("the option -%s needs a value", name)
	}
	return err
}

// parsePiggybank takes one JSON object, or switches and pairs of a name and a value.
func (c *class) parsePiggybank(args []string) error {
	settings, err := piggybankSettings(args)
	if err != nil {
		return err
	}
	var definitions *node
	if path := text(settings, "data"); path != "" {
		definitions, err = c.schemaAt(path)
	} else if path := text(settings, "schema_file"); path != "" {
		definitions, err = readSchemaFile(path)
	}
	for name, setting := range settings {
		if err == nil {
			err = c.setPiggybank(name, setting, definitions)
		}
	}
	return err
}

func piggybankSettings(args []string) (object, error) {
	settings := object{}
	if len(args) == 1 && strings.HasPrefix(strings.TrimSpace(args[0]), "{") {
		parsed, err := decodeJSON(args[0])
		if err != nil {
			return nil, fmt.Errorf("its argument is not JSON: %w", err)
		}
		for name, setting := range parsed.(object) {
			settings[strings.ToLower(name)] = setting
		}
		return settings, nil
	}
	for ; len(args) > 0; args = args[1:] {
		name := strings.ToLower(strings.TrimSpace(args[0]))
		switch {
		case slices.Contains([]string{"no_schema_check", "multiple_schemas", "ignore_bad_files"}, name):
			settings[name] = true
		case len(args) == 1:
			return nil, fmt.Errorf("%q is neither a JSON object, a switch such as no_schema_check, nor followed by a value", args[0])
		default:
			args = args[1:]
			settings[name] = strings.TrimSpace(args[0])
		}
	}
	return settings, nil
}

func (c *class) setPiggybank(name string, setting any, definitions *node) (err error) {
	written, _ := setting.(string)
	isOn := setting != false && !strings.EqualFold(written, "false")
	switch name {
	case "debug", "index", "data", "schema_file", "no_schema_check":
	case "multiple_schemas":
		c.mergesSchemas = isOn
	case "ignore_bad_files":
		c.ignoresBadFiles = isOn
	case "nullable":
		c.notNull = !isOn
	case "same":
		c.example, err = c.schemaAt(written)
	case "schema_uri":
		c.schema, err = readSchemaFile(written)
	case "schema":
		c.schema, err = schemaOfSetting(setting)
	default:
		digits, isField := strings.CutPrefix(name, "field")
		i, numberErr := strconv.ParseUint(digits, 10, 31)
		if !isField || numberErr != nil {
			return fmt.Errorf("unknown parameter %s: use schema, schema_uri, schema_file, same, data, fieldN, nullable, "+
				"multiple_schemas, ignore_bad_files, no_schema_check, index or debug", name)
		}
		c.fieldSchemas[int(i)], err = fieldSchema(setting, definitions)
	}
	return err
}

// schemaOfSetting takes a schema as JSON, as its text, or as a bare name such as long.
func schemaOfSetting(setting any) (*node, error) {
	written, _ := setting.(string)
	if strings.IndexAny(strings.TrimSpace(written), `{["`) == 0 {
		return parseSchema(written)
	}
	return schemaOf(setting)
}

// fieldSchema returns nil for NOTNULL, which leaves the type to the relation.
func fieldSchema(setting any, definitions *node) (*node, error) {
	written, _ := setting.(string)
	name, isDefined := strings.CutPrefix(written, "def:")
	switch {
	case strings.EqualFold(written, "NOTNULL"):
		return nil, nil
	case !isDefined:
		return schemaOfSetting(setting)
	case definitions == nil:
		return nil, errors.New(written + " needs the parameter data or schema_file")
	}
	found := findDefinition(definitions, name, "", map[*node]bool{})
	if found == nil {
		return nil, fmt.Errorf("the schema has no type or field %s", name)
	}
	return found, nil
}

// findDefinition looks for a type by its own name, or by the dotted path of its field.
func findDefinition(n *node, name, path string, seen map[*node]bool) *node {
	if path == name || n.name != "" && (n.name == name || n.shortName() == name) {
		return n
	}
	if n.kind == recordKind && seen[n] {
		return nil
	}
	seen[n] = true
	inner := slices.Clone(n.fields)
	for _, t := range append(slices.Clone(n.branches), n.item) {
		if t != nil {
			inner = append(inner, field{node: t})
		}
	}
	for _, f := range inner {
		found := findDefinition(f.node, name, strings.Trim(path+"."+f.name, "."), seen)
		if found != nil {
			return found
		}
	}
	return nil
}

func readSchemaFile(path string) (*node, error) {
	source, err := files.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the schema file: %w", err)
	}
	return parseSchema(string(source))
}

// schemaAt returns the schema of the data at a location.
func (c *class) schemaAt(where string) (*node, error) {
	paths, err := location.Files(where)
	if err != nil {
		return nil, err
	}
	found, err := c.leadingSchema(paths)
	if found == nil && err == nil {
		err = fmt.Errorf("%s has no Avro file to take a schema from", where)
	}
	return found, err
}

// schemaOfFile returns nil for a file of no bytes.
func schemaOfFile(path string) (*node, error) {
	source, err := location.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }() // it was only read
	r := bufio.NewReader(source)
	if start, _ := r.Peek(1); len(start) == 0 { // reading the rows reports an error
		return nil, nil
	}
	h, err := readHeader(r, bounded.Limit(1<<30))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return h.schema, nil
}
