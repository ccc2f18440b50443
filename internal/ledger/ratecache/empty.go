package ratecache

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/rating"
)

// A day on which a pool neither exists nor has a fact has no rated hours. Any number of such days are dealt with as
// one span, so that work follows the facts and not the calendar.

// lifeMargin is how far from a pool's life one of its runs can lie.
const lifeMargin = 3 * civil.Day

// skipEmptyDays counts the empty days of the wanted time as rated, and returns what remains to be rated.
func (r *poolRater) skipEmptyDays(wanted civil.Set) (civil.Set, error) {
	pool := r.plan.Timeline
	// The last two days are not worth a query with every pass.
	past := wanted.Clip(civil.Until(r.tx.Now - 2*civil.Day))
	if len(past) == 0 {
		return wanted, nil
	}
	var err error
	r.empty, err = emptyDays(r.tx, pool, past[0].Hull(past[len(past)-1]), nearLife(pool))
	if err != nil || len(r.empty) == 0 {
		return wanted, err
	}
	for _, span := range r.empty {
		if !wanted.Overlaps(span) {
			continue
		}
		// Facts may have been retracted, or the pool's life shortened.
		if err := r.tx.Store.DeleteRated(pool.Name.Key, span); err != nil {
			return nil, err
		}
		r.rated = append(r.rated, span)
	}
	wanted = r.empty.Gaps(civil.Always).Intersect(wanted)
	// Outside the pool's life, a whole day is quicker to rate than to add up from its stored hours.
	outsideLife := nearLife(pool).Gaps(civil.Until(r.tx.Now - 2*civil.Day)).Intersect(wanted)
	return wanted.With(wholeDays(pool, outsideLife)...), nil
}

// withoutEmptyDays is for a reader, which needs no runs. So it leaves out even the empty days next to the pool's life.
func withoutEmptyDays(tx *ledger.Tx, pool *catalog.Timeline, times civil.Set) (civil.Set, error) {
	var kept []civil.Span
	for _, span := range times {
		// A short time is not worth a query.
		if span.Seconds() <= 2*civil.Day {
			kept = append(kept, span)
			continue
		}
		empty, err := emptyDays(tx, pool, span, wholeDays(pool, pool.Life))
		if err != nil {
			return nil, err
		}
		kept = append(kept, empty.Gaps(span)...)
	}
	return kept, nil
}

// emptyDays returns the whole days that overlap span, and have neither facts nor any of the pool's life.
func emptyDays(tx *ledger.Tx, pool *catalog.Timeline, span civil.Span, life civil.Set) (civil.Set, error) {
	outsideLife := life.Gaps(wholeDays(pool, civil.Set{span})[0])
	var empty civil.Set
	for _, outside := range outsideLife {
		withFacts, err := tx.TimeWithFacts(pool, outside)
		if err != nil {
			return nil, err
		}
		empty = append(empty, wholeDays(pool, withFacts.Clip(outside)).Gaps(outside)...)
	}
	return empty, nil
}

// nearLife returns the whole days within lifeMargin of a pool's life.
func nearLife(pool *catalog.Timeline) civil.Set {
	var spans []civil.Span
	for _, span := range pool.Life {
		spans = append(spans, civil.Span{From: span.From - lifeMargin, To: span.To + lifeMargin}.Clip(civil.Always))
	}
	return wholeDays(pool, civil.NewSet(spans...))
}

// wholeDays widens a set to the days that are summed up as one.
func wholeDays(pool *catalog.Timeline, set civil.Set) civil.Set {
	days := make([]civil.Span, len(set))
	for i, span := range set {
		days[i] = span
		if span.From > civil.Dawn {
			days[i].From = dayAt(pool, span.From).From
		}
		if span.To < civil.Never {
			days[i].To = dayAt(pool, span.To-1).To
		}
	}
	return civil.NewSet(days...)
}

func dayAt(pool *catalog.Timeline, t civil.Instant) rating.Day {
	return rating.Days(pool, civil.Span{From: t, To: t + 1})[0]
}
