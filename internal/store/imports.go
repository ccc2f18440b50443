package store

import (
	"fmt"

	"poolmeter/catalog"
	"poolmeter/internal/store/stored"
	"poolmeter/meter"
)

// LastImport returns the number of the newest import, or 0.
func (t *Tx) LastImport() (int64, error) {
	number, _, err := value[int64](t, "LastImport")
	return number, err
}

// NewImportNumbers returns numbers for some imports, in order. On PostgreSQL they are used up even if the write fails.
// An import takes them while it has its locks, so that of two imports to one pool the later has the higher number.
func (t *Tx) NewImportNumbers(count int) ([]int64, error) {
	return query(t, "NewImportNumbers", func(scan scanner, number *int64) error { return scan(number) }, count)
}

// AddImport puts an import on record.
func (t *Tx) AddImport(im meter.Import) error {
	row, err := importRow(im)
	if err != nil {
		return err
	}
	return t.exec("AddImport", row...)
}

func importRow(im meter.Import) ([]any, error) {
	extent, err := stored.EncodeExtent(im.Extent)
	return []any{im.Number, im.From.Origin, im.From.Recorded, im.File, im.Author, im.Values, extent}, err
}

// ImportsUpTo returns some imports from a number downwards. It leaves their Retraction nil.
func (t *Tx) ImportsUpTo(number int64, count int) ([]meter.Import, error) {
	return query(t, "ImportsUpTo", func(scan scanner, im *meter.Import) error {
		var extent []byte
		err := scan(&im.Number, &im.From.Origin, &im.From.Recorded, &im.File, &im.Author, &im.Values, &extent)
		if err != nil {
			return err
		}
		im.Extent, err = stored.DecodeExtent(extent)
		if err != nil {
			return fmt.Errorf("import %d: %w", im.Number, err)
		}
		return nil
	}, number, count)
}

// ImportNumber returns the number of the import that stamped its facts with a provenance, or 0.
func (t *Tx) ImportNumber(from meter.Provenance) (int64, error) {
	number, _, err := value[int64](t, "ImportNumber", from.Origin, from.Recorded)
	return number, err
}

// AddRetraction puts a retraction on record.
func (t *Tx) AddRetraction(r meter.Retraction) error {
	return t.exec("AddRetraction", r.Number, r.By.Origin, r.By.Recorded, r.Author, r.Values, r.Import,
		r.Pool, r.Queue.Text, r.Source, r.Span.From, r.Span.To, r.LastImport)
}

// Retractions returns them all, in order.
func (t *Tx) Retractions() ([]meter.Retraction, error) {
	return query(t, "Retractions", func(scan scanner, r *meter.Retraction) error {
		var queue string
		err := scan(&r.Number, &r.By.Origin, &r.By.Recorded, &r.Author, &r.Values, &r.Import,
			&r.Pool, &queue, &r.Source, &r.Span.From, &r.Span.To, &r.LastImport)
		r.Queue = catalog.NameOf(queue)
		return err
	})
}
