package revisions

import (
	"context"
	"strings"

	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/ledger"
	"poolmeter/internal/refusal"
	"poolmeter/rating/impact"
)

// SetCalendar stores a revision in which a shared calendar has these dates and no others. It fills in the request's
// Document and Base.
func SetCalendar(
	ctx context.Context, l *ledger.Ledger, name string, dates []civil.Date, request ApplyRequest,
) (*impact.Impact, error) {
	text, err := ledger.Read(ctx, l, func(tx *ledger.Tx) (string, error) {
		newest := tx.Log.At(civil.Never)
		if newest == nil {
			return "", refusal.Invalid.Errorf("no catalog has been applied")
		}
		request.Base = new(tx.Version.LastRevision)
		text, err := tx.Store.RevisionYAML(newest.Number)
		if err != nil {
			return "", err
		}
		editor := yamlfile.Edit(text)
		editor.SetCalendar(tx.History.At(civil.Never).Catalog, name, dates)
		return editor.Text()
	})
	if err != nil {
		return nil, err
	}
	request.Document, err = yamlfile.Read("the catalog", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	return Apply(ctx, l, request)
}
