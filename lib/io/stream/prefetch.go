package stream

import (
	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/location"
)

const (
	mostDecoders    = 8
	mostDecodeBytes = 128 << 20
)

// prefetched is a compressed or remote file that was opened before its turn.
type prefetched struct {
	file *File
	err  error
}

// open opens the next path, and starts on the compressed or remote files that follow it.
func (fs *Files) open() (*File, error) {
	path := fs.Paths[fs.opened]
	var own chan prefetched
	if len(fs.prefetched) > 0 {
		own, fs.prefetched = fs.prefetched[0], fs.prefetched[1:]
	}
	if isObject(path) {
		fs.prefetchObjects()
	} else if own != nil || fs.decoders() > 1 && len(fs.Paths) > 1 && isWorthPrefetching(path) {
		fs.prefetch()
	}
	if own == nil {
		return openAhead(path, fs.Sniff, codec.Ahead{Lanes: fs.decoders()})
	}
	got := <-own
	if got.err == nil {
		got.file.watchDates(fs.Sniff) // only now, since answers depend on which files it has seen
	}
	return got.file, got.err
}

// decoders returns how many files, or pieces of one, may be decoded at once.
func (fs *Files) decoders() int {
	return min(fs.DecodeThreads, fs.DecodeBytes/codec.LaneBytes, mostDecoders)
}

func (fs *Files) prefetch() {
	most := fs.decoders() - 1
	ahead := codec.Ahead{Bytes: min(fs.DecodeBytes, mostDecodeBytes) / 2 / fs.decoders()}
	for _, path := range fs.Paths[fs.opened+1+len(fs.prefetched):] {
		if len(fs.prefetched) >= most || !isWorthPrefetching(path) {
			return
		}
		if !fs.start(path, ahead) {
			return
		}
	}
}

// prefetchObjects hides the wait for each small object's request. A large one reads ahead by itself.
func (fs *Files) prefetchObjects() {
	const bytesPerObject = 4 << 20 // its first chunk, and perhaps a decoder
	most := min(max(int(files.TransferBudget()/bytesPerObject), 2), files.Requests)
	for _, path := range fs.Paths[fs.opened+1+len(fs.prefetched):] {
		if len(fs.prefetched) >= most || !isObject(path) {
			return
		}
		var ahead codec.Ahead
		if isWorthPrefetching(path) && fs.decoders() > 1 {
			ahead.Bytes = min(fs.DecodeBytes, mostDecodeBytes) / 2 / most
		}
		c := codec.Named(path)
		if c != nil && c.HasLargeWindow || !fs.start(path, ahead) {
			return
		}
	}
}

// start opens a file in the background, and reports whether it could. A failure is reported in the file's turn.
func (fs *Files) start(path string, ahead codec.Ahead) bool {
	source, err := location.Open(path)
	if err != nil {
		return false
	}
	done := make(chan prefetched, 1)
	fs.prefetched = append(fs.prefetched, done)
	go func() {
		f, err := newDecodedFile(path, source, fs.Sniff, ahead)
		done <- prefetched{f, err}
	}()
	return true
}

// isObject reports whether a file is one that S3 or a web server gives by ranges.
func isObject(path string) bool {
	if !files.HasScheme(path) {
		return false
	}
	info, err := location.Stat(path)
	return err == nil && files.VersionOf(info) != ""
}

func isWorthPrefetching(path string) bool {
	c := codec.Named(path)
	if c == nil || c.HasLargeWindow {
		return false
	}
	info, err := location.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (fs *Files) dropPrefetched() {
	for _, done := range fs.prefetched {
		got := <-done
		if got.err == nil {
			got.file.Close()
		}
	}
	fs.prefetched = nil
}
