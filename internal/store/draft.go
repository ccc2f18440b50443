package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// A snapshot cannot be written to. So work on one keeps its statements in a Draft, for a later write to run.

// ErrNeedsLock is what work on a snapshot gets for a statement that cannot wait in a Draft.
var ErrNeedsLock = errors.New("the write cannot be prepared on a snapshot")

// draftable has the statements that can wait. Reads on the snapshot see what a draft does to whole hours of facts and
// to long steps. They do not see the rest, so add a statement only if no work reads its rows back.
var draftable = map[string]bool{
	"AddBlock": true, "ReplaceBlock": true, "DeleteBlock": true, "DeleteChunks": true, "PutChunk": true,
	"AddReplacedBlock": true, "PutSpareBlock": true,
	"DeleteUnlistedQueues": true, "AddOrigin": true, "AddImportOrigin": true,

	"DeleteRatedHours": true, "DeleteDaySums": true, "DeleteMinutes": true, "DeleteJobHours": true, "DeleteRuns": true,
	"AddRatedHour": true, "AddDaySum": true, "AddMinutes": true, "AddJobHour": true, "PutRun": true,
	"DeleteMonthSums": true, "AddMonthSum": true,

	"AddInvoice": true, "AddInvoiceLines": true, "ClearCauses": true, "ClearAdjustmentMark": true,
}

// maxDraftBytes is how much of a draft's packed values stays in memory. The rest goes to a temporary file.
const maxDraftBytes = 24 << 20

// Draft is writes that have not been made yet.
type Draft struct {
	// spilled has batches of the earlier statements, and statements the rest.
	spilled    []draftedBytes
	statements []draftedStatement
	changed    map[Subject]civil.Span
	running    []runningChange
	longSteps  map[catalog.Key]meter.LongSteps
	// written spans the hours of facts that it writes, for each pool.
	written map[catalog.Key]civil.Span
	// toKeep has the recent facts as they are with the draft, if their subjects are still at the versions seen.
	toKeep map[Subject]map[catalog.Key]keptRows
	seen   Versions
	// weight is that of its statements.
	weight int64
	// staged has, for each step, the ranges in which rows have been stored already. It is nil if none was staged.
	staged map[int][]StagedRange
	// hours has the packed facts of each hour that the draft replaces. They are empty for one that it deletes.
	hours map[poolHour]draftedBytes
	// spilledHours spans, for each pool, those that were taken out of hours as their statements were spilled.
	spilledHours map[catalog.Key]civil.Span
	// forTrial is true if it will not be published, and so keeps only those hours, which reads need.
	forTrial bool

	bytesInMemory int
	file          *os.File
	bytesInFile   int64
}

type draftedStatement struct {
	Name string
	Args []any
}

type poolHour struct {
	pool catalog.Key
	hour civil.Instant
}

// draftedBytes are either in memory, or at an offset in the draft's file.
type draftedBytes struct {
	InMemory []byte
	Offset   int64
	Length   int
}

// Prepare is Read for an fn that writes. Its writes go into a draft, and nothing is stored.
func (s *Store) Prepare(ctx context.Context, fn func(*Tx) error) error {
	return s.Read(ctx, func(tx *Tx) error {
		tx.draft = &Draft{}
		defer func() { tx.draft.Discard() }()
		return fn(tx)
	})
}

// IsDrafting reports whether the transaction is one of Prepare.
func (t *Tx) IsDrafting() bool { return t.draft != nil }

// TakeDraft returns the writes so far, which the transaction then sees no longer.
// In a real write they have been made already, and it returns nil.
func (t *Tx) TakeDraft() *Draft {
	taken := t.draft
	if taken != nil {
		taken.changed = t.changed
		taken.written = t.writtenFacts
		taken.running = t.runningChanges
		taken.toKeep = t.toKeep
		taken.seen = t.versions
		t.toKeep = nil
		t.changed = nil
		t.runningChanges = nil
		t.draft = &Draft{}
	}
	return taken
}

// BeforeDraft returns the same snapshot as it is without the draft.
func (t *Tx) BeforeDraft() *Tx {
	return &Tx{conn: t.conn, mode: reading, dialect: t.dialect, queries: t.queries}
}

// Publish makes the writes of a draft, which may be nil. A draft can be published once.
func (t *Tx) Publish(draft *Draft) error {
	if draft == nil {
		return nil
	}
	defer draft.Discard()
	if err := t.runUnstaged(draft); err != nil {
		return err
	}
	for pool, steps := range draft.longSteps {
		if err := t.putLongSteps(pool, steps); err != nil {
			return err
		}
	}
	for subject, span := range draft.changed {
		t.noteExactChange(subject, span)
	}
	t.runningChanges = append(t.runningChanges, draft.running...)
	t.readAhead = nil
	t.longSteps = nil
	return t.keepDrafted(draft)
}

