package advisor

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/rating/advisor/forecast"
)

// historyRanges is how many times the range's length is read before it, so that advice takes time in step with that.
const historyRanges = 12

// history is the use that forecasts are made from: that of the range, and of the weeks before it.
type history struct {
	zone *civil.Zone
	// parts are in order of time.
	parts []historyPart
	// boosted is left out, since a boost is a one-off.
	boosted civil.Set
	// request has the dates for a forecast.
	request forecast.Request
}

type historyPart struct {
	*recording
	span civil.Span
}

// readHistory goes back four weeks at a time, and stops at the first four that have no usage.
func (s *study) readHistory(advice *Reshaping) *history {
	zone := s.newest.Zone
	firstDate := zone.Date(s.span.From)
	h := &history{
		zone:    zone,
		parts:   []historyPart{{recording: s.recording, span: s.span}},
		boosted: s.boosted(),
		request: forecast.Request{ProfileFrom: firstDate, CoverFrom: zone.Date(advice.HeldOut.From)},
	}
	// It takes no more than a quarter of the memory that a range may.
	mostMinutes := int64(maxQueueMinutes / 4 / (2 + len(s.meteredQueues)))
	days := min(historyRanges*s.span.Seconds(), mostMinutes*civil.Minute) / civil.Day
	earliest := firstDate - civil.Date(days)
	for end := firstDate; end > earliest; end -= forecast.HorizonDays {
		alive := lifeWithin(s.plan.Timeline, zone.Dates(max(earliest, end-forecast.HorizonDays), end-1), s.now)
		if len(alive) == 0 {
			break
		}
		earlier, err := record(s.contract.world.records, s.plan.Timeline, alive, s.currency)
		if err != nil {
			s.contract.err = err
			break
		}
		if metered, _ := earlier.countMinutes(earlier.measured.Used, hull(alive)); metered == 0 {
			break
		}
		h.parts = slices.Insert(h.parts, 0, historyPart{recording: earlier, span: hull(alive)})
	}
	return h
}

// boosted is the time in which the pool or any of its queues had a boost.
func (r *recording) boosted() civil.Set {
	var spans []civil.Span
	for _, boost := range r.plan.Boosts {
		spans = append(spans, boost.Span)
	}
	return civil.NewSet(spans...)
}

// series picks a value for each minute from a recording, or nil.
type series func(*recording) []catalog.MilliCU

func poolUse(r *recording) []catalog.MilliCU { return r.measured.Used }

// forecast returns false if some time of the day has no usage.
func (h *history) forecast(use series, holidays catalog.Exceptions, missesPerMillion int64) (forecast.Forecast, bool) {
	request := h.request
	request.MissesPerMillion = missesPerMillion
	// A day is large, so growing the list would take a noticeable part of the time.
	whole := h.parts[0].span.Hull(h.parts[len(h.parts)-1].span)
	request.Days = make([]forecast.Day, 0, whole.Seconds()/civil.Day+2)
	for _, part := range h.parts {
		used := use(part.recording)
		if used == nil {
			continue
		}
		for date, day := range h.zone.Days(part.span) {
			if !holidays.Has(date) {
				request.Days = append(request.Days, h.day(date, day, part, used))
			}
		}
	}
	return forecast.New(request)
}

func (h *history) day(date civil.Date, day civil.Span, part historyPart, used []catalog.MilliCU) forecast.Day {
	var slots [slotsPerDay][]catalog.MilliCU
	clockChanges := day.Seconds() != civil.Day
	slot := civil.Span{To: day.From}
	for i := range slots {
		slot = civil.Span{From: slot.To, To: slot.To + forecast.SlotSeconds}
		if clockChanges {
			slot.To = h.zone.At(date, int64(i+1)*forecast.SlotSeconds)
		}
		minutes := slot.Clip(part.span)
		if !minutes.Empty() && !h.boosted.Overlaps(slot) {
			first := part.measured.Index(minutes.From.Ceil(civil.Minute))
			last := part.measured.Index(minutes.To - 1)
			slots[i] = used[first : last+1]
		}
	}
	return forecast.NewDay(date, slots)
}

// usualUse returns the whole CUs used in each metered minute of the range that had no boost.
func (s *study) usualUse() []catalog.CU {
	boosted := s.boosted()
	var used []catalog.CU
	for i, minute := range s.minutesIn(s.span) {
		if s.measured.Used[i] != meter.Missing && civil.Find(boosted, minute) == nil {
			used = append(used, wholeCUs(s.measured.Used[i]))
		}
	}
	return used
}
