package store

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store/stored"
)

// CatalogVersion changes with every new revision, stop, boost and end of a boost.
type CatalogVersion struct{ LastRevision, Stops, BoostChanges int64 }

// CatalogVersion returns the current version.
func (t *Tx) CatalogVersion() (CatalogVersion, error) {
	version, _, err := first(t, "CatalogVersion", func(scan scanner, v *CatalogVersion) error {
		return scan(&v.LastRevision, &v.Stops, &v.BoostChanges)
	})
	return version, err
}

// RevisionsAfter returns the revisions numbered above a number, in the order they were made.
func (t *Tx) RevisionsAfter(number int64) ([]catalog.LogEntry, error) {
	return query(t, "RevisionsAfter", func(scan scanner, e *catalog.LogEntry) error {
		return scan(&e.Number, &e.At, &e.AppliedAt, &e.Author, &e.Via)
	}, number)
}

// RevisionYAML returns a revision's file.
func (t *Tx) RevisionYAML(number int64) (string, error) {
	text, _, err := value[string](t, "RevisionYAML", number)
	return text, err
}

// ResolvedRevision returns a revision's catalog, for stored.DecodeCatalog. Equal bytes hold equal catalogs.
func (t *Tx) ResolvedRevision(number int64) ([]byte, error) {
	resolved, _, err := value[[]byte](t, "ResolvedRevision", number)
	return resolved, err
}

// AddRevision stores a revision's file and the catalog that it stands for, and returns its number.
func (t *Tx) AddRevision(entry catalog.LogEntry, yaml string, c *catalog.Catalog) (int64, error) {
	resolved, err := stored.EncodeCatalog(c)
	if err != nil {
		return 0, err
	}
	number, _, err := value[int64](t, "AddRevision", entry.At, entry.AppliedAt, entry.Author, entry.Via, yaml, resolved)
	return number, err
}

// Stops returns each pool's stops, in order.
func (t *Tx) Stops() (map[catalog.Key][]civil.Instant, error) {
	stops := map[catalog.Key][]civil.Instant{}
	err := t.each("Stops", func(scan scanner) error {
		var pool catalog.Key
		var at civil.Instant
		err := scan(&pool, &at)
		stops[pool] = append(stops[pool], at)
		return err
	})
	return stops, err
}

// StopAuthors returns who made each stop that is on record under one of a pool's names.
func (t *Tx) StopAuthors(names []catalog.Name) (map[civil.Instant]string, error) {
	authors := map[civil.Instant]string{}
	add := func(scan scanner) error {
		var at civil.Instant
		var author string
		err := scan(&at, &author)
		authors[at] = author
		return err
	}
	for _, name := range names {
		if err := t.each("StopAuthors", add, name.Key); err != nil {
			return nil, err
		}
	}
	return authors, nil
}

// AddStop stores a stop.
func (t *Tx) AddStop(pool catalog.Key, at, now civil.Instant, author string) error {
	return t.exec("AddStop", pool, at, now, author)
}
