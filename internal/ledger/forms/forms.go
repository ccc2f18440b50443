// Package forms keeps what the console's forms need between requests, where every daemon finds it.
package forms

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
)

const (
	// pageSeconds is how long the browser's Back finds a page as it was left.
	pageSeconds = 12 * civil.Hour
	// repeatSeconds is how long an equal post counts as a repeat.
	repeatSeconds = 10 * civil.Minute
	// A repeat looks for the first post's outcome at an interval, for a limited time.
	pollInterval = 200 * time.Millisecond
	maxWait      = 2 * time.Minute
	// settleTimeout is how long ending a claim may take, even if the post has used up its own time.
	settleTimeout = 30 * time.Second
)

type (
	// Key identifies a page or a post.
	Key = store.FormKey
	// Page is what is kept of one page.
	Page = store.FormPage
	// Outcome is where a post led that made its change.
	Outcome = store.FormOutcome
)

// KeyOf returns the key of whatever some texts identify together.
func KeyOf(parts ...string) Key { return sha256.Sum256(fmt.Appendf(nil, "%q", parts)) }

// SaveTyped keeps what was posted from a page.
func SaveTyped(ctx context.Context, l *ledger.Ledger, page Key, typed string) error {
	now := l.Now()
	return l.Store().WritePart(ctx, func(tx *store.Tx) error {
		return tx.SaveFormTyped(page, typed, now, now+pageSeconds)
	})
}

// SaveAnswer keeps a new page that answers a post.
func SaveAnswer(ctx context.Context, l *ledger.Ledger, page Key, status int, html []byte) error {
	return l.Store().WritePart(ctx, func(tx *store.Tx) error {
		return tx.AddFormAnswer(page, status, html, l.Now()+pageSeconds)
	})
}

// FindPage returns the zero Page if nothing is kept.
func FindPage(ctx context.Context, l *ledger.Ledger, page Key) (Page, error) {
	return ledger.ReadStore(ctx, l, func(tx *store.Tx) (Page, error) { return tx.FindFormPage(page, l.Now()) })
}

// Claim returns the outcome of an equal post, after waiting for that if it is under way. If there is none, it returns
// nil: then the caller carries out the post, and must call Settle.
func Claim(ctx context.Context, l *ledger.Ledger, post Key) (*Outcome, error) {
	deadline := time.Now().Add(maxWait)
	for time.Now().Before(deadline) {
		var claimed bool
		var outcome Outcome
		err := l.Store().WritePart(ctx, func(tx *store.Tx) (err error) {
			now := l.Now()
			claimed, err = tx.ClaimFormPost(post, now, now+repeatSeconds)
			if err == nil && !claimed {
				outcome, err = tx.FindFormOutcome(post)
			}
			return err
		})
		if err != nil || claimed {
			return nil, err
		}
		if outcome.NextPage != "" {
			return &outcome, nil
		}
		time.Sleep(pollInterval)
	}
	return nil, refusal.Invalid.Errorf("this was sent before, and has not ended yet; look at its effect in a while")
}

// Settle ends a claim. The outcome is nil if the post changed nothing, so that it may be tried again.
func Settle(ctx context.Context, l *ledger.Ledger, post Key, outcome *Outcome) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTimeout)
	defer cancel()
	return l.Store().WritePart(ctx, func(tx *store.Tx) error {
		if outcome == nil {
			return tx.DeleteFormPost(post)
		}
		return tx.SettleFormPost(post, *outcome, l.Now()+repeatSeconds)
	})
}
