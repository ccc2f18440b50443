package usagefile

import (
	"errors"
	"testing"

	"poolmeter/meter"
)

func TestAnHourWithTooManyValuesIsRefused(t *testing.T) {
	s := spool{buckets: map[bucketKey]*bucket{{}: {records: make([]record, maxGroupRecords+1)}}}
	if err := s.each(func(bucketKey, []record) error { return nil }); !errors.Is(err, meter.ErrOverLimit) {
		t.Errorf("got %v", err)
	}
}
