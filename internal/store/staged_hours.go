package store

import (
	"iter"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Two kinds of a draft's rows are staged: hours that had no facts, and values that it repeats. The latter need no
// range, since they count only once the import that they name is on record. Those of a failed import stay, and are
// shared with the next import of the same values.

const (
	// rowsPerStagingStep take some tens of milliseconds to write.
	rowsPerStagingStep = 1000
	// minStagedHours is how many of a pool's hours are worth a range.
	minStagedHours = 4
)

// StagingStep is some of a draft's rows, for one short write.
type StagingStep struct {
	// Pools are the names that the write must lock.
	Pools []catalog.Key

	draft      *Draft
	statements []draftedStatement
}

func (s draftedStatement) pool() catalog.Key   { return catalog.Key(s.Args[0].(string)) }
func (s draftedStatement) hour() civil.Instant { return s.Args[1].(civil.Instant) }
func (s draftedStatement) addsHour() bool      { return s.Name == "AddBlock" }

func (s draftedStatement) addsRepeats() bool { return s.Name == "PutSpareBlock" && s.Args[4] != "" }

// StagingSteps yields nothing for a draft, which may be nil, that is quick to publish.
// If one step is staged, all must be, or else the draft discarded.
func (d *Draft) StagingSteps() iter.Seq2[StagingStep, error] {
	return func(yield func(StagingStep, error) bool) {
		if d == nil || len(d.spilled) == 0 && len(d.statements) <= rowsPerStagingStep {
			return
		}
		d.hasStagedRepeats = true
		for statements, err := range d.batches() {
			if err != nil {
				yield(StagingStep{}, err)
				return
			}
			for some := range slices.Chunk(statements, rowsPerStagingStep) {
				if step := d.stagingStep(some); len(step.Pools) > 0 && !yield(step, nil) {
					return
				}
			}
		}
	}
}

func (d *Draft) stagingStep(statements []draftedStatement) StagingStep {
	step := StagingStep{draft: d}
	for _, statement := range statements {
		if statement.addsHour() || statement.addsRepeats() {
			step.statements = append(step.statements, statement)
			step.Pools = append(step.Pools, statement.pool())
		}
	}
	step.Pools = slices.Compact(step.Pools)
	return step
}

// Stage stores a step's rows where readers do not see them. Publishing its draft then has that much less to write.
func (t *Tx) Stage(step StagingStep, origin meter.OriginID) error {
	var rows []draftedStatement
	hoursByPool := map[catalog.Key][]draftedStatement{}
	for _, statement := range step.statements {
		if statement.addsHour() {
			hoursByPool[statement.pool()] = append(hoursByPool[statement.pool()], statement)
		} else {
			rows = append(rows, statement)
		}
	}
	for _, pool := range step.Pools {
		hours := hoursByPool[pool]
		if len(hours) < minStagedHours {
			continue
		}
		span := civil.Span{From: hours[0].hour(), To: hours[len(hours)-1].hour() + civil.Hour}
		staged := StagedRange{Pool: pool, Span: span, Origin: origin, table: stagedHours}
		claimed, err := t.claimRange(staged)
		if err != nil {
			return err
		}
		if claimed {
			step.draft.staged = append(step.draft.staged, staged)
			rows = append(rows, hours...)
		}
	}
	return t.runDrafted(step.draft, rows)
}

// publishStagedHours lets those of a draft's ranges count that nobody has dropped, and drops others that are in its
// way. It returns a test for the statements that need not be run any more.
func (t *Tx) publishStagedHours(d *Draft) (isStaged func(draftedStatement) bool, err error) {
	published := map[catalog.Key]civil.Set{}
	for _, own := range d.staged {
		standing, err := t.stagedRangesOf(stagedHours, own.Pool)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(standing, own) {
			continue
		}
		if err := t.endRange(own); err != nil {
			return nil, err
		}
		published[own.Pool] = published[own.Pool].With(own.Span)
	}
	for pool, span := range d.written {
		if err := t.dropStagedHours(pool, span); err != nil {
			return nil, err
		}
	}
	return func(s draftedStatement) bool {
		if s.addsHour() {
			return civil.Find(published[s.pool()], s.hour()) != nil
		}
		return d.hasStagedRepeats && s.addsRepeats()
	}, nil
}

// dropStagedHours must come before any write of facts. For a draft that is when it is published.
func (t *Tx) dropStagedHours(pool catalog.Key, span civil.Span) error {
	if t.draft != nil {
		return nil
	}
	_, err := t.DropStaged(StagedRange{Pool: pool, Span: span, table: stagedHours})
	return err
}

// hideStaged takes the staged hours out of what was read.
func (t *Tx) hideStaged(loaded *loadedRows) error {
	staged, err := t.stagedRangesOf(stagedHours, loaded.pool)
	if len(staged) > 0 {
		loaded.rows = slices.DeleteFunc(loaded.rows, func(row factRow) bool { return civil.Find(staged, row.From) != nil })
	}
	return err
}
