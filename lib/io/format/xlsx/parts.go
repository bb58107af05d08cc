package xlsx

import (
	"fmt"
	"strings"
)

// This file has the parts of a written workbook besides its cells.

const (
	declaration   = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	mainNamespace = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	relationTypes = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	contentTypes  = "application/vnd.openxmlformats-officedocument.spreadsheetml."
	relationsTag  = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	sheetPart     = "xl/worksheets/sheet1.xml"
	frozenHeader  = `<sheetViews><sheetView workbookViewId="0">` +
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`
)

// The styles of cells, by their places in the list. A number with n places has placesStyle+n.
const (
	plainStyle = iota
	headerStyle
	// literalStyle keeps a text from turning into a formula when it is edited.
	literalStyle
	dateStyle
	timeStyle
	millisStyle
	placesStyle
)

func fixedParts() [][2]string {
	return [][2]string{
		{"[Content_Types].xml", `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + contentTypes + `sheet.main+xml"/>` +
			`<Override PartName="/` + sheetPart + `" ContentType="` + contentTypes + `worksheet+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + contentTypes + `styles+xml"/></Types>`},
		{"_rels/.rels", relationsTag + `<Relationship Id="rId1" Type="` + relationTypes + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook ` + mainNamespace + ` xmlns:r="` + relationTypes + `"><bookViews><workbookView/></bookViews>` +
			`<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", relationsTag +
			`<Relationship Id="rId1" Type="` + relationTypes + `/worksheet" Target="worksheets/sheet1.xml"/>` +
			`<Relationship Id="rId2" Type="` + relationTypes + `/styles" Target="styles.xml"/></Relationships>`},
		{"xl/styles.xml", styles()},
	}
}

func styles() string {
	const firstCustom = 164
	codes := []string{`yyyy\-mm\-dd`, `yyyy\-mm\-dd\ hh:mm:ss`, `yyyy\-mm\-dd\ hh:mm:ss.000`, "0"}
	for places := 1; places <= keptDigits; places++ {
		codes = append(codes, "0."+strings.Repeat("0", places))
	}
	var formats, cells strings.Builder
	for i, code := range codes {
		fmt.Fprintf(&formats, `<numFmt numFmtId="%d" formatCode="%s"/>`, firstCustom+i, code)
		fmt.Fprintf(&cells, `<xf numFmtId="%d" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`, firstCustom+i)
	}
	return fmt.Sprintf(`<styleSheet %s><numFmts count="%d">%s</numFmts>`+
		`<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>`+
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>`+
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>`+
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>`+
		`<cellXfs count="%d"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>`+
		`<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1" quotePrefix="1"/>`+
		`<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" quotePrefix="1"/>%s</cellXfs>`+
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`,
		mainNamespace, len(codes), &formats, dateStyle+len(codes), &cells)
}
