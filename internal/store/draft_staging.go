package store

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// A draft's new and changed hours are staged in ranges. Values that it repeats need no range, since they count only
// once the import that they name is on record. Those of a failed import stay, and are shared with the next import of
// the same values.

const (
	// A row of facts weighs as much as a few jobs, and more if it is large.
	factRowWeight  = 6
	bytesPerWeight = 512
	// changeWeightFactor covers moving a change into place, and giving the report's minutes what they had borrowed.
	changeWeightFactor = 3
	// minRangeWeight is what makes a range worth its entry.
	minRangeWeight = 4 * factRowWeight
)

func (s draftedStatement) pool() catalog.Key   { return catalog.Key(s.Args[0].(string)) }
func (s draftedStatement) hour() civil.Instant { return s.Args[1].(civil.Instant) }
func (s draftedStatement) addsRepeats() bool   { return s.Name == "PutSpareBlock" && s.Args[4] != "" }

// rangeKey says in which ranges a statement can be staged, if in any.
func (s draftedStatement) rangeKey() (key stagedKey, found bool) {
	switch s.Name {
	case "AddBlock":
		return stagedKey{kind: stagedHours, pool: s.pool()}, true
	case "ReplaceBlock", "DeleteBlock", "AddReplacedBlock":
		return stagedKey{kind: stagedChanges, pool: s.pool()}, true
	}
	return stagedKey{}, false
}

// staging returns what is run to stage a statement.
func (s draftedStatement) staging() draftedStatement {
	switch s.Name {
	case "ReplaceBlock":
		s.Name = "PutNextBlock"
	case "DeleteBlock":
		s = draftedStatement{Name: "PutNextBlock", Args: []any{s.Args[0], s.Args[1], []byte{}}}
	case "AddReplacedBlock":
		s.Name = "AddNextReplacedBlock"
	}
	return s
}

// weight is 0 for a statement that is never staged.
func (s draftedStatement) weight() int64 {
	key, hasRange := s.rangeKey()
	if !hasRange && !s.addsRepeats() {
		return 0
	}
	weight := int64(factRowWeight)
	for _, arg := range s.Args {
		if packed, isBytes := arg.(draftedBytes); isBytes {
			weight += int64(len(packed.InMemory)+packed.Length) / bytesPerWeight
		}
	}
	if key.kind == stagedChanges {
		weight *= changeWeightFactor
	}
	return weight
}

// StagingStep is some of a draft's statements, for one short write.
type StagingStep struct {
	// Pools are the names that the write must lock.
	Pools []catalog.Key

	draft      *Draft
	number     int
	statements []draftedStatement
}

// steps yields all statements, in order. It cuts them at the same places each time.
func (d *Draft) steps() iter.Seq2[StagingStep, error] {
	return func(yield func(StagingStep, error) bool) {
		step := StagingStep{draft: d}
		var weight int64
		var last poolHour
		for statements, err := range d.batches() {
			if err != nil {
				yield(StagingStep{}, err)
				return
			}
			for _, statement := range statements {
				if added := statement.weight(); added > 0 {
					next := poolHour{pool: statement.pool(), hour: statement.hour()}
					// If two steps shared an hour, the second's range would clear the first's.
					if weight >= StagingWeightPerWrite && next != last {
						if !yield(step, nil) {
							return
						}
						step = StagingStep{draft: d, number: step.number + 1}
						weight = 0
					}
					step.Pools = append(step.Pools, next.pool)
					weight += added
					last = next
				}
				step.statements = append(step.statements, statement)
			}
		}
		yield(step, nil)
	}
}

// StagingSteps yields nothing for a draft, which may be nil, that is quick to publish.
// If one step is staged, all must be, or else the draft discarded.
func (d *Draft) StagingSteps() iter.Seq2[StagingStep, error] {
	return func(yield func(StagingStep, error) bool) {
		if d == nil || d.weight <= StagingWeightPerWrite {
			return
		}
		d.staged = map[int][]StagedRange{}
		for step, err := range d.steps() {
			step.Pools = slices.Compact(step.Pools)
			if !yield(step, err) {
				return
			}
		}
	}
}

// Stage stores a step's rows where readers do not see them. Publishing its draft then has that much less to write.
func (t *Tx) Stage(step StagingStep, origin meter.OriginID) error {
	claimed := map[stagedKey]bool{}
	for _, wanted := range step.ranges(origin) {
		if wanted.Weight < minRangeWeight {
			// These rows are written at the end, so no earlier change of the same hours may be staged.
			if err := t.ClearStaged(wanted); err != nil {
				return err
			}
			continue
		}
		isFree, err := t.claimRange(wanted)
		if err != nil {
			return err
		}
		if isFree {
			claimed[wanted.key()] = true
			step.draft.staged[step.number] = append(step.draft.staged[step.number], wanted)
		}
	}
	var rows []draftedStatement
	for _, statement := range step.statements {
		if key, _ := statement.rangeKey(); claimed[key] || statement.addsRepeats() {
			rows = append(rows, statement.staging())
		}
	}
	return t.runDrafted(step.draft, rows)
}

// ranges has one for each pool's new hours, and one for its changed hours.
func (step StagingStep) ranges(origin meter.OriginID) []StagedRange {
	var ranges []StagedRange
	places := map[stagedKey]int{}
	for _, statement := range step.statements {
		key, hasRange := statement.rangeKey()
		if !hasRange {
			continue
		}
		if _, known := places[key]; !known {
			places[key] = len(ranges)
			ranges = append(ranges, StagedRange{Pool: key.pool, Origin: origin, kind: key.kind})
		}
		r := &ranges[places[key]]
		hour := meter.Block{Hour: statement.hour()}.Bounds()
		r.Span = hour.Hull(cmp.Or(r.Span, hour))
		r.Weight += statement.weight()
	}
	return ranges
}

// publishRanges lets those of a draft's ranges count that nobody has cleared, and clears others that are in its way.
// It returns, for each step, the keys of the statements that need not be run any more.
func (t *Tx) publishRanges(d *Draft) (map[int][]stagedKey, error) {
	published := map[int][]stagedKey{}
	var changes []StagedRange
	// A later step that claimed the very same range has cleared the earlier one's rows.
	for _, step := range slices.Backward(slices.Sorted(maps.Keys(d.staged))) {
		for _, own := range d.staged[step] {
			standing, err := t.stagedRangesOf(own.kind, own.Pool)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(standing, own) {
				continue
			}
			if err := t.endRange(own); err != nil {
				return nil, err
			}
			published[step] = append(published[step], own.key())
			if own.kind == stagedChanges {
				changes = append(changes, own)
			}
		}
	}
	for pool, span := range d.written {
		if err := t.clearStagedHours(pool, span); err != nil {
			return nil, err
		}
	}
	for _, own := range changes {
		own.kind = publishedChanges
		if err := t.addRange(own); err != nil {
			return nil, err
		}
	}
	return published, nil
}

// runUnstaged runs those of a draft's statements whose rows are not staged.
func (t *Tx) runUnstaged(d *Draft) error {
	published, err := t.publishRanges(d)
	if err != nil {
		return err
	}
	if d.staged == nil {
		return t.runAll(d) // Cutting it into steps would only copy its statements, as in every live minute.
	}
	for step, err := range d.steps() {
		if err != nil {
			return err
		}
		isStaged := func(s draftedStatement) bool {
			key, _ := s.rangeKey()
			return slices.Contains(published[step.number], key) || s.addsRepeats()
		}
		if err := t.runDrafted(d, slices.DeleteFunc(step.statements, isStaged)); err != nil {
			return err
		}
	}
	return nil
}
