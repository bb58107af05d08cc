package stream

import (
	"io"
	"os"
	"slices"
	"sync"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/io/codec"
)

// datedInputs holds a way to scan each input for its order of day and month. It is nil until WatchDates.
var (
	datedInputs     map[string]func() datetime.OrderScanner
	datedInputsLock sync.Mutex
)

// WatchDates makes DateOrder work for the files that are opened from now on.
func WatchDates() { datedInputs = map[string]func() datetime.OrderScanner{} }

// DateOrder returns the order of day and month that the start of the named input proves, reading ahead if it must.
// For "", it is the order that all inputs with such dates prove.
func DateOrder(name string) datetime.DateOrder {
	var scans []func() datetime.OrderScanner
	datedInputsLock.Lock()
	if scan, ok := datedInputs[name]; ok {
		scans = append(scans, scan)
	} else {
		for _, scan := range datedInputs {
			scans = append(scans, scan)
		}
	}
	datedInputsLock.Unlock()
	var orders []datetime.DateOrder
	for _, scan := range scans {
		found := scan()
		if found.HasDates {
			orders = append(orders, found.Order)
		}
	}
	if len(slices.Compact(orders)) != 1 {
		return datetime.UnknownOrder
	}
	return orders[0]
}

// watchDates enters f in datedInputs. A regular file is read again when it is asked about, so no decompressor is kept.
// Other files can't be read again, so their start is scanned while it is read.
func (f *File) watchDates(sniff bool) {
	if datedInputs == nil {
		return
	}
	var scan func() datetime.OrderScanner
	name, isStdin := f.Name, f.handle == Stdin
	switch {
	case f.size >= 0:
		start := f.offset - int64(len(f.ahead))
		scan = sync.OnceValue(func() datetime.OrderScanner { return scanStoredFile(name, isStdin, start) })
	case f.regular && !isStdin:
		scan = sync.OnceValue(func() datetime.OrderScanner { return scanEncodedFile(name, sniff) })
	default:
		watcher := &dateWatcher{source: f.source}
		watcher.scan(f.ahead, f.ended)
		f.source, f.dates, scan = watcher, watcher, watcher.result
	}
	datedInputsLock.Lock()
	defer datedInputsLock.Unlock()
	datedInputs[f.Name] = scan
}

func scanStoredFile(name string, isStdin bool, start int64) datetime.OrderScanner {
	file := Stdin
	if !isStdin {
		var err error
		file, err = os.Open(name)
		if err != nil {
			return datetime.OrderScanner{}
		}
		defer func() { _ = file.Close() }() // nothing was written
	}
	return (&dateWatcher{source: io.NewSectionReader(file, start, datetime.ProofBytes+1)}).result()
}

func scanEncodedFile(name string, sniff bool) datetime.OrderScanner {
	source, err := os.Open(name)
	if err != nil {
		return datetime.OrderScanner{}
	}
	f, err := newDecodedFile(name, source, sniff, codec.Ahead{})
	if err != nil {
		return datetime.OrderScanner{}
	}
	defer f.Close()
	watcher := &dateWatcher{source: f.source}
	watcher.scan(f.ahead, f.ended)
	return watcher.result()
}

// dateWatcher passes on a stream, and scans it until the scanner is done.
type dateWatcher struct {
	mu      sync.Mutex
	source  io.Reader
	scanner datetime.OrderScanner
	done    bool
	// ahead and err are what result has read, and Read has yet to pass on.
	ahead []byte
	err   error
}

func (d *dateWatcher) scan(text []byte, isLast bool) {
	d.scanner.Scan(text)
	if isLast {
		d.scanner.Scan(newline)
	}
	d.done = isLast || d.scanner.Done()
}

// needsText reports whether the scan goes on, for which every field must come as text. d may be nil.
func (d *dateWatcher) needsText() bool {
	if d == nil {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return !d.done
}

func (d *dateWatcher) Read(p []byte) (int, error) {
	if n, isServed, err := d.readWhileScanning(p); isServed {
		return n, err
	}
	return d.source.Read(p) // outside the lock, so that result never waits for input that it does not need
}

func (d *dateWatcher) readWhileScanning(p []byte) (n int, isServed bool, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case len(d.ahead) > 0:
		n = copy(p, d.ahead)
		d.ahead = d.ahead[n:]
		if len(d.ahead) == 0 {
			d.ahead = nil
		}
		return n, true, nil
	case d.done:
		return 0, d.err != nil, d.err
	}
	n, err = d.source.Read(p)
	d.scan(p[:n], err != nil)
	return n, true, err
}

// result reads ahead until the scanner is done.
func (d *dateWatcher) result() datetime.OrderScanner {
	d.mu.Lock()
	defer d.mu.Unlock()
	for !d.done {
		had := len(d.ahead)
		d.ahead = slices.Grow(d.ahead, headBytes)
		n, err := d.source.Read(d.ahead[had : had+headBytes])
		d.ahead, d.err = d.ahead[:had+n], err
		d.scan(d.ahead[had:], err != nil)
	}
	return d.scanner
}
