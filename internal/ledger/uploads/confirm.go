package uploads

import (
	"context"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/meter/usagefile"
)

// Confirm imports an upload, and keeps only the number that it got.
func Confirm(ctx context.Context, l *ledger.Ledger, upload Upload, options usagefile.Options) error {
	files, content, err := open(ctx, l, upload, options)
	if err != nil {
		return err
	}
	defer files.Close()
	if _, err := describe(files, upload, content); err != nil {
		return err
	}
	imported, _, err := ingest.Import(ctx, l, ingest.ImportRequest{Files: files, Author: upload.Owner})
	if err != nil {
		return err
	}
	upload.Import = imported.Imports[0].Number
	return l.Update(ctx, func(tx *ledger.Tx) error {
		// It must be there to show the success, even if it has expired or was discarded meanwhile.
		upload.ExpiresAt = max(upload.ExpiresAt, tx.Now+civil.Hour)
		if err := tx.Store.PutUpload(upload); err != nil {
			return err
		}
		return tx.Store.DeleteUploadContent(upload.ID)
	})
}
