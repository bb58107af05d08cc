package parquet

import (
	"errors"
	"slices"
	"sort"
	"sync"

	"github.com/parquet-go/parquet-go/format"

	"pigpipe/lib/engine/column"
)

// chunk is one leaf in one row group. The workers that read the group share it, and its pages.
type chunk struct {
	file  *file
	group *group
	leaf  *leaf
	meta  *chunkMeta

	mu sync.Mutex
	// pages are the data pages that have been found and are still needed.
	pages []*page
	// These say where the next page starts.
	offset, entries, rows int64
	// window has the file's bytes from windowAt on.
	window   []byte
	windowAt int64
	err      error

	dictionaryPage *page
	dictionaryOnce sync.Once
	dictionary     *column.Column
	// dictionaryMemory has the dictionary's column.
	dictionaryMemory *column.Context
}

const (
	// headerBytes is enough for a page's header, unless it has long statistics.
	headerBytes = 256
	// A local chunk of up to smallChunkBytes is read at once, and so is a remote one, in pieces of remoteBytes.
	smallChunkBytes = 32 << 10
	remoteBytes     = 8 << 20
)

func (m *chunkMeta) start() int64 {
	if m.DictionaryOffset > 0 && (m.DictionaryOffset < m.DataOffset || m.DataOffset <= 0) {
		return m.DictionaryOffset
	}
	return m.DataOffset
}

// keepsWindows reports whether pages are read along with their headers.
func (c *chunk) keepsWindows() bool { return c.file.isRemote || c.meta.StoredBytes <= smallChunkBytes }

// peek returns at least n bytes from the next page on, or all that are left before the footer.
func (c *chunk) peek(n int64) ([]byte, error) {
	n = min(n, c.file.dataEnd-c.offset)
	if c.offset+n > c.windowAt+int64(len(c.window)) {
		if c.keepsWindows() {
			left := c.meta.start() + c.meta.StoredBytes + headerBytes - c.offset
			n, c.window = max(n, min(left, remoteBytes, c.file.dataEnd-c.offset)), nil
		}
		c.window, c.windowAt = slices.Grow(c.window[:0], int(n))[:n], c.offset
		if err := readFull(c.file.data, c.window, c.offset); err != nil {
			c.window = nil
			return nil, ownError{err}
		}
	}
	return c.window[c.offset-c.windowAt:], nil
}

var thriftReaders = sync.Pool{New: func() any { return newThriftReader() }}

// readHeader moves past the next page.
func (c *chunk) readHeader(p *page) error {
	const longestHeader = 16 << 20
	if c.offset >= c.file.dataEnd || c.entries >= c.meta.Entries {
		return errors.New("it has fewer values than the footer says")
	}
	reader := thriftReaders.Get().(*thriftReader)
	defer thriftReaders.Put(reader)
	for want := int64(headerBytes); want <= longestHeader; want *= 16 {
		data, err := c.peek(want)
		if err != nil {
			return err
		}
		p.header = pageHeader{}
		size, err := reader.decode(data, &p.header)
		if err != nil {
			continue
		}
		h := &p.header
		p.offset = c.offset + int64(size)
		c.offset = p.offset + int64(h.StoredBytes)
		if min(h.StoredBytes, h.PlainBytes, h.V2.DefBytes, h.V2.RepBytes) < 0 || h.entries() < 0 || c.offset > c.file.dataEnd {
			return errors.New("a page's header has sizes that the file does not")
		}
		if c.keepsWindows() && size+int(h.StoredBytes) <= len(data) {
			p.stored = data[size:][:h.StoredBytes]
		}
		return nil
	}
	return errors.New("a page's header cannot be decoded")
}

// findPage adds the next page. One with lists is loaded, since only its levels say which rows it has.
func (c *chunk) findPage() error {
	p := sparePages.Get().(*page)
	p.memory.account = &c.group.account
	if err := c.readHeader(p); err != nil {
		return err
	}
	n := int64(p.header.entries())
	if p.header.Type == format.DictionaryPage {
		if c.dictionaryPage != nil || c.entries > 0 {
			return errors.New("a dictionary is not its first page")
		}
		c.dictionaryPage = p
		return nil
	}
	if n == 0 {
		p.free()
		return nil
	}
	p.first, p.end, p.firstRow, p.endRow = c.entries, c.entries+n, c.rows, c.rows+n
	if c.leaf.maxRep > 0 {
		if err := c.load(p); err != nil {
			return err
		}
		if c.entries == 0 && p.reps[0] != 0 {
			return errors.New("it starts in the middle of a row")
		}
		p.endRow = c.rows + int64(len(p.rowStarts))
	}
	if p.endRow > c.group.rows || p.end > c.meta.Entries {
		return errors.New("it has more values than the footer says")
	}
	c.pages, c.entries, c.rows = append(c.pages, p), p.end, p.endRow
	return nil
}

// locate returns the entries of some rows, and appends the pages that have them.
func (c *chunk) locate(pages []*page, startRow, endRow int64) (_ []*page, start, end int64, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A row with lists may go on in the next page.
	for c.err == nil && (c.rows < endRow || c.leaf.maxRep > 0 && c.rows == endRow && c.entries < c.meta.Entries) {
		c.err = c.findPage()
	}
	if c.err != nil {
		return nil, 0, 0, c.err
	}
	start, end = c.entryOf(startRow), c.entryOf(endRow)
	first := sort.Search(len(c.pages), func(i int) bool { return c.pages[i].end > start })
	for _, p := range c.pages[first:] {
		if p.first >= end {
			break
		}
		pages = append(pages, p)
	}
	return pages, start, end, nil
}

