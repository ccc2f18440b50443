package revisions

import (
	"fmt"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/ledger"
	"poolmeter/internal/refusal"
)

// draft is a revision that is not stored yet, with its file.
type draft struct {
	catalog.Revision
	document *yamlfile.Document
}

// draftsFor returns the revisions that a request stands for, by time. The first counts from at.
func draftsFor(tx *ledger.Tx, request ApplyRequest, at civil.Instant) ([]draft, error) {
	if request.Carry && request.Whole {
		return nil, refusal.Invalid.Errorf("either the file's changes are carried or it counts whole, but not both")
	}
	if request.BeginPool != "" {
		return beginEarlier(tx, request, at)
	}
	later := tx.History.After(at)
	if later != nil && request.Carry {
		return carry(tx, request.Document, at)
	}
	whole, err := check(tx, request.Document, at)
	if err != nil {
		return nil, err
	}
	ambiguous := later != nil && request.At != nil && !whole.Catalog.Equal(tx.History.At(civil.Never).Catalog)
	if ambiguous && !request.Whole {
		return nil, refusal.Invalid.Errorf(
			"revision %d counts from %s, which is later, and would undo what the file changes",
			tx.Log.At(later.At).Number, onCatalogClock(tx, later.At),
		).With(
			refusal.Remedy{Purpose: "to backdate only what the file changes in the newest catalog", Option: refusal.Carry},
			countWhole,
		)
	}
	return []draft{whole}, nil
}

// wouldBeUndoneLater reports whether a change that is made now lies before a revision, which only a wrong clock can
// have dated so. That revision would undo the change in silence, unless the change is carried through it.
func wouldBeUndoneLater(tx *ledger.Tx, request ApplyRequest) bool {
	if request.At != nil || request.Whole || tx.History.After(tx.Now+ledger.ClockToleranceSeconds) == nil {
		return false
	}
	// A file that breaks a rule is refused in its turn.
	whole, err := check(tx, request.Document, tx.Now)
	return err == nil && !whole.Catalog.Equal(tx.History.At(civil.Never).Catalog)
}

var countWhole = refusal.Remedy{Purpose: "to let the whole file count until the next revision", Option: refusal.Whole}

// check applies the rules that a file must keep by itself.
func check(tx *ledger.Tx, document *yamlfile.Document, at civil.Instant) (draft, error) {
	checked, err := document.Check(at, tx.History.Currencies())
	return draft{Revision: catalog.Revision{At: at, Catalog: checked}, document: document}, err
}

// carry makes what a file changes in the newest catalog to the revision in force at a time, and to each later one.
// The file itself takes the place of the newest.
func carry(tx *ledger.Tx, file *yamlfile.Document, from civil.Instant) ([]draft, error) {
	newest := tx.History.At(civil.Never)
	last, err := check(tx, file, newest.At)
	if err != nil {
		return nil, err
	}
	base, err := storedFile(tx, newest.At)
	if err != nil {
		return nil, err
	}
	withAllNames := tx.History.With(catalog.Revision{At: newest.At + 1, Catalog: last.Catalog})
	patch, err := yamlfile.Diff(base, file, withAllNames)
	if err != nil {
		return nil, err
	}

	var drafts []draft
	for at := from; at < newest.At; at = tx.History.After(at).At {
		carried, err := carryTo(tx, patch, at)
		if tx.History.At(at) == nil && (err != nil || patch.IsEmpty()) {
			return nil, nothingToCarryTo(tx, at)
		}
		if err != nil {
			return nil, err
		}
		if at == from || !carried.Catalog.Equal(tx.History.At(at).Catalog) {
			drafts = append(drafts, carried)
		}
	}
	if file.Text != base.Text {
		drafts = append(drafts, last)
	}
	return drafts, nil
}

// nothingToCarryTo refuses a change before the first revision, where only something new can begin.
func nothingToCarryTo(tx *ledger.Tx, at civil.Instant) error {
	fromFirst := refusal.Remedy{
		Purpose: "to carry it from the first revision on",
		Option:  refusal.Backdate,
		Value:   tx.History.After(at).At.String(),
	}
	return refusal.Invalid.Errorf(
		"no revision counts at %s, so there is none to carry a change to", onCatalogClock(tx, at),
	).With(fromFirst, countWhole)
}

// carryTo patches the revision in force at a time.
func carryTo(tx *ledger.Tx, patch *yamlfile.Patch, at civil.Instant) (draft, error) {
	target, err := fileOrBlank(tx, at)
	if err != nil {
		return draft{}, err
	}
	patched, err := patch.CarryTo(target)
	if err != nil {
		return draft{}, notCarried(tx, at, err)
	}
	carried, err := check(tx, patched, at)
	if err != nil {
		return draft{}, notCarried(tx, at, err)
	}
	return carried, nil
}

// notCarried says in which revision a carried change is refused.
func notCarried(tx *ledger.Tx, at civil.Instant, err error) error {
	entry := tx.Log.At(at)
	if entry == nil {
		return fmt.Errorf("the change cannot count from %s: %w", onCatalogClock(tx, at), err)
	}
	return fmt.Errorf("the change cannot be carried to revision %d, which counts from %s: %w",
		entry.Number, onCatalogClock(tx, entry.At), err)
}

func onCatalogClock(tx *ledger.Tx, t civil.Instant) string {
	zone := tx.History.Zone()
	return fmt.Sprintf("%s (%s)", zone.Format(t), zone)
}

// storedFile returns the file of the revision in force at a time, if it still reads as it did when it was stored.
func storedFile(tx *ledger.Tx, at civil.Instant) (*yamlfile.Document, error) {
	number := tx.Log.At(at).Number
	text, err := tx.Store.RevisionYAML(number)
	if err != nil {
		return nil, err
	}
	document, err := yamlfile.Read(fmt.Sprintf("revision %d", number), strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	decoded, err := document.Decode(yamlfile.CurrentDefaults(tx.History.Currencies()))
	if err != nil {
		return nil, err
	}
	if !decoded.Equal(tx.History.At(at).Catalog) {
		return nil, refusal.Invalid.Errorf(
			"revision %d was stored with other defaults than today's, so no change can be carried through it", number,
		).With(countWhole)
	}
	return document, nil
}
