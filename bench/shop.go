package main

import (
	"io"
	"math/rand/v2"
	"strings"
	"time"
)

// A shop makes up the records of a web shop.
type shop struct {
	*rand.Rand
	orders   int
	popular  *rand.Zipf
	shuffled []int
	words    []string
}

const (
	skuCount  = 50_000
	wordCount = 20_000
	firstID   = 10_000_000
)

var (
	categories = strings.Fields("audio baby bikes books cameras camping coffee crafts games garden health kitchen " +
		"lamps music office pets phones shoes sports tea tools toys travel watches")
	cities = strings.Split("Aarhus,Accra,Bogotá,Cairo,Córdoba,Denver,Düsseldorf,Gdańsk,Göteborg,Hanoi,Kraków,Lagos,Leeds,Lyon,"+
		"Málaga,Montréal,Nairobi,New York,Perth,Pune,Québec,Reykjavík,São Paulo,Tromsø,Zürich,Αθήνα,Київ,София,大阪,서울", ",")
	channels = []string{"web", "web", "web", "app", "app", "store"}
	tiers    = []string{"basic", "basic", "silver", "gold", "trade"}
	carriers = []string{"post", "courier", "locker", "freight"}
	colours  = strings.Fields("black blue brown green grey orange pink red white yellow")
	// Every letter here has a one-letter capital, so that all the tools agree on upper case.
	scripts = [][]string{
		strings.Fields("ba co de fi gu han is jo ke lum mo ne or pa ri so tu ve wil za"),
		strings.Fields("ba cé de fi gü hån is jø ke lum mo ñe ör pa ri šo tu ve wił ża"),
		strings.Fields("ба во го да же зи ка ло ми на от пе ра со ту фи ха це ша ю"),
		strings.Fields("あ か さ た な は ま や ら わ 山 川 田 空 海 花 雪 風 月 星"),
	}
	opening = time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)
)

func newShop(random *rand.Rand, orders int) *shop {
	s := &shop{Rand: random, orders: orders, popular: rand.NewZipf(random, 1.1, 4, wordCount-1), shuffled: random.Perm(orders)}
	for i := range wordCount {
		syllables := scripts[max(0, i%6-2)] // half of the words are ASCII
		s.words = append(s.words, s.pick(syllables)+s.pick(syllables)+s.pick(syllables))
	}
	return s
}

func customerCount(orders int) int { return max(orders/8, 10) }

func (s *shop) pick(choices []string) string { return choices[s.IntN(len(choices))] }

func (s *shop) word() string { return s.words[s.popular.Uint64()] }

// clock gives times that rise with the row, as in a log.
func (s *shop) clock(row int) time.Time {
	return opening.Add(time.Duration(row) * 1300 * time.Millisecond)
}

// order gives the fields of orderSchema. A third of the orders are for one sku, and the price is in two parts
// that never end in 0, so that a tool that reads it as a number prints the same text.
func (s *shop) order(row int, betweenWords string) []any {
	sku := 0
	if s.IntN(3) > 0 {
		sku = s.IntN(skuCount)
	}
	note := s.word() + betweenWords + s.word() + " " + s.word()
	return []any{
		firstID + row, s.clock(row).Format(time.RFC3339), s.IntN(customerCount(s.orders)), sku, s.pick(categories), s.pick(cities),
		s.pick(channels), 1 + s.IntN(9), s.IntN(400), s.IntN(10)*10 + 1 + s.IntN(9), 20 + s.IntN(30_000), note,
	}
}

func orderTSV(w io.Writer, s *shop, row int) {
	put(w, "%d\t%s\tcu-%d\tP%05d\t%s\t%s\t%s\t%d\t%d.%02d\t%d\t%s\n", s.order(row, " ")...)
}

func orderCSV(w io.Writer, s *shop, row int) {
	format, between := "%d,%s,cu-%d,P%05d,%s,%s,%s,%d,%d.%02d,%d,%s\n", " "
	if s.IntN(4) == 0 {
		format, between = "%d,%s,cu-%d,P%05d,%s,%s,%s,%d,%d.%02d,%d,\"%s\"\n", s.pick([]string{", ", ", ", ` 12"" `})
	}
	put(w, format, s.order(row, between)...)
}

