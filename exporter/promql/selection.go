package promql

import (
	"context"
	"math"
	"slices"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/metrics"
	"poolmeter/internal/fleet"
	"poolmeter/meter"
)

// selection gathers the series that match one selector.
// It is handed samples of any series and time, and keeps those that were asked for.
type selection struct {
	selector
	ctx  context.Context
	span civil.Span // whole minutes
	// valuesLeft is how many more values the query may load. It is nil if only the labels are wanted.
	valuesLeft *int64
	// viewer is nil unless the caller has a scope.
	viewer *metrics.Viewer

	seen  map[seriesID]*series // nil for a series that does not match
	found []*series
}

// maxLabels is the most labels that a metric has.
const maxLabels = 5

// seriesID names a series in a form that can be a map's key.
type seriesID struct {
	metric      *metrics.Metric
	labelValues [maxLabels]string
}

func newSeriesID(metric *metrics.Metric, labelValues []string) seriesID {
	id := seriesID{metric: metric}
	copy(id.labelValues[:], labelValues)
	return id
}

func (id seriesID) labels() labels.Labels {
	builder := labels.NewBuilder(labels.FromStrings(model.MetricNameLabel, id.metric.Name))
	for i, name := range id.metric.Labels {
		builder.Set(name, id.labelValues[i])
	}
	return builder.Labels()
}

func newSelection(ctx context.Context, matchers []*labels.Matcher, span civil.Span, valuesLeft *int64) *selection {
	return &selection{
		selector:   newSelector(matchers),
		ctx:        ctx,
		span:       span,
		valuesLeft: valuesLeft,
		seen:       map[seriesID]*series{},
	}
}

// read returns the matching series, in order of their labels.
func (s *selection) read(ledger Ledger) ([]*series, error) {
	if s.wants(presentOnlyMetrics...) {
		if err := s.addPresent(ledger); err != nil {
			return nil, blameLedger(err)
		}
	}
	if s.wants(historyMetrics...) {
		err := ledger.Snapshot(s.ctx, func(snapshot *fleet.Snapshot) error {
			s.limitTo(snapshot.History)
			return newPastReader(s, snapshot).addAll()
		})
		if err != nil {
			return nil, blameLedger(err)
		}
	}
	slices.SortFunc(s.found, func(a, b *series) int { return labels.Compare(a.labels, b.labels) })
	return s.found, nil
}

// addPresent gives the series that have no history their value now.
// They have it in each of the last five minutes, so that a browser with a slow clock sees them too.
func (s *selection) addPresent(ledger Ledger) error {
	thisMinute := ledger.Now().Floor(civil.Minute)
	recent := civil.Span{From: thisMinute - 4*civil.Minute, To: thisMinute + civil.Minute}
	if !s.span.Overlaps(recent) {
		return nil
	}
	status, err := metrics.StatusReader(ledger.StatusWithCosts).ReadFor(s.ctx)
	if err != nil {
		return err
	}
	s.limitTo(status.History)
	emit := s.during(recent)
	// Every replica gives the same answers, so here the series says whether any leader is at work.
	passedRecently := status.LastPass != civil.Never && status.LastPass >= recent.From
	emit(metrics.Leader, metrics.Flag(status.Leader != "" && passedRecently))
	var emitIfNoHistory metrics.Emit = func(metric *metrics.Metric, value float64, labelValues ...string) {
		if !HasHistory(metric) {
			emit(metric, value, labelValues...)
		}
	}
	emitIfNoHistory.Current(status)
	return nil
}

// findSeries returns a series, and adds it to those found if it is new. It is nil unless the selector matches.
func (s *selection) findSeries(metric *metrics.Metric, labelValues []string) *series {
	if !s.wanted[metric] {
		return nil
	}
	id := newSeriesID(metric, labelValues)
	if known, ok := s.seen[id]; ok {
		return known
	}
	set := id.labels()
	if !s.matches(set) {
		s.seen[id] = nil
		return nil
	}
	found := &series{labels: set}
	s.seen[id] = found
	s.found = append(s.found, found)
	return found
}

func (s *selection) wantsOnlyLabels() bool { return s.valuesLeft == nil }

// valuesPerSegment is the memory that a segment itself takes, counted in values.
const valuesPerSegment = 7

// addShown gives a series the minutes that start both within a segment and within the selection.
func (s *selection) addShown(metric *metrics.Metric, labelValues []string, next segment) {
	minutes := civil.Span{From: next.From.Ceil(civil.Minute), To: next.To.Ceil(civil.Minute)}
	next.Span = minutes.Clip(s.span)
	if next.Empty() || math.IsNaN(next.first) {
		return
	}
	minutesCutOff := (next.From - minutes.From) / civil.Minute
	next.first += next.perMinute * float64(minutesCutOff)

	into := s.findSeries(metric, labelValues)
	if into == nil || s.wantsOnlyLabels() {
		return
	}
	segmentsBefore := len(into.segments)
	into.add(next)
	newSegments := len(into.segments) - segmentsBefore
	*s.valuesLeft -= int64(len(next.values) + valuesPerSegment*newSegments)
}

// during returns an Emit for values that hold through a whole span.
func (s *selection) during(span civil.Span) metrics.Emit {
	return func(metric *metrics.Metric, value float64, labelValues ...string) {
		s.add(metric, labelValues, segment{Span: span, first: value})
	}
}

// addMinutes adds the CUs of consecutive minutes, which must lie within the selection. Missing ones are left out.
func (s *selection) addMinutes(
	metric *metrics.Metric, from civil.Instant, cus []catalog.MilliCU, labelValues ...string,
) {
	for start := 0; start < len(cus); {
		if cus[start] == meter.Missing {
			start++
			continue
		}
		// For a limited caller, a series is found only once it has a minute that may be seen.
		if s.viewer == nil && (s.findSeries(metric, labelValues) == nil || s.wantsOnlyLabels()) {
			return
		}
		values := valuesUntilMissing(cus[start:])
		end := start + len(values)
		span := civil.Span{From: from.Add(int64(start) * civil.Minute), To: from.Add(int64(end) * civil.Minute)}
		s.add(metric, labelValues, segment{Span: span, values: values})
		start = end
	}
}

func valuesUntilMissing(cus []catalog.MilliCU) []float64 {
	count := slices.Index(cus, meter.Missing)
	if count < 0 {
		count = len(cus)
	}
	values := make([]float64, count)
	for i := range values {
		values[i] = metrics.CU(cus[i])
	}
	return values
}

// checkLimits ends a selection that has loaded too much, or is out of time.
func (s *selection) checkLimits() error {
	if !s.wantsOnlyLabels() && *s.valuesLeft < 0 {
		return errTooManySamples
	}
	return s.ctx.Err()
}
