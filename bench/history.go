package main

import (
	"io"
	"time"
)

// These are the inputs of the joins by time and by network, and of the comparison of two exports.

const (
	networkCount = 60_000
	stockSchema  = "item:long, category:chararray, colour:chararray, held:int"
)

// offer changes a price at a time among those of the orders. No two offers have the same time.
func offer(w io.Writer, s *shop, row int) {
	put(w, "%s\t%s\t%d\n", s.pick(categories), s.clock(row*20).Format(time.RFC3339), s.IntN(40))
}

func visit(w io.Writer, s *shop, _ int) {
	put(w, "10.%d.%d.%d\t%d\n", s.IntN(256), s.IntN(256), s.IntN(256), 200+s.IntN(90_000))
}

// network gives each /16 of the visits, and then most of the /24s in those.
func network(w io.Writer, _ *shop, row int) {
	if row < 256 {
		put(w, "10.%d.0.0/16\tisp-%d\n", row, row)
		return
	}
	put(w, "10.%d.%d.0/24\tfirm-%d\n", row/256, row%256, row)
}

func stock(w io.Writer, _ *shop, row int) { putStock(w, row, 0) }

// recount is stock in another order, with one count in fifty changed.
func recount(w io.Writer, s *shop, row int) { putStock(w, s.shuffled[row], s.IntN(50)/49) }

func putStock(w io.Writer, item, change int) {
	put(w, "%d\t%s\t%s\t%d\n", firstID+item, categories[item%len(categories)], colours[item%len(colours)], item*7919%500+change)
}