func (c *chunk) entryOf(row int64) int64 {
	if c.leaf.maxRep == 0 {
		return row
	}
	at := sort.Search(len(c.pages), func(i int) bool { return c.pages[i].endRow > row })
	if at == len(c.pages) {
		return c.entries
	}
	p := c.pages[at]
	return p.first + int64(p.rowStarts[row-p.firstRow])
}

var spareContexts = sync.Pool{New: func() any { return new(column.Context) }}

// loadDictionary converts the dictionary's values once, for all the pages.
func (c *chunk) loadDictionary() (*column.Column, error) {
	p := c.dictionaryPage
	if p == nil {
		return nil, errors.New("it lacks its dictionary")
	}
	c.dictionaryOnce.Do(func() {
		defer recoverDamage(&p.err)
		const valueBytes = 24
		n := p.header.entries()
		var data []byte
		data, p.err = c.body(p)
		if p.err == nil && n == 0 {
			p.err = errors.New("its dictionary is empty")
		}
		if p.err == nil {
			p.err = p.values.index(&p.memory, c.leaf, format.Plain, data, n)
		}
		if p.err == nil {
			p.err = p.memory.reserve(int64(n) * valueBytes)
		}
		if p.err == nil {
			c.dictionaryMemory = spareContexts.Get().(*column.Context)
			c.dictionary = c.leaf.decode(c.dictionaryMemory, &p.values, selection{end: n})
			c.dictionary.MarkDictionary()
		}
	})
	return c.dictionary, p.err
}

// freeBefore frees the pages that no row from the given one on has entries in.
func (c *chunk) freeBefore(row int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	done := 0
	for done < len(c.pages) && c.pages[done].endRow <= row {
		c.pages[done].free()
		done++
	}
	c.pages = slices.Delete(c.pages, 0, done)
	if row < c.group.rows || c.dictionaryPage == nil {
		return
	}
	c.dictionaryPage.free()
	if c.dictionaryMemory != nil {
		c.dictionaryMemory.Release(column.Mark{})
		spareContexts.Put(c.dictionaryMemory)
	}
	c.dictionaryPage, c.dictionaryMemory = nil, nil
}

// entries is a leaf's part of some rows.
type entries struct {
	*column.Column
	// defs and reps are nil if the leaf has no such levels, or is no part of a nested field.
	defs, reps []uint8
}

// read returns the entries of the rows from start up to end. picks, which is only for a leaf that is no part of
// a nested field, counts from start.
func (c *chunk) read(ctx *column.Context, start, end int64, picks []int32) (e entries, err error) {
	var few [4]*page
	pages, start, end, err := c.locate(few[:0], start, end)
	if err != nil {
		return e, err
	}
	const entryBytes = 64
	if (end-start)*entryBytes > int64(c.group.account.limit) {
		return e, tooLarge("its lists", (end-start)*entryBytes, c.group.account.limit)
	}
	for _, p := range pages {
		if err := c.load(p); err != nil {
			return e, err
		}
		s := selection{start: int(max(start, p.first) - p.first), end: int(min(end, p.end) - p.first)}
		if len(pages) == 1 {
			s.picks = picks
			return p.entries(ctx, c.leaf, s), nil
		}
		e.put(ctx, p.entries(ctx, c.leaf, s), int(max(p.first-start, 0)), int(end-start))
	}
	e.Column = e.Gather(ctx, picks)
	return e, nil
}

// codes is read for a leaf that is no part of a nested field. It returns the zero Codes unless all the entries are in the dictionary.
func (c *chunk) codes(ctx *column.Context, start, end int64, picks []int32) column.Codes {
	var few [4]*page
	pages, _, _, err := c.locate(few[:0], start, end)
	if err != nil || slices.ContainsFunc(pages, func(p *page) bool { return c.load(p) != nil || p.ranks != nil || p.values.dictionary == nil }) {
		return column.Codes{}
	}
	numbers := ctx.Rows(int(end - start))
	for _, p := range pages {
		from := max(start, p.first)
		p.values.runs.unpack(numbers[from-start:min(end, p.end)-start], int(from-p.first))
	}
	return pages[0].values.dictionary.CodesOf(column.Compose(ctx, numbers, picks))
}

func (p *page) entries(ctx *column.Context, l *leaf, s selection) entries {
	e := entries{Column: p.column(ctx, l, s)}
	if l.isNested && l.maxDef > 0 {
		e.defs = p.defs[s.start:s.end]
	}
	if l.maxRep > 0 {
		e.reps = p.reps[s.start:s.end]
	}
	return e
}

// put copies a part into n entries, which it makes on its first call.
func (e *entries) put(ctx *column.Context, part entries, at, n int) {
	if e.Column == nil {
		e.Column = ctx.New(part.Kind, n)
	}
	putPart(&e.Ints, part.Ints, at, nil)
	putPart(&e.Floats, part.Floats, at, nil)
	putPart(&e.Strs, part.Strs, at, nil)
	putPart(&e.Vals, part.Vals, at, nil)
	putPart(&e.Nulls, part.Nulls, at, func() []bool { return ctx.Bools(n) })
	putPart(&e.defs, part.defs, at, func() []uint8 { return ctx.Buffer(n) })
	putPart(&e.reps, part.reps, at, func() []uint8 { return ctx.Buffer(n) })
}

func putPart[T any](whole *[]T, part []T, at int, create func() []T) {
	if part == nil {
		return
	}
	if *whole == nil {
		*whole = create()
	}
	copy((*whole)[at:], part)
}
