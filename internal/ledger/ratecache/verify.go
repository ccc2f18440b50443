package ratecache

import (
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/rating"
	"poolmeter/rating/pricing"
	"poolmeter/scheduler"
)

// Verified is the outcome of rating a pool again from its facts.
type Verified struct {
	// Hours were compared. Unrated hours are over and wait to be rated, and so have nothing to compare.
	Hours, Unrated int64
	Differences    []string
}

type verifier struct {
	Verified
	tx    *ledger.Tx
	plan  scheduler.Plan
	stale civil.Set
}

// Verify reads all of a pool's facts, rates them, and compares that with what is stored.
// It skips the days with damaged rows, which the caller looks for.
func Verify(tx *ledger.Tx, pool *catalog.Timeline) (Verified, error) {
	first, err := tx.FirstInstant(pool)
	if err != nil {
		return Verified{}, err
	}
	empty, err := emptyDays(tx, pool, civil.Until(tx.Now), nearLife(pool))
	if err != nil {
		return Verified{}, err
	}
	stale, err := tx.Store.Stale(pool.Name.Key)
	if err != nil {
		return Verified{}, err
	}
	v := verifier{tx: tx, plan: tx.Plan(pool)}
	v.stale = stale[pool.Name.Key].With(unsettled(v.plan, tx.Now))
	if err := v.verifyEmpty(empty); err != nil && !store.IsDamage(err) {
		return Verified{}, err
	}
	for _, span := range empty.Gaps(civil.Span{From: first, To: tx.Now}) {
		for _, day := range rating.Days(pool, span) {
			err := v.verifyDay(day)
			if err != nil && !store.IsDamage(err) {
				return Verified{}, err
			}
		}
	}
	if err := v.verifyMonths(); err != nil && !store.IsDamage(err) {
		return Verified{}, err
	}
	return v.Verified, nil
}

// verifyEmpty checks that nothing is stored for days that have no hours.
func (v *verifier) verifyEmpty(empty civil.Set) error {
	for _, span := range empty.Intersect(v.stale.Gaps(civil.Always)) {
		for _, grain := range []pricing.Grain{pricing.Hourly, pricing.Daily} {
			stored, err := v.tx.Store.Periods(v.plan.Name.Key, grain, span)
			if err != nil {
				return err
			}
			for _, period := range stored {
				v.differs("the rated time", dayAt(v.plan.Timeline, period.From), period.From)
			}
		}
	}
	return nil
}

func (v *verifier) note(difference string) {
	v.Differences = append(v.Differences, fmt.Sprintf("pool %s: %s", catalog.Quote(v.plan.Name.Text), difference))
}

func (v *verifier) differs(what string, day rating.Day, at civil.Instant) {
	v.note(fmt.Sprintf("%s of %s is not what the facts give", what, day.Zone.Format(at)))
}

func (v *verifier) verifyDay(day rating.Day) error {
	rated, err := rating.Rate(v.plan, v.tx.Facts(v.plan.Timeline), day, v.tx.Now)
	if err != nil {
		return err
	}
	hours := pricing.Hours(rated)
	if err := v.verifyHours(rated, hours); err != nil {
		return err
	}
	if v.stale.Overlaps(day.Span) {
		return nil
	}
	sums, err := v.tx.Store.Periods(v.plan.Name.Key, pricing.Daily, day.Span)
	if err != nil {
		return err
	}
	// A day may lack its sum, and is then read from its hours.
	want := sumOfDay(day, hours)
	if len(sums) > 0 && len(sums[0].Profile) > 0 {
		want.Profile = pricing.NewProfile(hours, day.Zone)
	}
	if len(sums) > 0 && !slices.EqualFunc(sums, []pricing.Period{want}, samePeriod) {
		v.differs("the rated day", day, day.From)
	}
	return v.verifyReportedRuns(rated)
}

func (v *verifier) verifyHours(rated *rating.RatedDay, hours []pricing.Period) error {
	day := rated.Day
	stored, err := v.tx.Store.Periods(v.plan.Name.Key, pricing.Hourly, day.Span)
	if err != nil {
		return err
	}
	settledUntil := min(v.tx.Now, unsettled(v.plan, v.tx.Now).From)
	for hour := range day.Zone.Hours(day.Span) {
		if v.stale.Overlaps(hour) {
			if hour.To <= settledUntil && v.plan.Life.Overlaps(hour) {
				v.Unrated++
			}
			continue
		}
		if v.plan.Life.Overlaps(hour) || len(civil.Within(stored, hour)) > 0 {
			v.Hours++
		}
		if !slices.EqualFunc(civil.Within(stored, hour), civil.Within(hours, hour), samePeriod) {
			v.differs("the rated hour", day, hour.From)
		}
		ratedHour := civil.Find(rated.Hours, hour.From)
		if ratedHour == nil || !v.tx.Store.HasReports() {
			continue
		}
		same, err := v.tx.Store.HasReportedMinutes(v.plan.Name.Key, rated, *ratedHour)
		if err != nil {
			return err
		}
		if !same {
			v.differs("the reported hour", day, hour.From)
		}
	}
	return nil
}

// verifyReportedRuns checks the runs that cannot reach beyond the day.
func (v *verifier) verifyReportedRuns(rated *rating.RatedDay) error {
	if !v.tx.Store.HasReports() {
		return nil
	}
	for _, run := range rated.Runs {
		reach := civil.Span{From: run.PlanStart, To: run.PlanEnd + civil.Day}
		if reach.To > rated.Day.To || v.stale.Overlaps(reach) {
			continue
		}
		same, err := v.tx.Store.HasReportedRun(v.plan.Name.Key, run)
		if err != nil {
			return err
		}
		if !same {
			v.differs("the reported run", rated.Day, run.PlanStart)
		}
	}
	return nil
}

// samePeriod leaves out how names are spelt.
func samePeriod(a, b pricing.Period) bool {
	sameShare := func(x, y pricing.Share) bool {
		return x.Compare(y.Bearer) == 0 && x.Part == y.Part && slices.Equal(x.ByCharge, y.ByCharge)
	}
	return a.Span == b.Span && a.Account == b.Account && a.Coverage == b.Coverage && slices.Equal(a.Profile, b.Profile) &&
		slices.Equal(a.Charges, b.Charges) && slices.EqualFunc(a.Shares, b.Shares, sameShare)
}
