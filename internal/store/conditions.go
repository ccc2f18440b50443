package store

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
)

// Conditions returns the records that the daemon has stored.
func (t *Tx) Conditions() ([]fleet.Record, error) {
	return query(t, "Conditions", func(scan scanner, r *fleet.Record) error {
		var kind, pool, basis string
		err := scan(&kind, &r.Account.Key, &r.Account.Text, &pool, &r.Detail,
			&r.Since, &r.Message, &basis, &r.Started, &r.GoneSince)
		r.Kind = fleet.ConditionKind(kind)
		r.Pool = catalog.NameOf(pool)
		r.Basis = fleet.Basis(basis)
		return err
	})
}

// ChangeConditions writes and deletes records.
func (t *Tx) ChangeConditions(changes fleet.Changes) error {
	for _, r := range changes.Deleted {
		if err := t.exec("DeleteCondition", string(r.Kind), r.Account.Key, r.Pool.Key, r.Detail); err != nil {
			return err
		}
	}
	for _, r := range changes.Put {
		err := t.exec("PutCondition", string(r.Kind), r.Account.Key, r.Pool.Key, r.Detail, r.Account.Text, r.Pool.Text,
			r.Since, r.Message, string(r.Basis), r.Started, orNull(r.GoneSince), string(r.Severity()))
		if err != nil {
			return err
		}
	}
	return nil
}

// TolerancePercent returns the month end's tolerance as the last leader had it, or else the default.
func (t *Tx) TolerancePercent() (catalog.Decimal, error) {
	percent, found, err := value[int64](t, "TolerancePercent")
	if !found {
		return fleet.DefaultTolerancePercent, err
	}
	return catalog.Decimal(percent), nil
}

// SetTolerancePercent records the leader's setting.
func (t *Tx) SetTolerancePercent(percent catalog.Decimal) error {
	return t.exec("SetTolerancePercent", int64(percent))
}

// RatingFailure is nil if the last pass rated all that was due.
func (t *Tx) RatingFailure() (*fleet.RatingFailure, error) {
	failure, found, err := first(t, "RatingFailure", func(scan scanner, f *fleet.RatingFailure) error {
		return scan(&f.Since, &f.Cause)
	})
	if !found {
		return nil, err
	}
	return &failure, nil
}

// NoteRatingFailure records a pass that failed. Of several in a row, the first gives the time and the last the cause.
func (t *Tx) NoteRatingFailure(at civil.Instant, cause string) error {
	return t.exec("NoteRatingFailure", at, cause)
}

// ClearRatingFailure records a pass that rated all that was due.
func (t *Tx) ClearRatingFailure() error { return t.exec("ClearRatingFailure") }