func (t *Tx) runAll(draft *Draft) error {
	for statements, err := range draft.batches() {
		if err != nil {
			return err
		}
		if err := t.runDrafted(draft, statements); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) runDrafted(draft *Draft, statements []draftedStatement) error {
	for _, drafted := range statements {
		args := slices.Clone(drafted.Args)
		if err := draft.loadArguments(args); err != nil {
			return err
		}
		if err := t.exec(drafted.Name, args...); err != nil {
			return err
		}
	}
	return nil
}

// Discard frees the temporary file of a draft, which may be nil.
func (d *Draft) Discard() {
	if d != nil && d.file != nil {
		_ = d.file.Close() // Nothing in it is needed any more.
	}
}

func (d *Draft) add(name string, args []any) error {
	replacesHour := slices.Contains([]string{"AddBlock", "ReplaceBlock", "DeleteBlock", "DeleteChunks"}, name)
	if d.forTrial && !replacesHour {
		return nil
	}
	if !draftable[name] {
		return fmt.Errorf("%s: %w", name, ErrNeedsLock)
	}
	isOfImport := replacesHour || name == "PutSpareBlock"
	if isOfImport && len(d.statements) >= maxDraftStatements {
		if err := d.spill(); err != nil {
			return inTemporaryFile(err)
		}
	}
	var packed draftedBytes
	for i, arg := range args {
		content, isBytes := arg.([]byte)
		if !isBytes {
			continue
		}
		var err error
		packed, err = d.keep(content)
		if err != nil {
			return inTemporaryFile(err)
		}
		args[i] = packed
	}
	if replacesHour {
		if d.hours == nil {
			d.hours = map[poolHour]draftedBytes{}
		}
		d.hours[poolHour{pool: catalog.Key(args[0].(string)), hour: args[1].(civil.Instant)}] = packed
	}
	if !d.forTrial {
		statement := draftedStatement{Name: name, Args: args}
		d.statements = append(d.statements, statement)
		d.weight += statement.weight()
	}
	return nil
}

func inTemporaryFile(err error) error {
	return fmt.Errorf("preparing a write in a temporary file (TMPDIR sets its folder): %w", err)
}

func (d *Draft) keep(content []byte) (kept draftedBytes, err error) {
	if d.bytesInMemory+cap(content) <= maxDraftBytes {
		d.bytesInMemory += cap(content)
		return draftedBytes{InMemory: content}, nil
	}
	if d.file == nil {
		d.file, err = os.CreateTemp("", "poolmeter-draft-")
		if err != nil {
			return kept, err
		}
		// Without a name, the file cannot outlast the process.
		if err := os.Remove(d.file.Name()); err != nil {
			return kept, err
		}
	}
	kept = draftedBytes{Offset: d.bytesInFile, Length: len(content)}
	d.bytesInFile += int64(len(content))
	_, err = d.file.Write(content)
	return kept, err
}

func (d *Draft) load(kept draftedBytes) ([]byte, error) {
	if kept.Length == 0 {
		return kept.InMemory, nil
	}
	content := make([]byte, kept.Length)
	_, err := d.file.ReadAt(content, kept.Offset)
	return content, err
}

func (d *Draft) loadArguments(args []any) (err error) {
	for i, arg := range args {
		kept, isKept := arg.(draftedBytes)
		if !isKept {
			continue
		}
		args[i], err = d.load(kept)
		if err != nil {
			return err
		}
	}
	return nil
}

// showDraft puts the hours of the transaction's draft in place of the stored ones.
func (t *Tx) showDraft(loaded *loadedRows) error {
	hours := loaded.span.Widen(civil.Hour).Clip(t.writtenFacts[loaded.pool])
	if t.draft == nil || hours.Empty() {
		return nil
	}
	loaded.rows = slices.DeleteFunc(loaded.rows, func(row factRow) bool {
		_, replaced := t.draft.hours[poolHour{pool: loaded.pool, hour: row.From.Floor(civil.Hour)}]
		return replaced
	})
	for hour := hours.From; hour < hours.To; hour += civil.Hour {
		kept, isKept := t.draft.hours[poolHour{pool: loaded.pool, hour: hour}]
		if !isKept && t.draft.spilledHours[loaded.pool].Contains(hour) {
			return ErrNeedsLock
		}
		packed, err := t.draft.load(kept)
		if err != nil {
			return err
		}
		if len(packed) > 0 {
			loaded.rows = append(loaded.rows, factRow{Span: civil.Span{From: hour, To: hour + civil.Hour}, packed: packed})
		}
	}
	return nil
}
