package meter

import (
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
)

// Poller is a live source that can be asked about the past.
type Poller interface {
	// Kinds lists the kinds of fact that it has.
	Kinds() []Kind
	// Poll returns what the source read at each full minute of span. Readings may be at any other second of it too.
	// For Scans it returns the jobs that began in span and have ended. A partial answer is an error.
	Poll(ctx context.Context, kind Kind, span civil.Span) (Answer, error)
}

// Searcher is a Poller that can tell, with far fewer calls than Poll would take, how long it has nothing.
type Searcher interface {
	// EmptyUntil returns a time up to which span is empty. It may stop looking before span's end.
	EmptyUntil(ctx context.Context, kind Kind, span civil.Span) (civil.Instant, error)
}

// Receiver is a live source that sends by itself.
type Receiver interface {
	Kinds() []Kind
	// Decode returns the series of a request that the source wants.
	Decode(body []byte) ([]Streamed, error)
}

// ErrOverLimit marks input that is too large. It reads on from "is".
var ErrOverLimit = refusal.TooLarge.Errorf("over the limit")

// Discoverer is a Poller that can also read its pools' settings.
type Discoverer interface {
	Discover(ctx context.Context) ([]catalog.Discovered, error)
}

// Answer is what a Poller returned, not yet checked.
type Answer struct {
	Series []RawSeries
	Scans  []Scan
	// OpenFrom is the first time in the span that must be fetched again, such as the start of a job that still runs.
	// It is zero if there is none.
	OpenFrom civil.Instant
	// PointsPerMinute, if not zero, says that usage was read so many times, evenly spread, in the minute before each
	// full minute of the span. A minute's usage is then the mean of its points.
	PointsPerMinute int
	// LookbackSeconds is for how long the source itself may repeat a series that has ended. That is part of the hold.
	LookbackSeconds int64
	// AsOf is the time on the source's own clock, or zero. It keeps a wrong local clock from skipping minutes.
	AsOf civil.Instant
}

// RawSeries is one series of an Answer.
type RawSeries struct {
	Pool, Queue string
	// ExportedQueue is the label to which Prometheus moves a queue's name when the scraped target has a queue label too.
	ExportedQueue string
	Points        []RawPoint // in order
	// Problem, if set, says why a point is Unusable. In a message it follows the series' name.
	Problem string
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
	Name catalog.Name
	// A source has either a Poller or a Receiver.
	Poller   Poller
	Receiver Receiver
	// DelaySeconds is how long after its end a minute's usage is fetched.
	DelaySeconds int64
	// ShiftSeconds is how much later than it happened the source stamps usage.
	ShiftSeconds int64
	Pace         Pace
	// AbsentIsZero makes an answer without a pool mean that the pool was idle.
	AbsentIsZero bool
	// Pools limits the source to these pools. Nil means all.
	Pools map[catalog.Key]bool
	// NamesQueues is true if the settings show that usage is meant to come by queue.
	NamesQueues bool
	// KeepsSeconds is how far back the source can be asked for a kind of fact. A kind that is not in it has no limit.
	KeepsSeconds map[Kind]int64
}

// Kinds lists the kinds of fact that the source has.
func (s *Source) Kinds() []Kind {
	if s.Poller == nil {
		return s.Receiver.Kinds()
	}
	return s.Poller.Kinds()
}

// Covers reports whether the source may report on a pool.
func (s *Source) Covers(pool catalog.Key) bool { return s.Pools == nil || s.Pools[pool] }

// CoversPool is Covers for any of a pool's names.
func (s *Source) CoversPool(pool *catalog.Timeline) bool {
	return slices.ContainsFunc(pool.Names, func(name catalog.Name) bool { return s.Covers(name.Key) })
}

// labelledPool is the pool that a series' label names.
type labelledPool struct {
	// key is that of the current name.
	key      catalog.Key
	timeline *catalog.Timeline // nil if the catalog lacks the pool
	// ignored is true if the series is left out without a warning. One without a pool label gets a warning.
	ignored bool
}

func (s *Source) findPool(label string, history *catalog.History) labelledPool {
	key := catalog.NameOf(label).Key
	timeline := history.Pool(key)
	if timeline == nil {
		return labelledPool{key: key, ignored: key != "" && !s.Covers(key)}
	}
	return labelledPool{key: timeline.Name.Key, timeline: timeline, ignored: !s.CoversPool(timeline)}
}

// ReadAfter returns how many seconds after a fact's time the source reads it. A minute's value is read at its end.
func (s *Source) ReadAfter(kind Kind) int64 {
	if kind == Used {
		return civil.Minute + s.ShiftSeconds
	}
	return 0
}

// DueAfter returns how many seconds after a fact's time it can be fetched.
func (s *Source) DueAfter(kind Kind) int64 {
	if kind == Actual {
		return 0
	}
	return civil.Minute + max(s.DelaySeconds, s.ShiftSeconds)
}

// Fetch polls for the facts whose times lie in span.
func (s *Source) Fetch(ctx context.Context, kind Kind, span civil.Span) (Answer, error) {
	after := s.ReadAfter(kind)
	answer, err := s.Poller.Poll(ctx, kind, civil.Span{From: span.From.Add(after), To: span.To.Add(after)})
	if answer.OpenFrom != 0 {
		answer.OpenFrom = answer.OpenFrom.Add(-after)
	}
	if answer.PointsPerMinute > 0 {
		after -= civil.Minute // These points lie within their minute, and not at its end.
	}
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
	Cursor civil.Instant
	// RefetchUntil is how far the cursor had come before it was moved back for a backdated pool, or civil.Never.
	RefetchUntil    civil.Instant
	DueAfterSeconds int64
	// LastSuccess is civil.Never before the first.
	LastSuccess civil.Instant
	Error       string // of the last attempt
	Warning     string // about the last answer
	// Dropped and Doubled count series, once for each answer that held them.
	Dropped, Doubled int64
	// These are from the source's Pace.
	IntervalSeconds int64
	IntervalPools   []catalog.Key
	// LastPoll is when a poll of a feed with an interval last began, or civil.Never.
	LastPoll civil.Instant
}

// LagSeconds returns how long after its start a minute's facts can still be on their way. It leaves out the feeds'
// intervals, since rating must not wait for hours.
func LagSeconds(feeds []Feed) int64 {
	var longest int64
	for _, feed := range feeds {
		longest = max(longest, feed.DueAfterSeconds)
	}
	return longest
}

// FinishedUntil returns the time whose facts the feeds are done with at now.
// A minute is fetched once more in the minute after it was due.
func FinishedUntil(feeds []Feed, now civil.Instant) civil.Instant {
	return now.Add(-max(LagSeconds(feeds), civil.Minute) - civil.Minute)
}
