package usagefile

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

const (
	spoolBytes  = 48 << 20 // held in memory before they go to a temporary file
	recordBytes = 16
	bucketBytes = 128 // with its entry in the map
	// maxGroupRecords bounds what must be in memory at once. It is 5 values a minute for each of the most queues that a pool can have.
	maxGroupRecords = 3_000_000
)

// record is one value of a file.
type record struct {
	series  uint32 // the series' index, then two bits for the Mark of a number that reads both ways
	micros  uint32 // into the hour
	milliCU uint32
	line    uint32
}

type bucketKey struct{ pool, hour, file uint32 }

func (k bucketKey) compare(o bucketKey) int {
	return cmp.Or(cmp.Compare(k.pool, o.pool), cmp.Compare(k.hour, o.hour), cmp.Compare(k.file, o.file))
}

type bucket struct {
	key     bucketKey
	records []record // nil once spilled
}

// spool groups records by pool, hour and file. It keeps the order of the records within a group.
type spool struct {
	limitBytes, usedBytes int
	buckets               map[bucketKey]*bucket
	spills                []*os.File
}

// add files a record. Passing the bucket that it last returned saves a look-up.
func (s *spool) add(b *bucket, key bucketKey, rec record) *bucket {
	if b == nil || b.key != key || b.records == nil {
		// In a file that is in order of time, an hour is about as large as the one before.
		expected := 0
		if b != nil && b.key.hour+1 == key.hour {
			expected = len(b.records)
		}
		if b = s.buckets[key]; b == nil {
			if s.buckets == nil {
				s.buckets = map[bucketKey]*bucket{}
			}
			b = &bucket{key, make([]record, 0, expected)}
			s.buckets[key] = b
			s.usedBytes += bucketBytes + expected*recordBytes
		}
	}
	before := cap(b.records)
	b.records = append(b.records, rec)
	s.usedBytes += (cap(b.records) - before) * recordBytes
	return b
}

func (s *spool) sorted() []*bucket {
	return slices.SortedFunc(maps.Values(s.buckets), func(a, b *bucket) int { return a.key.compare(b.key) })
}

// relieve moves the records to a temporary file once they pass the limit.
func (s *spool) relieve() error {
	if s.usedBytes < s.limitBytes {
		return nil
	}
	if err := s.spill(); err != nil {
		return fmt.Errorf("sorting through temporary files (TMPDIR sets their folder): %w", err)
	}
	return nil
}

func (s *spool) spill() error {
	file, err := os.CreateTemp("", "poolmeter-import-")
	if err != nil {
		return err
	}
	s.spills = append(s.spills, file)
	_ = os.Remove(file.Name()) // Unlinked at once, it cannot outlive a crash. Where that fails, close removes it.
	out := bufio.NewWriterSize(file, 256<<10)
	var buffer []byte
	for _, b := range s.sorted() {
		buffer = appendWords(buffer[:0], b.key.pool, b.key.hour, b.key.file, uint32(len(b.records)))
		for _, rec := range b.records {
			buffer = appendWords(buffer, rec.series, rec.micros, rec.milliCU, rec.line)
		}
		if _, err := out.Write(buffer); err != nil {
			return err
		}
		b.records = nil
	}
	s.buckets, s.usedBytes = nil, 0
	return out.Flush()
}

func appendWords(buffer []byte, words ...uint32) []byte {
	for _, word := range words {
		buffer = binary.LittleEndian.AppendUint32(buffer, word)
	}
	return buffer
}

func (s *spool) close() {
	for _, file := range s.spills {
		_ = file.Close() // Nothing in it is needed any more.
		_ = os.Remove(file.Name())
	}
	s.spills = nil
}

// spillReader stands before one bucket of a temporary file.
type spillReader struct {
	in    *bufio.Reader
	key   bucketKey
	count uint32
	done  bool
}

func (r *spillReader) words() (a, b, c, d uint32, err error) {
	raw, err := r.in.Peek(recordBytes)
	if err != nil {
		return 0, 0, 0, 0, err
	}
	word := binary.LittleEndian.Uint32
	a, b, c, d = word(raw), word(raw[4:]), word(raw[8:]), word(raw[12:])
	_, err = r.in.Discard(recordBytes)
	return a, b, c, d, err
}

// take appends the bucket's records, and moves on to the next bucket.
func (r *spillReader) take(records []record) (_ []record, err error) {
	for range r.count {
		var rec record
		if rec.series, rec.micros, rec.milliCU, rec.line, err = r.words(); err != nil {
			return nil, fmt.Errorf("reading a temporary file: %w", err)
		}
		records = append(records, rec)
	}
	r.key.pool, r.key.hour, r.key.file, r.count, err = r.words()
	if r.done = errors.Is(err, io.EOF); r.done {
		return records, nil
	}
	return records, err
}

// each visits every group in order. The records are valid during the call.
func (s *spool) each(visit func(bucketKey, []record) error) error {
	readers := make([]*spillReader, len(s.spills))
	for i, file := range s.spills {
		readers[i] = &spillReader{in: bufio.NewReaderSize(io.NewSectionReader(file, 0, 1<<62), 64<<10)}
		if _, err := readers[i].take(nil); err != nil {
			return err
		}
	}
	var records []record
	for inMemory := s.sorted(); ; {
		readers = slices.DeleteFunc(readers, func(r *spillReader) bool { return r.done })
		if len(readers) == 0 && len(inMemory) == 0 {
			return nil
		}
		key := bucketKey{pool: 1<<32 - 1}
		if len(inMemory) > 0 {
			key = inMemory[0].key
		}
		for _, r := range readers {
			if r.key.compare(key) < 0 {
				key = r.key
			}
		}
		records = records[:0]
		for _, r := range readers {
			if r.key == key && len(records) <= maxGroupRecords {
				var err error
				if records, err = r.take(records); err != nil {
					return err
				}
			}
		}
		if len(inMemory) > 0 && inMemory[0].key == key {
			records, inMemory = append(records, inMemory[0].records...), inMemory[1:]
		}
		if len(records) > maxGroupRecords {
			return fmt.Errorf("one pool's hour from %s is %w of %d values in a file", civil.Instant(key.hour)*civil.Hour, meter.ErrOverLimit, maxGroupRecords)
		}
		if err := visit(key, records); err != nil {
			return err
		}
	}
}
