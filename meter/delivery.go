package meter

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Delivery is one block of a file or a push. Its points have no provenance yet.
type Delivery struct {
	Pool  catalog.Key
	From  string // the file's name
	Block Block
	// Repeated counts the rows that said what another row did.
	Repeated int64
	// Superseded counts the rows that a later row of their minute replaced.
	Superseded int64
}

// Deliveries is a file or a push, ready to be taken whole or not at all.
type Deliveries interface {
	// Files names the files, in the order given.
	Files() []string
	// Size says how much Blocks will visit.
	Size() DeliveriesSize
	// Blocks visits the facts pool by pool, and hour by hour. It can be called again.
	Blocks(visit func(Delivery) error) error
	// Scans returns the scans, file by file. A job is in each file at most once.
	Scans() []ScanFile
	// Jobs returns the jobs, file by file and pool by pool.
	Jobs() []JobFile
}

// DeliveriesSize is what is known of the samples and readings before they are packed.
type DeliveriesSize struct {
	// Pools has at least those with a block.
	Pools []catalog.Key
	// Blocks and Values may be counted too high.
	Blocks, Values int64
}

// Imported is what became of the values of a file or push.
type Imported struct {
	Counts
	// Superseded values were followed by a later row for the same minute.
	Superseded int64
	// OutsideLife lists the pools with values that nothing bills.
	OutsideLife []OutsideLife
	// Discarded lists the damaged facts that gave way.
	Discarded []Discarded
	// Imports has an entry for each file.
	Imports []*Import
	Touched
}

// Discarded is a time of which a pool's stored samples and readings could not be read, and are gone.
type Discarded struct {
	Pool catalog.Name
	civil.Span
}

// OutsideLife counts one pool's values from times at which the catalog does not have it.
type OutsideLife struct {
	Pool        catalog.Name
	Count       int64
	First, Last civil.Instant
}

// Note counts the rows that a delivery folded together, and its values outside the pool's life.
func (im *Imported) Note(pool *catalog.Timeline, d Delivery) {
	im.Repeated += d.Repeated
	im.Superseded += d.Superseded
	hour := d.Block.Bounds()
	if pool.Life.SecondsIn(hour) == hour.Seconds() {
		return
	}
	for _, series := range d.Block.Series {
		for _, point := range series.Points {
			taken := civil.Span{From: point.At, To: point.At + 1}
			if series.Kind == Used {
				taken = taken.Widen(civil.Minute)
			}
			if !pool.Life.Overlaps(taken) {
				im.noteOutsideLife(pool.Name, point.At)
			}
		}
	}
}

// noteOutsideLife counts one value. Deliveries come pool by pool, so only the last entry can be this pool's.
func (im *Imported) noteOutsideLife(pool catalog.Name, at civil.Instant) {
	if len(im.OutsideLife) == 0 || im.OutsideLife[len(im.OutsideLife)-1].Pool != pool {
		im.OutsideLife = append(im.OutsideLife, OutsideLife{Pool: pool, First: at, Last: at})
	}
	outside := &im.OutsideLife[len(im.OutsideLife)-1]
	outside.Count++
	outside.First = min(outside.First, at)
	outside.Last = max(outside.Last, at)
}
