package usagefile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

const (
	spoolBytes  = 48 << 20 // held in memory before they go to a temporary file
	bucketBytes = 128      // with its entry in the map
	// maxGroupRecords bounds what must be in memory at once.
	// It is 5 values a minute for each of the most queues that a pool can have.
	maxGroupRecords = 3_000_000
)

// groupKey names the records of one pool and hour in one file.
type groupKey struct{ pool, hour, file uint32 }

func (k groupKey) compare(o groupKey) int {
	return cmp.Or(cmp.Compare(k.pool, o.pool), cmp.Compare(k.hour, o.hour), cmp.Compare(k.file, o.file))
}

func (k groupKey) start() civil.Instant { return civil.Instant(k.hour) * civil.Hour }

// bucket is the part of a group that is in memory. It has no words once they are spilled.
type bucket struct {
	key groupKey
	records
}

// spool groups records. It keeps their order within a group.
type spool struct {
	limitBytes, usedBytes int
	buckets               map[groupKey]*bucket
	spills                []*spill

	bucketsMade, recordsAdded int64
}

// add files a record, and returns its bucket. Passing that with the pool's next record saves a look-up.
func (s *spool) add(last *bucket, key groupKey, labelled bool, rec *record) *bucket {
	b := last
	if b == nil || b.key != key || b.words == nil {
		b = s.bucket(last, key, labelled)
	}
	before := cap(b.words)
	b.add(rec)
	s.recordsAdded++
	s.usedBytes += (cap(b.words) - before) * wordBytes
	return b
}

func (s *spool) bucket(last *bucket, key groupKey, labelled bool) *bucket {
	if b, ok := s.buckets[key]; ok {
		return b
	}
	// In a file that is in order of time, an hour is about as large as the one before.
	expectedWords := 0
	if last != nil && last.key.hour+1 == key.hour {
		expectedWords = len(last.words)
	}
	if s.buckets == nil {
		s.buckets = map[groupKey]*bucket{}
	}
	b := &bucket{key: key, records: records{words: make([]uint32, 0, expectedWords), labelled: labelled}}
	s.buckets[key] = b
	s.bucketsMade++
	s.usedBytes += bucketBytes + expectedWords*wordBytes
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
	return s.spill()
}

func (s *spool) spill() error {
	buckets := s.sorted()
	written, err := writeSpill(buckets)
	if err != nil {
		return fmt.Errorf("sorting through temporary files (TMPDIR sets their folder): %w", err)
	}
	s.spills = append(s.spills, written)
	for _, b := range buckets {
		b.words = nil
	}
	s.buckets = nil
	s.usedBytes = 0
	return nil
}

func (s *spool) close() {
	for _, written := range s.spills {
		written.remove()
	}
	s.spills = nil
}

// each visits every group in order. The records are valid during the call.
func (s *spool) each(visit func(groupKey, *records) error) error {
	var sources []bucketSource
	for _, written := range s.spills {
		reader, err := written.open()
		if err != nil {
			return err
		}
		sources = append(sources, reader)
	}
	inMemory := memoryBuckets(s.sorted())
	sources = append(sources, &inMemory)

	var group records
	for {
		key, found := firstKey(sources)
		if !found {
			return nil
		}
		group.words = group.words[:0]
		for _, source := range sources {
			next, ok := source.nextKey()
			if !ok || next != key {
				continue
			}
			if err := source.take(&group); err != nil {
				return err
			}
			if group.count() > maxGroupRecords {
				return fmt.Errorf("one pool's hour from %s is %w of %d values in a file",
					key.start(), meter.ErrOverLimit, maxGroupRecords)
			}
		}
		if err := visit(key, &group); err != nil {
			return err
		}
	}
}

// bucketSource gives buckets in order of their keys.
type bucketSource interface {
	nextKey() (key groupKey, ok bool)
	// take appends the next bucket's records to a group, and moves on.
	take(group *records) error
}

func firstKey(sources []bucketSource) (first groupKey, found bool) {
	for _, source := range sources {
		key, ok := source.nextKey()
		if ok && (!found || key.compare(first) < 0) {
			first, found = key, true
		}
	}
	return first, found
}

type memoryBuckets []*bucket

func (m *memoryBuckets) nextKey() (groupKey, bool) {
	if len(*m) == 0 {
		return groupKey{}, false
	}
	return (*m)[0].key, true
}

func (m *memoryBuckets) take(group *records) error {
	next := (*m)[0]
	*m = (*m)[1:]
	group.labelled = next.labelled
	group.words = append(group.words, next.words...)
	return nil
}
