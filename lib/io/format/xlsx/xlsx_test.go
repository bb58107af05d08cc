package xlsx

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"pigpipe/lib/io/format/dataset/datasettest"
	"pigpipe/lib/io/format/load"
)

func readSheet(data []byte, sheet string) (string, error) {
	rows, err := Open(bytes.NewReader(data), load.SheetRequest{Sheet: sheet})
	if err != nil {
		return "", err
	}
	defer func() { _ = rows.Close() }()
	text, err := io.ReadAll(io.LimitReader(rows, 1<<20))
	return string(text), err
}

func read(data []byte) (string, error) { return readSheet(data, "") }

// The sample is XlsxWriter's, and counts its days from 1904.
func TestSample(t *testing.T) {
	data := datasettest.Sample(t, "sales.xlsx")
	got, err := readSheet(data, "2")
	if want := "\nSales in the first quarter\n\ncity,day,n\nAyr,2024-03-04,0.1\n007,2024-03-05,2.25\nTotal,,2.35\n"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	datasettest.Damage(t, data, read)
}

// workbookOf returns one of ours with other XML for the sheet, and for the styles' part as shared strings.
func workbookOf(sheet, shared string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, part := range append(fixedParts(), [2]string{sheetPart, sheet}) {
		if shared != "" && part[0] == "xl/styles.xml" {
			part[1] = shared
		} else if shared != "" {
			part[1] = strings.ReplaceAll(part[1], `/styles"`, `/sharedStrings"`)
		}
		w, _ := archive.Create(part[0])
		_, _ = io.WriteString(w, part[1])
	}
	_ = archive.Close()
	return out.Bytes()
}

var sheets = map[string]string{
	`<x:row r = '2'><x:c><x:v>0.10000000000000001</x:v></x:c><x:c r="C2" a=">"><x:v>1.5E+3</x:v></x:c></x:row>`:         "\n0.1,,1500\n",
	`<row><c s="3"><v>59</v></c><c s="3"><v>60</v></c><c s="3"><v>61</v></c><c s="4"><v>61</v></c></row>`:               "1900-02-28,1900-02-29,1900-03-01,1900-03-01T00:00:00\n",
	`<row><c t="inlineStr"><is><t>a<!-- > -->&#x41;<![CDATA[<&>]]>_xD83D__xDE00_</t><rPh><t>b</t></rPh></is></c></row>`: "aA<&>😀\n",
	`<row><c t="str"><f>A1</f><v></v></c><c t="e"><f>1/0</f><v>#DIV/0!</v></c><c><f>1&lt;2</f></c></row>`:               ",#DIV/0!,=1<2\n",
}

func TestCells(t *testing.T) {
	for sheet, want := range sheets {
		got, err := read(workbookOf(sheet, ""))
		if got != want || err != nil {
			t.Errorf("%s: got %q, %v", sheet, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, data := range map[string][]byte{
		"not well formed":      workbookOf(`<sheetData><row><c><v>1`, ""),
		"does not exist":       workbookOf(`<row><c t="s"><v>1</v></c></row>`, "<si/>"),
		"outside the sheet":    workbookOf(`<row><c r="ZZZZZZ1"><v>1</v></c></row>`, ""),
		"number is out of":     workbookOf(`<row r="99999999999"/>`, ""),
		"more than a megabyte": workbookOf("<v>"+strings.Repeat(" ", 5<<20), ""),
		"needs more than":      workbookOf("", strings.Repeat("<si><t>"+strings.Repeat("a", 1<<16)+"</t></si>", 300)),
	} {
		if _, err := read(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzSheet(f *testing.F) {
	for sheet := range sheets {
		f.Add(sheet, "")
		f.Add(sheet, "<si><r><t>a</t></r></si>")
	}
	f.Fuzz(func(_ *testing.T, sheet, shared string) { _, _ = read(workbookOf(sheet, shared)) })
}

func FuzzRead(f *testing.F) {
	f.Add(datasettest.Sample(f, "sales.xlsx"))
	f.Fuzz(func(_ *testing.T, data []byte) { _, _ = read(data) })
}

func TestStyleOfCode(t *testing.T) {
	for code, want := range map[string]numberStyle{
		"0 USD": 0, "USD 0.00": 0, `0.0 "days"`: 0, "mm:ss.00": showsClock, "hh:mm:ss,000": showsClock, "[$-409]d-mmm-yy;@": showsDate,
	} {
		if got := styleOfCode(code); got != want {
			t.Errorf("%s has the style %d, want %d", code, got, want)
		}
	}
}
