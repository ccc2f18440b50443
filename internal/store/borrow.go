package store

import (
	"hash/crc32"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// The minutes that the SQL views show are mostly just the samples, and a copy of those would double a ledger's size.
// So a row of minutes is written in the same way as a block's steady series, and wherever a piece of it has the very
// bytes of the hour's block, it only points there. SQL puts the bytes together again, and needs to know nothing of
// holds, origins or names.

// minPieceBytes is about twice what it takes to point to a piece.
const minPieceBytes = 12

// formatBytes come before the varints of a packed block.
const formatBytes = 1

// piece is some consecutive values of a row's queueUsed, and where the same bytes are in a block.
type piece struct {
	from, to             int
	blockStart, blockEnd int
}

// blockAtHand returns the packed hour that holds a span, if it has just been read ahead, and otherwise nil.
func (t *Tx) blockAtHand(pool catalog.Key, span civil.Span) []byte {
	if !t.serves(t.readAhead, pool, span) {
		return nil
	}
	row := civil.Find(t.readAhead.rows, span.From)
	if row == nil || !row.isWholeHour() || row.isUnmoved {
		return nil
	}
	return row.packed
}

// packQueues returns the columns queue_used and borrowed. The block may be nil.
func (r minutesRow) packQueues(block []byte) (own, borrowed []byte) {
	pieces := r.piecesIn(block)
	if len(pieces) == 0 {
		return packNumbers(r.queueUsed), []byte{}
	}
	own = make([]byte, 0, 8*len(r.queues))
	offsets := make([]int, 0, 3*len(pieces))
	done := 0
	for _, piece := range pieces {
		if piece.from < done {
			continue // A block and a row have their queues in the same order, unless one was renamed.
		}
		own = appendNumbers(own, r.queueUsed, done, piece.from)
		offsets = append(offsets, len(own), piece.blockStart, piece.blockEnd)
		done = piece.to
	}
	return appendNumbers(own, r.queueUsed, done, len(r.queueUsed)), packNumbers(offsets)
}

// piecesIn walks through a packed block, and returns what the row can borrow from it.
func (r minutesRow) piecesIn(block []byte) []piece {
	if checkBlock(block) != nil {
		return nil
	}
	firstValues := make(map[string]int, len(r.queues))
	for i, queue := range r.queues {
		firstValues[queue] = i * r.count()
	}
	finder := pieceFinder{row: r, format: block[0]}
	finder.in = varintReader{packed: block[formatBytes : len(block)-crc32.Size]}
	seriesCount := finder.in.count()
	finder.in.next() // The count of all points.
	for range seriesCount {
		kind := meter.Kind(finder.in.next())
		firstValue, inRow := firstValues[string(finder.in.bytes())]
		finder.walkSeries(firstValue, inRow && kind == meter.Used)
	}
	return finder.pieces
}

type pieceFinder struct {
	row    minutesRow
	format byte
	in     varintReader

	pieces []piece
	// growing is the piece that the next point may extend.
	growing piece
}

// offset is the place in the block that is read next.
func (f *pieceFinder) offset() int { return formatBytes + f.in.offset }

// walkSeries reads a series' points. If the row has that series, its minutes begin at firstValue.
func (f *pieceFinder) walkSeries(firstValue int, inRow bool) {
	values := f.row.queueUsed
	at := f.row.From.Floor(civil.Hour)
	var last stride
	for range f.in.count() {
		start := f.offset()
		change := f.in.next()
		if change&1 == 1 {
			last.read(&f.in, f.format)
		}
		at = at.Add(last.at)
		index := firstValue + int((at-f.row.From)/civil.Minute)
		if inRow && f.row.Contains(at) && index > 0 && change == 2*int64(values[index]-values[index-1]) {
			f.add(piece{from: index, to: index + 1, blockStart: start, blockEnd: f.offset()})
		}
	}
	f.endPiece()
}

func (f *pieceFinder) add(next piece) {
	if next.from == f.growing.to && next.blockStart == f.growing.blockEnd {
		f.growing.to = next.to
		f.growing.blockEnd = next.blockEnd
		return
	}
	f.endPiece()
	f.growing = next
}

func (f *pieceFinder) endPiece() {
	if f.growing.blockEnd-f.growing.blockStart >= minPieceBytes {
		f.pieces = append(f.pieces, f.growing)
	}
	f.growing = piece{}
}
