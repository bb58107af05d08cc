package dataset

import (
	"net/url"
	"slices"
	"strings"

	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// nullPartition is what Hive and Spark call the folder of a null key.
const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// partitionKey is one key=value folder. Its text is empty for null.
type partitionKey struct{ name, text string }

// partitionKeys returns the keys of the unbroken run of key=value folders above a file, outermost first.
func partitionKeys(path string) (keys []partitionKey) {
	folders := strings.Split(path, "/")
	for _, folder := range slices.Backward(folders[:len(folders)-1]) {
		if folder == "." || folder == "" {
			continue
		}
		name, text, found := strings.Cut(folder, "=")
		if !found || name == "" {
			break
		}
		if text == nullPartition {
			text = ""
		}
		keys = append(keys, partitionKey{unescape(name), unescape(text)})
	}
	slices.Reverse(keys)
	return keys
}

func unescape(text string) string {
	plain, err := url.PathUnescape(text)
	if err != nil {
		return text
	}
	return plain
}

// partitionFields returns a field for each key of the parts. Where there is no type auto, a key is a long
// if all its values are written as one, and else a chararray.
func partitionFields(parts []*part, hasAuto bool) (fields schema.Schema) {
	for _, p := range parts {
		for _, key := range p.keys {
			at := slices.Index(fields.Names(), key.name)
			if at < 0 {
				at, fields = len(fields), append(fields, schema.Field{Name: key.name, Type: schema.Of(schema.Long)})
			}
			if hasAuto {
				fields[at].Kind = schema.Auto
			} else if key.text != "" && !isLong(key.text) {
				fields[at].Kind = schema.Chararray
			}
		}
	}
	return fields
}

func isLong(text string) bool {
	_, _, class := number.ParseAuto(text)
	return class == number.Whole && number.IsPlainWhole(text) && !number.IsGrouped(text)
}

// key returns the value that the part's folders give to a field, as an auto value.
func (p *part) key(name string) (_ value.Value, found bool) {
	for _, key := range slices.Backward(p.keys) {
		if key.name == name && key.text == "" {
			return value.Value{}, true
		}
		if key.name == name {
			return value.Text(schema.Auto, key.text), true
		}
	}
	return value.Value{}, false
}
