package pigjoin

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"pigpipe/test/model"
)

// nearRow has a key, a time or an address or a network, and a field of its own. The first two may be null.
type nearRow struct {
	key, order, own string
	time            int
	network         netip.Prefix
}

func (r nearRow) line() string { return r.key + "\t" + r.order + "\t" + r.own }

// checkNearest joins rows that draw completes. matches picks a left row's partners among the right rows of its key.
func checkNearest(t *model.Trial, options func(keys string) []string, draw func(row *nearRow, isRight bool), matches func(left nearRow, right []nearRow) []nearRow) {
	keys := model.OneOf(t, "keys", 0, 1, 40)
	var sides [2][]nearRow
	var files []string
	for side, rows := range []int{model.OneOf(t, "left", 0, 5, 60), model.OneOf(t, "right", 0, 5, 200, 1500)} {
		var lines []string
		for i := range rows {
			row := nearRow{key: fmt.Sprint("k", t.Random.IntN(max(keys, 1))), own: strconv.Itoa(i) + strings.Repeat("x", t.Random.IntN(900))}
			draw(&row, side == 1)
			switch t.Random.IntN(20) {
			case 0:
				row.order = ""
			case 1:
				row.key = ""
			}
			sides[side], lines = append(sides[side], row), append(lines, row.line())
		}
		files = append(files, t.Write(strconv.Itoa(side), lines))
		if side == 1 && rapid.Bool().Draw(t.T, "pipe") {
			t.Stdin, files[side] = lines, "-"
		}
	}
	kind := model.OneOf(t, "kind", "", "left", "right", "full", "semi", "anti")
	var want []string
	matched := map[string]bool{}
	for _, left := range sides[0] {
		found := matches(left, slices.DeleteFunc(slices.Clone(sides[1]), func(right nearRow) bool {
			return left.order == "" || right.order == "" || keys > 0 && (left.key == "" || left.key != right.key)
		}))
		switch {
		case kind == "semi" && len(found) > 0, kind == "anti" && len(found) == 0:
			want = append(want, left.line())
		case kind == "semi" || kind == "anti":
		case len(found) == 0 && (kind == "left" || kind == "full"):
			want = append(want, left.line()+"\t\t\t")
		default:
			for _, right := range found {
				want, matched[right.own] = append(want, left.line()+"\t"+right.line()), true
			}
		}
	}
	for _, right := range sides[1] {
		if !matched[right.own] && (kind == "right" || kind == "full") {
			want = append(want, "\t\t\t"+right.line())
		}
	}
	args := append(options(strings.Repeat("k", min(keys, 1))), "-s", "k, at, own", "--memory", model.OneOf(t, "memory", "1M", "1G"))
	if kind != "" {
		args = append(args, "--"+kind)
	}
	t.Expect(t.Run("pigjoin", append(args, files...)...), want)
}

func TestAsOfMatchesAModel(t *testing.T) {
	t.Parallel()
	spellings := []func(n int) string{
		func(n int) string { return strconv.FormatFloat(float64(n)/4, 'f', -1, 64) },
		func(n int) string { return strconv.Itoa(1_700_000_000_000 + 250*n) },
		func(n int) string {
			return time.UnixMilli(int64(1_700_000_000_000 + 250*n)).In(time.FixedZone("", n%3*3600)).Format(time.RFC3339Nano)
		},
	}
	model.Check(t, func(t *model.Trial) {
		spelling := model.OneOf(t, "spellings", [2]int{0, 0}, [2]int{1, 1}, [2]int{2, 2}, [2]int{1, 2}, [2]int{2, 1})
		options := func(keys string) []string {
			if keys == "" {
				return []string{"--asof", "at"}
			}
			return []string{"--asof", "at", "--by", keys}
		}
		draw := func(row *nearRow, isRight bool) {
			row.time = t.Random.IntN(600) - 300
			row.order = spellings[spelling[0]](row.time)
			if isRight {
				row.order = spellings[spelling[1]](row.time)
			}
		}
		checkNearest(t, options, draw, func(left nearRow, right []nearRow) (latest []nearRow) {
			for _, row := range right {
				if row.time <= left.time && (latest == nil || row.time >= latest[0].time) {
					latest = []nearRow{row}
				}
			}
			return latest
		})
	})
}

func TestNetworksMatchAModel(t *testing.T) {
	t.Parallel()
	model.Check(t, func(t *model.Trial) {
		options := func(keys string) []string {
			return []string{"--cidr", "--by", strings.TrimPrefix(keys+",at", ",")}
		}
		draw := func(row *nearRow, isRight bool) {
			// Few bits vary, so that networks nest and repeat.
			var octets [16]byte
			for _, i := range []int{0, 3, 7, 8, 15} {
				octets[i] = byte(t.Random.IntN(256)) & 0x83
			}
			address := netip.AddrFrom16(octets)
			if t.Random.IntN(2) == 0 {
				address = netip.AddrFrom4([4]byte(octets[:4]))
			}
			row.network, row.order = netip.PrefixFrom(address, address.BitLen()), address.String()
			if isRight && t.Random.IntN(50) > 0 {
				row.network = netip.PrefixFrom(address, t.Random.IntN(address.BitLen()+1))
				row.order = row.network.String()
			}
		}
		checkNearest(t, options, draw, func(left nearRow, right []nearRow) []nearRow {
			right = slices.DeleteFunc(right, func(row nearRow) bool { return !row.network.Contains(left.network.Addr()) })
			bits := 0
			for _, row := range right {
				bits = max(bits, row.network.Bits())
			}
			return slices.DeleteFunc(right, func(row nearRow) bool { return row.network.Bits() < bits })
		})
	})
}

func TestDiffMatchesAModel(t *testing.T) {
	t.Parallel()
	type row struct {
		id   int
		text string
	}
	type change struct {
		row
		sign string
	}
	model.Check(t, func(t *model.Trial) {
		ids, counts := model.OneOf(t, "ids", 1, 20, 3000), map[row]int{}
		args := []string{"--diff", "--on", "id", "-H", "--memory", model.OneOf(t, "memory", "1M", "1G")}
		for side, lines := range [][]string{{"id\ttext"}, {"text\tid"}} {
			for range model.OneOf(t, "rows", 0, 30, 2000) {
				r := row{t.Random.IntN(ids), strings.Repeat(`x\`, 30*t.Random.IntN(3))}
				counts[r] += 2*side - 1
				cells := []string{strconv.Itoa(r.id), r.text}
				lines = append(lines, cells[side]+"\t"+cells[1-side])
			}
			args = append(args, t.Write(strconv.Itoa(side), lines))
		}
		var changes []change
		for r, count := range counts {
			changes = append(changes, slices.Repeat([]change{{r, "-"}}, max(-count, 0))...)
			changes = append(changes, slices.Repeat([]change{{r, "+"}}, max(count, 0))...)
		}
		slices.SortFunc(changes, func(a, b change) int {
			return cmp.Or(a.id-b.id, strings.Compare(b.sign, a.sign), strings.Compare(a.text, b.text))
		})
		want := []string{"change\tid\ttext"}
		for _, c := range changes {
			want = append(want, fmt.Sprint(c.sign, "\t", c.id, "\t", c.text))
		}
		t.Expect(t.Run("pigjoin", args...), want)
	})
}
