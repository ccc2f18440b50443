package meter

import (
	"context"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// Poller is a live source that can be asked about the past.
type Poller interface {
	// Kinds lists the kinds of fact that it has.
	Kinds() []Kind
	// Poll returns what the source read at each full minute of span. A partial answer is an error.
	Poll(ctx context.Context, kind Kind, span civil.Span) (Answer, error)
}

// Answer is what a Poller returned, not yet checked.
type Answer struct {
	Series []RawSeries
	// Repeats is true if the source itself repeats an ended series for a while, so that no hold may be added.
	Repeats bool
	// AsOf is the time on the source's own clock, or zero. It keeps a wrong local clock from skipping minutes.
	AsOf civil.Instant
}

// RawSeries is one series of an Answer.
type RawSeries struct {
	Pool, Queue string
	Points      []RawPoint // in order
}

// RawPoint is one value of a RawSeries.
type RawPoint struct {
	At civil.Instant
	CU catalog.MilliCU // Unusable if it is NaN, infinite, negative or too large
}

// Unusable marks a RawPoint whose value must be dropped.
const Unusable catalog.MilliCU = -3

// Source is a live source with its settings.
type Source struct {
	Name   catalog.Name
	Poller Poller
	// DelaySeconds is how long after its end a minute's usage is fetched.
	DelaySeconds int64
	// ShiftSeconds is how much later than it happened the source stamps usage.
	ShiftSeconds int64
	// AbsentIsZero makes an answer without a pool mean that the pool was idle.
	AbsentIsZero bool
	// Pools limits the source to these pools. Nil means all.
	Pools map[catalog.Key]bool
}

// Covers reports whether the source may speak of a pool.
func (s *Source) Covers(pool catalog.Key) bool { return s.Pools == nil || s.Pools[pool] }

// ReadAfter returns how many seconds after a fact's time the source reads it. A minute's value is read at its end.
func (s *Source) ReadAfter(kind Kind) int64 {
	if kind == Used {
		return civil.Minute + s.ShiftSeconds
	}
	return 0
}

// DueAfter returns how many seconds after a fact's time it can be fetched.
func (s *Source) DueAfter(kind Kind) int64 {
	if kind == Used {
		return civil.Minute + max(s.DelaySeconds, s.ShiftSeconds)
	}
	return 0
}

// Fetch polls for the facts whose times lie in span.
func (s *Source) Fetch(ctx context.Context, kind Kind, span civil.Span) (Answer, error) {
	after := s.ReadAfter(kind)
	answer, err := s.Poller.Poll(ctx, kind, civil.Span{From: span.From.Add(after), To: span.To.Add(after)})
	for _, series := range answer.Series {
		for i := range series.Points {
			series.Points[i].At = series.Points[i].At.Add(-after)
		}
	}
	return answer, err
}

// Feed is the state of one kind of fact from one source.
type Feed struct {
	Source catalog.Name
	Kind   Kind
	// Cursor is the first time not yet fetched for good, or civil.Never before the first fetch.
	Cursor          civil.Instant
	DueAfterSeconds int64
	// LastSuccess is civil.Never before the first.
	LastSuccess civil.Instant
	Error       string // of the last attempt
	Warning     string // about the last answer
	// Dropped and Doubled count series, once for each answer that held them.
	Dropped, Doubled int64
}
