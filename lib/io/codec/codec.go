// Package codec is the table of compression formats, which files of any other format may be wrapped in.
// It has the code of gzip and deflate. That of the others is a heavy part, in the package extra.
package codec

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/io/files"
)

// Codec is a compression format. One with no Code is known only so that it is refused.
type Codec struct {
	Name string
	// Extensions has first the one that part files get.
	Extensions []string
	// Magic lists the ways in which a file may start.
	Magic []string
	// HadoopClasses are the classes that write the same files, without their Java package.
	HadoopClasses []string
	// Joining says whether the streams of several encoders may follow each other in one file.
	Joining Joining
	// HasLargeWindow says that one decoder may need much memory, so that files are decoded one at a time.
	HasLargeWindow bool
	Code           *heavy.Part[Code]
}

// Joining is how well a codec's readers take a file of several streams.
type Joining int

const (
	// JoinsWell lets the pieces of a file be compressed side by side.
	JoinsWell Joining = iota
	// JoinsIfNeeded is for a codec of which Hadoop and we read every stream, but some other programs only the first.
	JoinsIfNeeded
	// NeverJoins is for an archive.
	NeverJoins
)

// Code reads and writes one codec.
type Code struct {
	// NewReader takes zeros after the data for padding. If the reader is an io.Closer, closing it may wait for r.
	NewReader func(r *bufio.Reader) (io.Reader, error)
	// NewEncoder is given the name that the file would have unpacked, if that is known.
	NewEncoder func(name string) Encoder
	// MemberLength, if set, returns the length of the stream that data starts with, without decoding it.
	// That is 0 if data is too short, and -1 if the stream does not tell it.
	MemberLength func(data []byte) int
	// Threads is how many one reader keeps busy, if that is several. Cutting the data pays only with more.
	Threads int
}

// The codecs that are read and written.
var (
	Gzip = &Codec{
		Name: "gzip", Extensions: []string{".gz"}, Magic: []string{"\x1f\x8b\x08"}, HadoopClasses: []string{"GzipCodec"},
		Code: heavy.Builtin(gzipCode),
	}
	Deflate = &Codec{
		Name: "deflate", Extensions: []string{".deflate"}, HadoopClasses: []string{"DefaultCodec", "DeflateCodec"},
		Joining: JoinsIfNeeded, Code: heavy.Builtin(deflateCode),
	}
	Zstd = &Codec{
		Name: "zstd", Extensions: []string{".zst", ".zstd"}, Magic: append(skippableFrames(), ZstdMagic), HadoopClasses: []string{"ZStandardCodec"},
		HasLargeWindow: true, Code: heavy.NewPart[Code]("zstd", ".zst"),
	}
	Bzip2 = &Codec{
		Name: "bzip2", Extensions: []string{".bz2", ".bz"}, HadoopClasses: []string{"BZip2Codec"},
		Magic: withEachByte("BZh", '1', '9', "1AY&SY", "\x17rE8P\x90"), // a first block, or the end of an empty stream
		Code:  heavy.NewPart[Code]("bzip2", ".bz", "multistorage"),
	}
	XZ = &Codec{
		Name: "xz", Extensions: []string{".xz"}, Magic: []string{"\xfd7zXZ\x00"},
		HasLargeWindow: true, Code: heavy.NewPart[Code]("xz", ".xz"),
	}
	LZ4 = &Codec{
		Name: "lz4", Extensions: []string{".lz4"}, Magic: append(skippableFrames(), LZ4Magic),
		Code: heavy.NewPart[Code]("lz4", ".lz4"),
	}
	Snappy = &Codec{
		Name: "Snappy", Extensions: []string{".snappy"}, HadoopClasses: []string{"SnappyCodec"},
		Code: heavy.NewPart[Code]("Snappy", ".snappy"),
	}
	FramedSnappy = &Codec{
		Name: "framed Snappy", Extensions: []string{".sz"}, Magic: []string{FramedSnappyMagic},
		Code: heavy.NewPart[Code]("framed Snappy", ".sz"),
	}
	Zip = &Codec{
		Name: "zip", Extensions: []string{".zip"}, Magic: []string{ZipMagic, "PK\x05\x06"},
		Joining: NeverJoins, Code: heavy.NewPart[Code]("zip", ".zip"),
	}
)

// Workbook decodes an xlsx file to its first sheet's CSV, for a small command that finds one too late to exec.
// No extension or magic selects it, so it is not in All.
var Workbook = &Codec{Name: "xlsx", Code: heavy.NewPart[Code]("reading xlsx", "xlsx")}

