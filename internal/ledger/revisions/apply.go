// Package revisions stores and reads the revisions of the catalog, and tries out others on the recorded use.
package revisions

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/ledger"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
	"poolmeter/rating/impact"
	"poolmeter/scheduler"
)

// ApplyRequest asks for a new revision of the catalog.
type ApplyRequest struct {
	Document    *yamlfile.Document
	At          *civil.Instant // nil for now
	Author      string
	AllowRemove bool
	DryRun      bool
	Via         catalog.Via
	// Carry and Whole say what backdating past a later revision means. With Carry, only what the file changes in the
	// newest catalog is backdated, and is made to every later revision too. With Whole, the file counts until the next.
	Carry, Whole bool
	// BeginPool names a pool that is to begin At, whatever revisions lie after that. It is the Document's new pool.
	// Without a Document it is a pool of the ledger, which begins earlier than it did.
	BeginPool string
	// WithBilled asks for the effect on the invoices so far, which takes rating what changes afresh.
	WithBilled bool
	// SamePrices lets a pool's prices stay the same numbers in another currency.
	SamePrices bool
	// Base, if set, is the number of the last revision that the author has seen, or 0 for none.
	Base *int64
	// DiscardEdits lets a file undo what was edited in the console.
	DiscardEdits bool
}

// ErrStale is the refusal of a revision that was made without knowing of another.
var ErrStale = refusal.Conflict.Errorf("the catalog has changed meanwhile")

// Apply stores a revision of the catalog, unless it breaks a rule.
func Apply(ctx context.Context, l *ledger.Ledger, request ApplyRequest) (*impact.Impact, error) {
	if request.DryRun {
		return ledger.Read(ctx, l, func(tx *ledger.Tx) (*impact.Impact, error) {
			_, result, err := examine(tx, request)
			return result, err
		})
	}
	if request.At == nil {
		if err := awaitNewSecond(ctx, l); err != nil {
			return nil, err
		}
	}
	var result *impact.Impact
	err := l.UpdateLong(ctx, nil, func(tx *ledger.Tx) (ledger.Publish, error) {
		p, described, err := examine(tx, request)
		result = described
		return func(tx *ledger.Tx, meanwhile store.Changes) error { return p.publish(tx, meanwhile, result) }, err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

// awaitNewSecond keeps a script's revision from taking the place of the one that it made just before.
func awaitNewSecond(ctx context.Context, l *ledger.Ledger) error {
	log, err := Log(ctx, l)
	if newest := log.At(civil.Never); newest != nil && newest.At == l.Now() {
		nextSecond := time.Now().Truncate(time.Second).Add(time.Second)
		time.Sleep(time.Until(nextSecond))
	}
	return err
}

// proposal is a request on its way into the ledger.
type proposal struct {
	*ledger.Tx
	request ApplyRequest
	// drafts are by time. There are several if a change is carried through later revisions.
	drafts []draft
	// span is the time for which they count.
	span civil.Span
	// after is the history with them.
	after  *catalog.History
	closed []store.InvoiceSummary
}

// examine checks a request, and says what it would change.
func examine(tx *ledger.Tx, request ApplyRequest) (*proposal, *impact.Impact, error) {
	p, err := propose(tx, request)
	if err != nil {
		return nil, nil, err
	}
	if err := p.check(); err != nil {
		return nil, nil, err
	}
	result, err := p.describe()
	if err != nil {
		return nil, nil, err
	}
	if lost := p.discardedEdits(); request.Base == nil && request.Document != nil && len(lost) > 0 {
		warning := "the file undoes edits that were made in the console: " + scheduler.Brief(lost)
		if !request.DryRun && !request.DiscardEdits {
			return nil, nil, refusal.Invalid.Errorf("%s; start from the stored catalog", warning).
				With(refusal.Remedy{Purpose: "to discard the edits", Option: refusal.DiscardEdits})
		}
		result.Warnings = append(result.Warnings, warning)
	}
	return p, result, nil
}

// publish stores the revisions, unless the invoices, scans or manual lines that were checked have changed.
func (p *proposal) publish(tx *ledger.Tx, meanwhile store.Changes, result *impact.Impact) error {
	closed, err := tx.Store.InvoiceSummaries()
	if err != nil {
		return err
	}
	hasChanged := func(account catalog.Key) bool { return len(meanwhile.OfAccount(account)) > 0 }
	if len(closed) != len(p.closed) || slices.ContainsFunc(p.History.Accounts(), hasChanged) {
		return ledger.ErrOutdated
	}
	p.Tx = tx
	if err := p.store(result); err != nil {
		return err
	}
	return p.followUp()
}

func propose(tx *ledger.Tx, request ApplyRequest) (*proposal, error) {
	zone := tx.History.Zone()
	if request.Document != nil {
		zone = request.Document.Zone()
	}
	at, err := tx.PastOrNow(request.At, zone)
	if err != nil {
		return nil, err
	}
	if last := tx.Version.LastRevision; request.Base != nil && *request.Base != last {
		return nil, fmt.Errorf("%w: its last revision is %d, not %d; read it again, and redo your edit",
			ErrStale, last, *request.Base)
	}
	if request.BeginPool != "" || wouldBeUndoneLater(tx, request) {
		request.Carry = true
	}
	p := &proposal{Tx: tx, request: request, span: civil.Since(at)}
	if later := tx.History.After(at); later != nil && !request.Carry {
		p.span.To = later.At
	}
	p.drafts, err = draftsFor(tx, request, at)
	if err != nil {
		return nil, err
	}
	revisions := make([]catalog.Revision, len(p.drafts))
	for i, d := range p.drafts {
		revisions[i] = d.Revision
	}
	p.after = tx.History.With(revisions...)
	p.closed, err = tx.Store.InvoiceSummaries()
	return p, err
}

func (p *proposal) logEntry(d draft) catalog.LogEntry {
	via := cmp.Or(p.request.Via, catalog.ViaFile)
	return catalog.LogEntry{At: d.At, AppliedAt: p.Now, Author: p.request.Author, Via: via}
}

// store adds the drafts to the log, and gives the result their numbers.
func (p *proposal) store(result *impact.Impact) error {
	for i, d := range p.drafts {
		number, err := p.Store.AddRevision(p.logEntry(d), d.document.Text, d.Catalog)
		if err != nil {
			return err
		}
		if i == 0 {
			result.Number = number
		} else {
			result.Carried[i-1].Number = number
		}
	}
	return nil
}

// Log returns who made each revision, and when.
func Log(ctx context.Context, l *ledger.Ledger) (catalog.Log, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (catalog.Log, error) { return tx.Log, nil })
}

// YAML returns the file of a revision in the Log.
func YAML(ctx context.Context, l *ledger.Ledger, number int64) (string, error) {
	return ledger.ReadStore(ctx, l, func(tx *store.Tx) (string, error) { return tx.RevisionYAML(number) })
}
