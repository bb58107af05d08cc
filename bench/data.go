package main

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// A dataFile is one generated input.
type dataFile struct {
	name   string
	schema string // as in Pig; a file that has one is a table, which queries call by the stem of its name
	rows   int
	header string
	write  func(w io.Writer, s *shop, row int)
}

const (
	orderSchema = "id:long, placed:chararray, customer:chararray, sku:chararray, category:chararray, city:chararray, " +
		"channel:chararray, qty:int, price:double, grams:long, note:chararray"
	surveyFields = 200
)

// dataFiles lists the inputs for a number of orders. The other counts make files of about the same size.
func dataFiles(orders int) []dataFile {
	answers := make([]string, surveyFields)
	for i := range answers {
		answers[i] = fmt.Sprintf("q%d:int", i)
	}
	const csvHeader = "id,placed,customer,sku,category,city,channel,qty,price,grams,note\n"
	return []dataFile{
		{name: "orders.tsv", schema: orderSchema, rows: orders, write: orderTSV},
		{name: "archive.tsv.gz", schema: orderSchema, rows: orders / 2, write: orderTSV},
		{name: "thousand.tsv", schema: orderSchema, rows: 1000, write: orderTSV},
		{name: "ten.tsv", schema: orderSchema, rows: 10, write: orderTSV},
		{name: "export.csv", rows: orders, header: csvHeader, write: orderCSV},
		{name: "export.jsonl", rows: orders / 2, write: orderJSON},
		{name: "customers.tsv", schema: "customer:chararray, tier:chararray, since:int", rows: customerCount(orders), write: customer},
		{name: "parcels.tsv", schema: "id:long, carrier:chararray, hours:int", rows: orders * 4 / 5, write: parcel},
		{name: "edges.tsv", schema: "src:long, dst:long", rows: orders * 5, write: edge},
		{name: "survey.tsv", schema: strings.Join(answers, ", "), rows: orders / 8, write: survey},
		{name: "downloads.tsv", schema: "path:chararray, sent:long", rows: orders * 3 / 4, write: download},
		{name: "products.tsv", schema: "id:long, traits:map[chararray], tags:{(tag:chararray)}", rows: orders, write: product},
		{name: "common.log", rows: orders * 3 / 4, write: commonLog},
		{name: "combined.log", rows: orders / 2, write: combinedLog},
		{name: "system.log", rows: orders * 3 / 4, write: systemLog},
		{name: "service.logfmt", rows: orders / 2, write: serviceLog},
		{name: "offers.tsv", schema: "category:chararray, begins:chararray, discount:int", rows: orders/20 + 1, write: offer},
		{name: "visits.tsv", schema: "ip:chararray, sent:long", rows: orders, write: visit},
		{name: "networks.tsv", schema: "net:chararray, owner:chararray", rows: min(networkCount, orders), write: network},
		{name: "stock.tsv", schema: stockSchema, rows: orders, write: stock},
		{name: "recount.tsv", schema: stockSchema, rows: orders, write: recount},
	}
}

// generate writes the files that dir lacks. Each file's bytes depend only on the seed and the number of orders.
func generate(dir string, orders int, seed uint64) error {
	for i, file := range dataFiles(orders) {
		path := filepath.Join(dir, file.name)
		if _, err := os.Stat(path); err == nil {
			continue
		}
		if err := file.create(path, newShop(rand.New(rand.NewPCG(seed, uint64(i))), orders)); err != nil {
			return err
		}
	}
	return nil
}

func (d dataFile) create(path string, s *shop) error {
	return writeWhole(path, func(w io.Writer) error {
		put(w, "%s", d.header)
		for row := range d.rows {
			d.write(w, s, row)
		}
		return nil
	})
}

// writeWhole gives the file its name only when it is complete, so that the next run won't reuse an interrupted one.
func writeWhole(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path + ".partial")
	if err != nil {
		return err
	}
	var sink io.Writer = file
	finish := func() error { return nil }
	if strings.HasSuffix(path, ".gz") {
		zip := gzip.NewWriter(file)
		sink, finish = zip, zip.Close
	}
	w := bufio.NewWriterSize(sink, 1<<20)
	// Sync keeps the write-back out of the first timings.
	if err := errors.Join(write(w), w.Flush(), finish(), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// put prints to a writer that can't fail, or that keeps its first error for Flush.
func put(w io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }
