package builtin

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unsafe"

	"pigpipe/lib/base/digest"
	"pigpipe/lib/base/heavy"
	"pigpipe/lib/lang/schema"
)

func digestFuncs() []Func {
	hash := func(name, title, result string, part *heavy.Part[digest.Func]) Func {
		return Func{
			Name: name, Params: "text", Help: "The " + title + " hash of the text's bytes, in hexadecimal. An empty field stays null.",
			Example: "SUBSTRING(" + name + `("abc"), 0, 12)`, Result: result,
			Forms: forms(Form{Refine: func(call *Call, form *Form) error {
				sum, err := part.Get()
				if err != nil {
					return err
				}
				*form = encoder(func(a *Args, text string) []byte {
					raw := state[[]byte](a)
					*raw = sum((*raw)[:0], bytesOf(text))
					return hex.AppendEncode(a.Scratch(), *raw)
				})
				return takeAsText(call, form)
			}}.takes(schema.Any)),
		}
	}
	return []Func{
		hash("MD5", "MD5", "900150983cd2", digest.MD5),
		hash("SHA1", "SHA-1", "a9993e364706", digest.SHA1),
		hash("SHA256", "SHA-256", "ba7816bf8f01", digest.SHA256),
		{
			Name: "BASE64", Params: "text", Help: "The text's bytes in Base64.", Example: `BASE64("pig")`, Result: "cGln",
			Forms: forms(encoder(func(a *Args, text string) []byte {
				return base64.StdEncoding.AppendEncode(a.Scratch(), bytesOf(text))
			}).refinedBy(takeAsText)),
		},
		{
			Name: "FROM_BASE64", Params: "text", Help: "The text that Base64 stands for. It also reads the alphabet of URLs, and needs no padding.",
			Example: `FROM_BASE64("cGln")`, Result: "pig", Forms: forms(lift1(fromBase64)),
		},
	}
}

// encoder returns the form of an encoding. Its result is never auto, since one that is all digits is still no number.
// An empty field stays null: with a hash, missing values would count as present, and would join with each other.
func encoder(encode func(*Args, string) []byte) Form {
	form := lift1(func(a *Args, text string) (string, bool) {
		if text == "" && a.call.Args[0].Kind == schema.Auto {
			return "", false
		}
		return a.Keep(encode(a, text)), true
	}).takes(schema.Any)
	form.KeepsType = true
	return form
}

// bytesOf returns the bytes of text, which must not be changed.
func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

func fromBase64(a *Args, text string) (string, bool) {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(text, "-_") {
		encoding = base64.RawURLEncoding
	}
	decoded, err := encoding.AppendDecode(a.Scratch(), bytesOf(strings.TrimRight(text, "=\r\n")))
	if err != nil {
		a.unreadable(0, "Base64")
		return "", false
	}
	return a.Keep(decoded), true
}