// Tar is refused. Its magic is not at the start: see IsTar.
var Tar = &Codec{Name: "tar", Extensions: []string{".tar", ".tgz", ".tbz2", ".txz"}}

// All is the table. Of two codecs with the same magic the earlier is taken, unless the file's name says the other.
var All = []*Codec{
	Gzip, Deflate, Zstd, Bzip2, XZ, LZ4, Snappy, FramedSnappy, Zip, Tar,
	{Name: "lzo", Extensions: []string{".lzo", ".lzo_deflate"}, Magic: []string{"\x89LZO\x00\r\n\x1a\n"}},
	{Name: "brotli", Extensions: []string{".br"}},
	{Name: "7z", Extensions: []string{".7z"}, Magic: []string{"7z\xbc\xaf\x27\x1c"}},
	{Name: "rar", Extensions: []string{".rar"}, Magic: []string{"Rar!\x1a\x07"}},
	{Name: "compress (.Z)", Extensions: []string{".z"}, Magic: withEachByte("\x1f\x9d", 0x89, 0x90, "")},
	{Name: "lzip", Extensions: []string{".lz"}, Magic: []string{"LZIP\x01"}},
	{Name: "lzma", Extensions: []string{".lzma"}, Magic: []string{"\x5d\x00\x00\x80\x00\xff\xff"}},
	{Name: "legacy lz4", Magic: []string{"\x02\x21\x4c\x18"}},
}

// The starts of frames.
const (
	ZstdMagic         = "\x28\xb5\x2f\xfd"
	ZipMagic          = "PK\x03\x04"
	LZ4Magic          = "\x04\x22\x4d\x18"
	FramedSnappyMagic = "\xff\x06\x00\x00sNaPpY"
)

// skippableFrames are the starts of the frames in which zstd and lz4 carry other programs' notes.
func skippableFrames() []string { return withEachByte("", 0x50, 0x5f, "\x2a\x4d\x18") }

// withEachByte returns the strings of a prefix, any byte from first to last, and any of the suffixes.
func withEachByte(prefix string, first, last byte, suffixes ...string) (all []string) {
	for b := first; b <= last; b++ {
		for _, suffix := range suffixes {
			all = append(all, prefix+string([]byte{b})+suffix)
		}
	}
	return all
}

// TarHeadBytes is how much of a file IsTar needs.
const TarHeadBytes = 263

// IsTar reports whether a file starts with a tar header.
func IsTar(head []byte) bool {
	return len(head) >= TarHeadBytes && string(head[257:262]) == "ustar" && slices.Contains(head[:257], 0)
}

func find(matches func(*Codec) bool) *Codec {
	if matches(Workbook) {
		return Workbook
	}
	i := slices.IndexFunc(All, matches)
	if i >= 0 {
		return All[i]
	}
	return nil
}

// Named returns the codec that a path's extension stands for, or nil.
func Named(path string) *Codec {
	extension := strings.ToLower(files.Ext(path))
	return find(func(c *Codec) bool { return slices.Contains(c.Extensions, extension) })
}

// OfHadoopClass returns the codec that writes what one of Hadoop's classes does.
func OfHadoopClass(class string) (*Codec, error) {
	var choices []string
	for _, c := range All {
		if slices.Contains(c.HadoopClasses, strings.TrimPrefix(class, "org.apache.hadoop.io.compress.")) {
			return c, nil
		}
		choices = append(choices, c.HadoopClasses...)
	}
	return nil, fmt.Errorf("'%s', but must be one of Hadoop's %s", class, strings.Join(choices, ", "))
}

// supportedExtensions lists an extension for each codec that we have.
func supportedExtensions() string {
	var extensions []string
	for _, c := range All {
		if c.Code != nil {
			extensions = append(extensions, c.Extensions[0])
		}
	}
	return strings.Join(extensions, " ")
}

// Refusal says why a codec with no Code is not read.
func (c *Codec) Refusal() error {
	return fmt.Errorf("it is %s data; unpack it first, or use one of %s", c.Name, supportedExtensions())
}

// CheckWritable refuses a path whose name says a codec that we cannot write.
func CheckWritable(path string) error {
	c := Named(path)
	if c != nil && Named(TrimExtension(path)) == Tar {
		c = Tar
	}
	if c == nil {
		return nil
	}
	if c.Code == nil {
		return fmt.Errorf("cannot write %s: %s is not built in; use one of %s", path, c.Name, supportedExtensions())
	}
	if _, err := c.Code.Get(); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// TrimExtension returns a path without the extension of its codec.
func TrimExtension(path string) string {
	if Named(path) == nil {
		return path
	}
	return strings.TrimSuffix(files.WithoutQuery(path), files.Ext(path))
}
