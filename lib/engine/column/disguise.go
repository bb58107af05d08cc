package column

import (
	"fmt"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// NotANumber counts row i of c, the text v, as a value that is no number. If it is one in disguise, such as $5,
// a result without it would be wrong: then the run stops, unless it is lenient.
func (ctx *Context) NotANumber(c *Column, i int, v value.Value) {
	if !ctx.RefuseDisguised(c, i, v) {
		ctx.Bad(c, i, v, "a number")
	}
}

// RefuseDisguised stops the run, and reports true, if v in row i of c is an auto value that stands for a number.
func (ctx *Context) RefuseDisguised(c *Column, i int, v value.Value) bool {
	if v.Kind != schema.Auto || ctx.Lenient {
		return false
	}
	if !number.Disguised(v.Str()) {
		return false
	}
	if ctx.err == nil {
		ctx.Fail(DisguiseError(c.DescribeDisguised(i, v.Str())))
	}
	return true
}

// DescribeDisguised says where the number in disguise in row i was read, and which function reads it.
func (c *Column) DescribeDisguised(i int, text string) string {
	placer, label, row := c.trace(i)
	field := "x"
	if label != "" {
		field, label = label, " in field "+label
		if field[0] != '$' { // else it is a position
			field = schema.QuoteName(field)
		}
	}
	return fmt.Sprintf("%s%s%s is not a plain number: %s", Excerpt(text), label, where(placer, row), howToRead(text, field))
}

// DisguiseError is the error for what DescribeDisguised has described.
func DisguiseError(description string) error {
	return fmt.Errorf("%s; --lenient makes it null", description)
}

func howToRead(text, field string) string {
	if span, isSpan := datetime.ParseSpan(text); isSpan && span.Months == 0 {
		how := fmt.Sprintf("SECONDS(%s) reads it as a span of time, ", field)
		if number.DisguiseOf(text) == number.Size {
			how += fmt.Sprintf("BYTES(%s) as a size, ", field)
		}
		return how + fmt.Sprintf("and NUMBER(%s) reads it without its unit", field)
	}
	switch number.DisguiseOf(text) {
	case number.Size:
		return fmt.Sprintf("BYTES(%s) reads it as a size, and NUMBER(%[1]s) without its unit", field)
	case number.EitherComma:
		return fmt.Sprintf("NUMBER(%s) reads it if the comma marks thousands, and pigload --decimal-comma if it is a decimal comma", field)
	case number.DecimalComma:
		return fmt.Sprintf(`pigload --decimal-comma reads it, and so does NUMBER(REPLACE(REPLACE(%s, "\.", ""), ",", "."))`, field)
	}
	return fmt.Sprintf("NUMBER(%s) reads it", field)
}
