package ingest

import (
	"context"
	"math"
	"slices"

	"poolmeter/catalog"
	"poolmeter/internal/ledger"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// The number of imports in a list.
const (
	DefaultListedImports = 100
	MaxListedImports     = 10_000
)

// ImportsQuery asks for the newest imports.
type ImportsQuery struct {
	// Pool, unless it is empty, leaves out the imports that have no value of that pool.
	Pool string
	// Before, unless it is 0, leaves out the import of that number and all later ones.
	Before int64
	Limit  int
}

// Imports lists the newest files and pushes, in order.
func Imports(ctx context.Context, l *ledger.Ledger, q ImportsQuery) ([]meter.Import, error) {
	if q.Limit < 1 || q.Limit > MaxListedImports {
		return nil, refusal.Invalid.Errorf("the limit must be from 1 to %d", MaxListedImports)
	}
	return ledger.Read(ctx, l, func(tx *ledger.Tx) ([]meter.Import, error) {
		var poolNames []catalog.Name
		if q.Pool != "" {
			timeline, err := tx.History.FindPool(q.Pool)
			if err != nil {
				return nil, err
			}
			poolNames = timeline.Names
		}
		imports, err := newestImports(tx, q, poolNames)
		if err != nil {
			return nil, err
		}
		slices.Reverse(imports)
		return imports, addRetractions(tx.Store, imports)
	})
}

func newestImports(tx *ledger.Tx, q ImportsQuery, poolNames []catalog.Name) ([]meter.Import, error) {
	var imports []meter.Import
	upTo := int64(math.MaxInt64)
	if q.Before > 0 {
		upTo = q.Before - 1
	}
	for {
		page, err := tx.Store.ImportsUpTo(upTo, DefaultListedImports)
		if err != nil || len(page) == 0 {
			return imports, err
		}
		for _, im := range page {
			hasValues := func(pool catalog.Name) bool { return slices.Contains(im.Extent.PoolKeys(), pool.Key) }
			isWanted := q.Pool == "" || slices.ContainsFunc(poolNames, hasValues)
			if isWanted && showsImport(tx, im) {
				imports = append(imports, im)
			}
			if len(imports) == q.Limit {
				return imports, nil
			}
			upTo = im.Number - 1
		}
	}
}

func addRetractions(tx *store.Tx, imports []meter.Import) error {
	retractions, err := tx.Retractions()
	if err != nil {
		return err
	}
	byImport := map[int64]*meter.Retraction{}
	for i := range retractions {
		byImport[retractions[i].Import] = &retractions[i]
	}
	for i := range imports {
		imports[i].Retraction = byImport[imports[i].Number]
	}
	return nil
}

// findImport returns the import with a number.
func findImport(tx *store.Tx, number int64) (meter.Import, error) {
	found, err := tx.ImportsUpTo(number, 1)
	if err != nil {
		return meter.Import{}, err
	}
	if len(found) == 1 && found[0].Number == number {
		err := addRetractions(tx, found)
		return found[0], err
	}
	last, err := tx.LastImport()
	if err != nil {
		return meter.Import{}, err
	}
	if last == 0 {
		return meter.Import{}, refusal.NotFound.Errorf("there is no import %d: nothing has been imported", number)
	}
	return meter.Import{}, refusal.NotFound.Errorf("there is no import %d: they are numbered from 1 to %d", number, last)
}

// Retractions lists all that the caller may see, in order.
func Retractions(ctx context.Context, l *ledger.Ledger) ([]meter.Retraction, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) ([]meter.Retraction, error) {
		all, err := tx.Store.Retractions()
		if err != nil || tx.Scope.IsAll() {
			return all, err
		}
		return shownRetractions(tx, all)
	})
}
