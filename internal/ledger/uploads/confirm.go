package uploads

import (
	"cmp"
	"context"
	"errors"
	"time"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/meter/usagefile"
)

const (
	importTimeout = 3 * time.Minute
	// claimSeconds outlasts an import, so a claim runs out only if its daemon has died.
	claimSeconds = 4 * civil.Minute
	noteTimeout  = 30 * time.Second
	pollInterval = 200 * time.Millisecond
)

var (
	errClaimed  = errors.New("the upload is being imported")
	errImported = errors.New("the upload has been imported")
)

// Confirm imports an upload once, however often and on however many daemons it is called.
// A call that comes second waits for the first.
func Confirm(ctx context.Context, l *ledger.Ledger, upload Upload, options usagefile.Options) error {
	for {
		err := claimAndImport(ctx, l, upload, options)
		if errors.Is(err, errImported) {
			return nil
		}
		if !errors.Is(err, errClaimed) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

func claimAndImport(ctx context.Context, l *ledger.Ledger, upload Upload, options usagefile.Options) error {
	// A browser drops its first request at a double-click, which must not leave the claim behind.
	lasting := context.WithoutCancel(ctx)
	importing, cancelImport := context.WithTimeout(lasting, importTimeout)
	defer cancelImport()
	if err := update(importing, l, upload, claim); err != nil {
		return err
	}
	number, importErr := importFile(importing, l, upload, options)

	noting, cancelNote := context.WithTimeout(lasting, noteTimeout)
	defer cancelNote()
	noteErr := update(noting, l, upload, func(tx *ledger.Tx, stored *Upload) error {
		stored.ClaimedUntil = civil.Earliest
		if importErr != nil {
			return nil
		}
		stored.Import = number
		return tx.Store.DeleteUploadContent(stored.ID)
	})
	return cmp.Or(importErr, noteErr)
}

func claim(tx *ledger.Tx, stored *Upload) error {
	switch {
	case stored.Import != 0:
		return errImported
	case stored.ClaimedUntil > tx.Now:
		return errClaimed
	}
	stored.ClaimedUntil = tx.Now + claimSeconds
	// It must still be there to show the success.
	stored.ExpiresAt = max(stored.ExpiresAt, tx.Now+civil.Hour)
	return nil
}

func importFile(ctx context.Context, l *ledger.Ledger, upload Upload, options usagefile.Options) (int64, error) {
	files, content, err := open(ctx, l, upload, options)
	if err != nil {
		return 0, err
	}
	defer files.Close()
	if _, err := describe(files, upload, content); err != nil {
		return 0, err
	}
	imported, _, err := ingest.Import(ctx, l, ingest.ImportRequest{Files: files, Author: upload.Owner})
	if err != nil {
		return 0, err
	}
	return imported.Imports[0].Number, nil
}