func orderJSON(w io.Writer, s *shop, row int) {
	put(w, `{"id":%d,"placed":"%s","customer":"cu-%d","item":{"sku":"P%05d","category":"%s"},"city":"%s","channel":"%s",`+
		`"qty":%d,"price":%d.%02d,"grams":%d,"note":"%s"}`+"\n", s.order(row, s.pick([]string{" ", " ", " ", ` 12\" `}))...)
}

// customer starts a tenth of the way in, so that both sides of a join have rows with no match.
func customer(w io.Writer, s *shop, row int) {
	put(w, "cu-%d\t%s\t%d\n", row+customerCount(s.orders)/10, s.pick(tiers), 2005+s.IntN(21))
}

func parcel(w io.Writer, s *shop, row int) {
	put(w, "%d\t%s\t%d\n", firstID+s.shuffled[row], s.pick(carriers), 4+s.IntN(200))
}

func edge(w io.Writer, s *shop, _ int) { put(w, "%d\t%d\n", s.IntN(100_000), s.IntN(1_000_000)) }

func survey(w io.Writer, s *shop, _ int) {
	for range surveyFields - 1 {
		put(w, "%d\t", s.IntN(200))
	}
	put(w, "%d\n", s.IntN(200))
}

// download has long keys, whose first 50 bytes are the same.
func download(w io.Writer, s *shop, _ int) {
	n := s.IntN(customerCount(s.orders))
	put(w, "https://downloads.shop.example/catalogue/2026/spring/%s/%s/high-resolution/product-photograph-%08d.jpeg\t%d\n",
		categories[n%len(categories)], colours[n%len(colours)], n, s.IntN(5_000_000))
}

func product(w io.Writer, s *shop, row int) {
	tags := make([]string, 1+s.IntN(5))
	for i := range tags {
		tags[i] = s.pick(categories)
	}
	put(w, "%d\t[size#%d,colour#%s,origin#%s]\t{(%s)}\n", firstID+row, 30+s.IntN(20), s.pick(colours), s.pick(cities), strings.Join(tags, "),("))
}

var (
	statuses = strings.Fields("200 200 200 200 200 200 200 304 304 302 404 500")
	methods  = strings.Fields("GET GET GET GET POST PUT")
	agents   = []string{
		"Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
		"Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148",
		"curl/8.5.0",
	}
)

func (s *shop) request(w io.Writer, row int) {
	put(w, `10.%d.%d.%d - - [%s] "%s /shop/%s/P%05d HTTP/1.1" %s %d`, s.IntN(4), s.IntN(64), s.IntN(256), s.clock(row).Format("02/Jan/2006:15:04:05 -0700"),
		s.pick(methods), s.pick(categories), s.popular.Uint64(), s.pick(statuses), 200+s.IntN(90_000))
}

func commonLog(w io.Writer, s *shop, row int) {
	s.request(w, row)
	put(w, "\n")
}

func combinedLog(w io.Writer, s *shop, row int) {
	s.request(w, row)
	put(w, ` "https://shop.example/%s" "%s"`+"\n", s.pick(categories), s.pick(agents))
}

func systemLog(w io.Writer, s *shop, row int) {
	put(w, "%s till-%d %sd[%d]: session %d for cu-%d ended in state %s\n", s.clock(row).Format(time.Stamp), s.IntN(40), s.pick(categories),
		300+s.IntN(30_000), s.IntN(1_000_000), s.IntN(100_000), s.pick(colours))
}

func serviceLog(w io.Writer, s *shop, row int) {
	put(w, `time=%s level=%s msg="%s %s" route=/shop/%s status=%s took=%d trace=%016x`+"\n", s.clock(row).Format(time.RFC3339),
		s.pick([]string{"info", "info", "info", "warn", "error"}), s.word(), s.word(), s.pick(categories), s.pick(statuses), s.IntN(900), s.Uint64())
}
