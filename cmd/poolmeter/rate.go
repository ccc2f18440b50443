package main

import (
	"context"
	"errors"
	"time"

	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/meter"
)

// ratingTimeLimit is how long a command keeps its user waiting for rating that they did not ask for.
const ratingTimeLimit = 10 * time.Second

// rateForViews keeps the SQL views current after a write, where no daemon does.
func (a *app) rateForViews(ctx context.Context, l *ledger.Ledger) {
	needed, err := ratecache.ViewsNeedRating(ctx, l)
	a.warnIfUnrated(err)
	if needed {
		a.rateForAWhile(ctx, l)
	}
}

// rateTouched rates what an import or a retraction has changed.
func (a *app) rateTouched(ctx context.Context, l *ledger.Ledger, touched meter.Touched) {
	if err := ratecache.RateAhead(ctx, l, touched.Pools); err != nil {
		a.warnIfUnrated(err)
		return
	}
	a.rateForViews(ctx, l)
}

// rateForAWhile rates as much as it can within ratingTimeLimit.
func (a *app) rateForAWhile(ctx context.Context, l *ledger.Ledger) {
	ctx, cancel := context.WithTimeout(ctx, ratingTimeLimit)
	defer cancel()
	err := ratecache.RateAll(ctx, l)
	if ctx.Err() != nil {
		err = errors.New("SQL views are behind, and invoices slower, " +
			"until the daemon or verify --repair has rated the rest")
	}
	a.warnIfUnrated(err)
}

// warnIfUnrated reports a failure to rate after a write.
// The command still succeeds, because what stays unrated is rated when it is read.
func (a *app) warnIfUnrated(err error) {
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted; the rest is rated when it is needed")
	}
	if err != nil {
		a.tell("Warning: the facts are stored, but not all are rated yet: %v", err)
	}
}
