package number

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestDecimalsAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var all strings.Builder
	var ends []int
	for range 50000 {
		for range random.IntN(19) {
			alphabet := "0123456789"
			if random.IntN(8) == 0 {
				alphabet = "...--+e /:\x00\xb0"
			}
			all.WriteByte(alphabet[random.IntN(len(alphabet))])
		}
		ends = append(ends, all.Len())
	}
	// The texts lie side by side, so some are at the end of a page.
	texts, start := make([]string, len(ends)), 0
	for i, end := range ends {
		texts[i], start = all.String()[start:end], end
	}
	plain := regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)$`)
	for _, parse := range []func([]string, []int64, []int8) int{parseDecimals, parseDecimalsPortable} {
		d := Decimals{make([]int64, len(texts)), make([]int8, len(texts))}
		unread := parse(texts, d.Digits, d.Scales)
		floats := make([]float64, len(texts)-3)
		d.Floats(floats)
		for i, text := range texts {
			if i < len(floats) && floats[i] != d.Float(i) {
				t.Fatalf("%q gives %v among the Floats", text, floats[i])
			}
			fits := len(text) <= maxShortDecimal && plain.MatchString(text)
			if d.Scales[i] == Unread {
				unread--
				if fits && (isShort(text[1:]) || len(text) > 8) && isShort(text[:1]) {
					t.Fatalf("%q was not read", text)
				}
				continue
			}
			whole, fraction, hasPoint := strings.Cut(text, ".")
			digits, _ := strconv.ParseInt(whole+fraction, 10, 64)
			f, _ := strconv.ParseFloat(text, 64)
			if scale := len(fraction) - Bit(!hasPoint); !fits || d.Digits[i] != digits || int(d.Scales[i]) != scale || d.Float(i) != f {
				t.Fatalf("%q was read as %d with scale %d", text, d.Digits[i], d.Scales[i])
			}
		}
		if unread != 0 {
			t.Errorf("the count of unread texts is off by %d", unread)
		}
	}
}

func TestSetSmallAgreesWithDecimal(t *testing.T) {
	operand := func(t *rapid.T) Decimals {
		most := int64(powersOfTen[rapid.IntRange(0, 18).Draw(t, "digits")])
		return Decimals{[]int64{rapid.Int64Range(-most, most).Draw(t, "n")}, []int8{rapid.Int8Range(Unread, maxScale).Draw(t, "scale")}}
	}
	exact := map[byte]func(Decimal, Decimal) (Decimal, bool){'+': Decimal.Plus, '-': Decimal.Minus, '*': Decimal.Times}
	rapid.Check(t, func(t *rapid.T) {
		xs, ys, zs := operand(t), operand(t), Decimals{make([]int64, 1), make([]int8, 1)}
		first := func(d Decimals) Decimal { return Decimal{d.Digits[0], int(max(d.Scales[0], 0))} }
		for op, apply := range exact {
			if !zs.SetSmall(op, xs, ys) {
				continue
			}
			isUnread := xs.Scales[0] == Unread || ys.Scales[0] == Unread
			isWhole := xs.Scales[0] == NoPoint && ys.Scales[0] == NoPoint
			want, fits := apply(first(xs), first(ys))
			if isUnread != (zs.Scales[0] == Unread) || isWhole != (zs.Scales[0] == NoPoint) || !isUnread && (!fits || want.trimmed() != first(zs).trimmed()) {
				t.Fatalf("%v %c %v gave %v, not %v", xs, op, ys, zs, want)
			}
		}
	})
}
