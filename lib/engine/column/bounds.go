package column

import "pigpipe/lib/engine/value"

// Bounds is what is known of a field in some rows that have not been read. The zero Bounds says nothing.
type Bounds struct {
	// No value is below Min or above Max, except NaN. They have the field's type, and are both null if either is not known.
	// An auto field has them only if it is constant, or holds ISO dates or times.
	Min, Max value.Value
	// NoNulls says that no row is null, and AllNull that each is.
	NoNulls, AllNull bool
	// IsConstant says that each row holds Min itself.
	IsConstant bool
}
