package revisions

import (
	"context"

	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/ledger"
	"poolmeter/internal/refusal"
	"poolmeter/rating/advisor"
)

// Advise reviews one pool or all. It fails with advisor.ErrNoAdvice if nothing at all can be advised.
// To follow the advice, apply the text of Review.Catalog with Review.BaseRevision as the Base.
func Advise(ctx context.Context, l *ledger.Ledger, request advisor.Request) (*advisor.Review, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (*advisor.Review, error) {
		request, err := keepToScope(tx, request)
		if err != nil {
			return nil, err
		}
		pools, err := advisor.Advise(recordsOf(tx), request)
		if err != nil {
			return nil, err
		}
		review := &advisor.Review{Pools: pools, Now: tx.Now, BaseRevision: tx.Version.LastRevision}
		review.Currencies = tx.History.Currencies()
		review.BaseYAML, err = tx.Store.RevisionYAML(tx.Log.At(civil.Never).Number)
		return review, err
	})
}

// keepToScope lets a limited caller learn only from the time since the pool has been its own.
func keepToScope(tx *ledger.Tx, request advisor.Request) (advisor.Request, error) {
	if tx.Scope.IsAll() {
		return request, nil
	}
	pool, err := tx.History.FindPool(request.Pool)
	if err != nil {
		return request, err
	}
	own := civil.Find(tx.History.ShownTime(pool), tx.Now)
	if own == nil || own.To != civil.Never {
		return request, refusal.Invalid.Errorf("%w: the pool has moved to another account", advisor.ErrNoAdvice)
	}
	asked := request.Range
	if asked == nil {
		asked = advisor.LastWeeks
	}
	request.Range = func(zone *civil.Zone, now civil.Instant) (civil.Span, error) {
		span, err := asked(zone, now)
		if err != nil || span.From >= own.From {
			return span, err
		}
		span.From = zone.FullHour(own.From)
		if span.Empty() {
			return span, refusal.Invalid.Errorf("%w: the pool was another account's in that time", advisor.ErrNoAdvice)
		}
		return span, nil
	}
	return request, nil
}

// Simulate says what the recorded use in a span would have cost under another catalog.
func Simulate(
	ctx context.Context, l *ledger.Ledger, document *yamlfile.Document, span civil.Span,
) (*advisor.Simulation, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (*advisor.Simulation, error) {
		other, err := document.Check(tx.Now, tx.History.Currencies())
		if err != nil {
			return nil, err
		}
		return advisor.Simulate(recordsOf(tx), tx.History.InOwnNames(other), span)
	})
}

func recordsOf(tx *ledger.Tx) *advisor.Records {
	return &advisor.Records{Now: tx.Now, History: tx.History, Inputs: tx.Inputs, Scans: tx.Store.Scans}
}
