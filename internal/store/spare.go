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

// SpareBlocks returns those of a pool that start in span. A repeated block comes once for each import that is on
// record.
func (t *Tx) SpareBlocks(pool catalog.Key, span civil.Span) ([]meter.Block, error) {
	var blocks []spareBlock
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
	if err != nil {
		return nil, err
	}
	return t.withoutStagedRepeats(blocks)
}

type spareBlock struct {
	meter.Block
	// repeatedBy is nil for a displaced block.
	repeatedBy *meter.Provenance
}

func (t *Tx) withoutStagedRepeats(all []spareBlock) ([]meter.Block, error) {
	var blocks []meter.Block
	numbers := map[meter.Provenance]int64{}
	for _, spare := range all {
		if by := spare.repeatedBy; by != nil {
			if _, known := numbers[*by]; !known {
				number, err := t.ImportNumber(*by)
				if err != nil {
					return nil, err
				}
				numbers[*by] = number
			}
			if numbers[*by] == 0 {
				continue
			}
		}
		blocks = append(blocks, spare.Block)
	}
	return blocks, nil
}

func unpackSpareRow(hour civil.Instant, packed []byte, repeatedBy string) ([]spareBlock, error) {
	if repeatedBy == "" {
		block, err := unpackBlock(hour, packed)
		return []spareBlock{{Block: block}}, err
	}
	var blocks []spareBlock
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
		blocks = append(blocks, spareBlock{Block: block, repeatedBy: &by})
	}
	return blocks, nil
}

// PutSpareScan keeps a scan that gave way to an import's, or repeated it.
func (t *Tx) PutSpareScan(s StoredScan) error { return t.exec("PutSpareScan", s.row()...) }

// OtherScansOfJob returns a job's scans that do not stand: the corrected ones, in that order, and the spare ones.
func (t *Tx) OtherScansOfJob(account catalog.Key, jobID string) ([]StoredScan, error) {
	return query(t, "OtherScansOfJob", scanScan(account), account, jobID)
}
