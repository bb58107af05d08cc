// Bench times pigpipe beside its peers on generated data, after checking that all give the same rows.
// docs/performance.md describes the method.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

type options struct {
	orders, repeats         int
	seed                    uint64
	scale                   float64
	suite, data, page       string
	export                  string
	bin, against            string
	python, apachePig, skip string
	keepPeers, print        bool
}

func main() {
	var o options
	flag.IntVar(&o.orders, "rows", 2_000_000, "rows of orders.tsv; the other inputs follow")
	flag.Uint64Var(&o.seed, "seed", 1, "seed of the data")
	flag.Float64Var(&o.scale, "scale", 0.5, "scale factor of TPC-H")
	flag.StringVar(&o.suite, "suite", "", "run only this `suite`: shop or tpch")
	flag.IntVar(&o.repeats, "repeats", 3, "runs of each command, whose median counts")
	flag.StringVar(&o.data, "data", os.TempDir(), "`folder` under which the data is made and kept")
	flag.StringVar(&o.bin, "bin", "bin", "`folder` of the commands to time")
	flag.StringVar(&o.against, "against", "", "also time the older build in this `folder`, and compare the two")
	flag.StringVar(&o.page, "page", "", "write the table into this Markdown `file`, and a chart beside it")
	flag.StringVar(&o.python, "python", cmp.Or(os.Getenv("PEER_PYTHON"), "python3"), "`path` of the Python that has the peers and tpchgen-cli (PEER_PYTHON)")
	flag.StringVar(&o.apachePig, "apache-pig", "", "also run each script once with this `command`, such as '/opt/pig/bin/pig -x local'")
	flag.StringVar(&o.skip, "skip", "", "`tools` to leave out, such as mawk,script; or peers for all of those")
	flag.BoolVar(&o.keepPeers, "keep-peers", false, "reuse the peers' times from earlier runs on this data")
	flag.BoolVar(&o.print, "print", false, "print the commands, and run none")
	flag.StringVar(&o.export, "export", "", "make the data, write each script and its Spark SQL into this `folder`, and run none")
	flag.Usage = func() {
		put(os.Stderr, "usage: bench [options] [workload...]\n")
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := run(o, flag.Args(), os.Stdout); err != nil {
		put(os.Stderr, "bench: %v\n", err)
		os.Exit(1)
	}
}

func run(o options, names []string, out io.Writer) error {
	if o.orders < 100 || o.repeats < 1 || o.scale <= 0 {
		return errors.New("-rows must be at least 100, -repeats at least 1, and -scale above 0")
	}
	workloads, err := o.chooseWorkloads(names)
	if err != nil {
		return err
	}
	if o.print {
		for _, w := range workloads {
			for _, c := range o.contenders(w) {
				put(out, "# %s: %s\n%s\n", w.Name, c.tool, c.command)
			}
		}
		return nil
	}
	r, err := o.prepare(workloads, out)
	if err != nil {
		return err
	}
	if o.export != "" {
		return export(workloads, o.export)
	}
	var results []result
	var failures []error
	put(out, "Times are wall (CPU) milliseconds. A ratio is the best peer's time over ours.\n")
	for _, w := range workloads {
		res, err := r.measure(w, o.contenders(w))
		if err != nil {
			put(out, "%-18s failed\n", w.Name)
			failures = append(failures, err)
			continue
		}
		put(out, "%s\n", res)
		results = append(results, res)
	}
	setting := fmt.Sprintf("%s %d orders with seed %d, TPC-H at scale %g, the median of %d runs.",
		describeMachine(o.python), o.orders, o.seed, o.scale, o.repeats)
	put(out, "%s\n%s", setting, summary(results))
	if o.against != "" {
		put(out, "\n%s", compareBuilds(results))
	}
	known, err := json.Marshal(r.known)
	failures = append(failures, err, os.WriteFile(filepath.Join(r.dir, peersFile), known, 0o644), os.RemoveAll(filepath.Join(r.dir, outputDir)))
	if err := errors.Join(failures...); err != nil || o.page == "" {
		return err
	}
	return writePage(o.page, results, setting)
}

const peersFile = "peers.json"

// prepare makes the data that the workloads need.
func (o options) prepare(workloads []workload, out io.Writer) (*runner, error) {
	r := &runner{dir: filepath.Join(o.data, fmt.Sprintf("pigpipe-bench-%d-%d", o.orders, o.seed)), repeats: o.repeats, known: map[string]timing{}}
	put(out, "The data is in %s.\n", r.dir)
	// A folder that lacked the commands would fall back on PATH, and time some other build.
	for _, bin := range []string{o.bin, cmp.Or(o.against, o.bin)} {
		if _, err := os.Stat(filepath.Join(bin, "pig")); err != nil {
			return nil, err
		}
	}
	needs := func(suite string) bool {
		return slices.ContainsFunc(workloads, func(w workload) bool { return w.suite == suite })
	}
	err := errors.Join(os.MkdirAll(r.dir, 0o755), os.WriteFile(filepath.Join(r.dir, peerFile), peerProgram, 0o644))
	if err == nil && needs(tpchSuite) {
		err = generateTPCH(r.dir, o.scale, o.python)
	}
	if err == nil && needs(shopSuite) {
		err = generate(r.dir, o.orders, o.seed)
	}
	if err != nil || !o.keepPeers {
		return r, err
	}
	known, err := os.ReadFile(filepath.Join(r.dir, peersFile))
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	return r, errors.Join(err, json.Unmarshal(known, &r.known))
}
