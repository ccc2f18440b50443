package promql

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/metrics"
	"poolmeter/internal/access"
)

// limitTo makes the selection keep only what the request's scope may see. The engine never gets anything else,
// so no function or aggregation can bring it out.
func (s *selection) limitTo(history *catalog.History) {
	if scope := access.ScopeOf(s.ctx); !scope.IsAll() {
		s.viewer = metrics.NewViewer(scope, history)
	}
}

// add is addShown for the parts of a segment that the caller may see.
func (s *selection) add(metric *metrics.Metric, labelValues []string, next segment) {
	if s.viewer == nil {
		s.addShown(metric, labelValues, next)
		return
	}
	if !s.wanted[metric] {
		return
	}
	next.Span = civil.Span{From: next.From.Ceil(civil.Minute), To: next.To.Ceil(civil.Minute)}
	for _, shown := range s.viewer.Times(metric, labelValues).Clip(next.Span) {
		wholeMinutes := civil.Span{From: shown.From.Ceil(civil.Minute), To: shown.To.Floor(civil.Minute)}
		if !wholeMinutes.Empty() {
			s.addShown(metric, labelValues, next.within(wholeMinutes))
		}
	}
}

// within returns some of a segment's minutes.
func (s segment) within(minutes civil.Span) segment {
	first := (minutes.From - s.From) / civil.Minute
	end := (minutes.To - s.From) / civil.Minute
	if s.values != nil {
		s.values = s.values[first:end]
	}
	s.first += s.perMinute * float64(first)
	s.Span = minutes
	return s
}
