package store

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Spare facts are those that do not count while an import's stand, and are kept for its retraction.
//
// Scripts send the same hours again and again. So values that imports repeated are stored once, with no provenance, and
// the row's repeated_by lists those imports, each as " ORIGIN:RECORDED".

// AddDisplacedBlock keeps facts that gave way to an import.
func (t *Tx) AddDisplacedBlock(pool catalog.Key, block meter.Block) error {
	return t.putSpareBlock(pool, block, "")
}

// AddRepeatedBlock keeps values that an import brought once more. It overwrites their provenance.
func (t *Tx) AddRepeatedBlock(pool catalog.Key, block meter.Block, by meter.Provenance) error {
	block.Stamp(meter.Provenance{Recorded: block.Hour})
	return t.putSpareBlock(pool, block, fmt.Sprintf(" %d:%d", by.Origin, int64(by.Recorded)))
}

func (t *Tx) putSpareBlock(pool catalog.Key, block meter.Block, repeatedBy string) error {
	t.NotePoolChange(pool, block.Bounds())
	packed := packBlock(block)
	digest := sha256.Sum256(packed)
	return t.exec("PutSpareBlock", pool, block.Hour, digest[:16], packed, repeatedBy)
}

// SpareBlocks returns those of a pool that start in span. A repeated block comes once for each import.
func (t *Tx) SpareBlocks(pool catalog.Key, span civil.Span) ([]meter.Block, error) {
	var blocks []meter.Block
	err := t.each("SpareBlocks", func(scan scanner) error {
		var hour civil.Instant
		var packed []byte
		var repeatedBy string
		if err := scan(&hour, &packed, &repeatedBy); err != nil {
			return err
		}
		more, err := unpackSpareRow(hour, packed, repeatedBy)
		if err != nil {
			return Damage{Pool: pool, Hour: hour, Part: DamagedKept}
		}
		blocks = append(blocks, more...)
		return nil
	}, pool, span.From, span.To)
	return blocks, err
}

func unpackSpareRow(hour civil.Instant, packed []byte, repeatedBy string) ([]meter.Block, error) {
	if repeatedBy == "" {
		block, err := unpackBlock(hour, packed)
		return []meter.Block{block}, err
	}
	var blocks []meter.Block
	for entry := range strings.FieldsSeq(repeatedBy) {
		var by meter.Provenance
		if _, err := fmt.Sscanf(entry, "%d:%d", &by.Origin, &by.Recorded); err != nil {
			return nil, fmt.Errorf("the repeated samples of %s: %w", hour, errDamaged)
		}
		block, err := unpackBlock(hour, packed)
		if err != nil {
			return nil, err
		}
		block.Stamp(by)
		blocks = append(blocks, block)
	}
	return blocks, nil
}

// PutSpareScan keeps a scan that gave way to an import's, or repeated it.
func (t *Tx) PutSpareScan(s StoredScan) error { return t.exec("PutSpareScan", s.row()...) }

// OtherScansOfJob returns a job's scans that do not stand: the corrected ones, in that order, and the spare ones.
func (t *Tx) OtherScansOfJob(account catalog.Key, jobID string) ([]StoredScan, error) {
	return query(t, "OtherScansOfJob", scanScan(account), account, jobID)
}
