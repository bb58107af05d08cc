package hash

import "slices"

// Absent is the number that Lookup gives a key which the table lacks.
const Absent = unnumbered

// Lookup sets each key's number in ids, or Absent. Any number of workers may call it at once, while none inserts.
func (t *Table) Lookup(keys []string, ids []uint32) {
	var probes [chunkKeys]probe
	for chunk := range slices.Chunk(keys, chunkKeys) {
		t.find(chunk, prepare(chunk, probes[:]), ids)
		for i, at := range ids[:len(chunk)] {
			ids[i] = Absent
			if at != 0 {
				ids[i] = t.records.tag(at)
			}
		}
		ids = ids[len(chunk):]
	}
}
