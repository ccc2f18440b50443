package store

import (
	"fmt"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Origin is a live source, an import or a retraction.
type Origin struct {
	ID   meter.OriginID
	Name string
}

// LiveOrigins returns the origins that are sources or drivers.
func (t *Tx) LiveOrigins() ([]Origin, error) {
	return query(t, "LiveOrigins", func(scan scanner, o *Origin) error { return scan(&o.ID, &o.Name) })
}

// OriginName returns what to call an origin: a source, a file or push with its author, or a retraction.
func (t *Tx) OriginName(id meter.OriginID) (string, error) {
	name, _, err := value[string](t, "OriginName", id)
	return name, err
}

// LiveOrigin returns the ID of a source or a driver, and stores it if it is new.
func (t *Tx) LiveOrigin(name string) (meter.OriginID, error) {
	id, found, err := value[meter.OriginID](t, "FindOrigin", true, name)
	if err != nil || found {
		return id, err
	}
	if t.IsDrafting() {
		return 0, ErrNeedsLock
	}
	if err := t.Lock(originsSubject); err != nil {
		return 0, err
	}
	// Another writer may have added it before the lock.
	id, found, err = value[meter.OriginID](t, "FindOrigin", true, name)
	if err != nil || found {
		return id, err
	}
	id, err = t.NewOriginID()
	if err != nil {
		return 0, err
	}
	return id, t.exec("AddOrigin", id, true, name)
}

// NewOriginID returns an ID that no other write gets, whether or not an origin is ever stored under it.
func (t *Tx) NewOriginID() (meter.OriginID, error) {
	id, _, err := value[meter.OriginID](t, "NewOriginID")
	return id, err
}

// AddOrigin stores the origin of an import or a retraction, under a name that no other has.
func (t *Tx) AddOrigin(id meter.OriginID, name string) error {
	return t.exec("AddOrigin", id, false, name)
}

// AddImportOrigin is AddOrigin for a file, whose staged scans may have needed it earlier.
// People know it by the import's record, not by its name.
func (t *Tx) AddImportOrigin(id meter.OriginID) error {
	return t.exec("AddImportOrigin", id, fmt.Sprintf("import with origin %d", id))
}

// ReplacedBlock is the values of one hour that one write corrected or retracted.
type ReplacedBlock struct {
	meter.Block
	By meter.Provenance
}

// AddReplacedBlock keeps corrected values on record.
func (t *Tx) AddReplacedBlock(pool catalog.Key, replaced ReplacedBlock) error {
	if err := t.clearStagedHours(pool, replaced.Bounds()); err != nil {
		return err
	}
	by := replaced.By
	return t.exec("AddReplacedBlock", pool, replaced.Hour, by.Recorded, by.Origin, packBlock(replaced.Block))
}

// ReplacedBlocks returns those of a pool that start in span, in the order they were written.
func (t *Tx) ReplacedBlocks(pool catalog.Key, span civil.Span) ([]ReplacedBlock, error) {
	return query(t, "ReplacedBlocks", func(scan scanner, r *ReplacedBlock) error {
		var packed []byte
		if err := scan(&r.Hour, &r.By.Recorded, &r.By.Origin, &packed); err != nil {
			return err
		}
		block, err := unpackBlock(r.Hour, packed)
		if err != nil {
			return Damage{Pool: pool, Hour: r.Hour, Part: DamagedKept}
		}
		r.Block = block
		return nil
	}, pool, span.From, span.To)
}
