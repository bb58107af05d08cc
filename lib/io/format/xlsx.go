package format

import (
	"strings"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/io/format/store"
)

// XLSXWriter is the part that package xlsx fills, as it does load.Sheets.
var XLSXWriter = heavy.NewPart[store.Format]("writing xlsx", "xlsx")

// compoundMagic starts Office's older container, which also holds an encrypted workbook.
const compoundMagic = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

// compoundRefusal goes by the name, since the container's directory may be anywhere in it.
func compoundRefusal(path string) string {
	if strings.HasSuffix(strings.ToLower(path), ".xlsx") {
		return "it is encrypted with a password, or is an old .xls workbook under another name: save it as .xlsx with no password"
	}
	return "it is an old .xls workbook, or one that is encrypted with a password: save it as .xlsx with no password, or as CSV"
}
