package ledger

import (
	"context"
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/rating"
	"poolmeter/scheduler"
)

// maxDifferences bounds the list, not the count.
const maxDifferences = 100

// Verified is the outcome of deriving everything again.
type Verified struct {
	Pools, Hours, Invoices int64
	// Unrated counts the hours that are over and wait to be rated, and so have nothing to compare.
	Unrated int64
	// Count is the number of differences, of which the first are listed.
	Count       int64
	Differences []string
}

func (v *Verified) differs(format string, args ...any) {
	if v.Count++; v.Count <= maxDifferences {
		v.Differences = append(v.Differences, fmt.Sprintf(format, args...))
	}
}

// Verify reads every fact, rates all time afresh, and compares that with what is stored. It changes nothing.
func (l *Ledger) Verify(ctx context.Context) (*Verified, error) {
	history, err := l.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	v := &Verified{}
	// A snapshot for each pool, so that none is held for long.
	for _, pool := range history.Pools() {
		err := l.store.Read(ctx, l.in(func(s *session) error { return s.verifyPool(s.plan(s.history.Pool(pool.Name.Key)), v) }))
		if err != nil {
			return nil, err
		}
	}
	return v, l.store.Read(ctx, l.in(func(s *session) error { return s.verifyInvoices(v) }))
}

func (s *session) verifyInvoices(v *Verified) error {
	issued, err := s.tx.Issued()
	for i := 0; i < len(issued) && err == nil; i++ {
		if v.Invoices++; issued[i].Number != v.Invoices {
			v.differs("invoice %d stands where number %d should", issued[i].Number, v.Invoices)
		}
		if err = s.verifyInvoice(issued[i], v); store.IsDamage(err) {
			v.differs("%v; restore a backup", err)
			err = nil
		}
	}
	return err
}

func (s *session) verifyInvoice(head store.Issued, v *Verified) error {
	inv, err := s.tx.Invoice(head.Number, true)
	if err != nil {
		return err
	}
	if inv.Number != head.Number || inv.Total.String() != head.Total || len(inv.Detail.Lines) != len(inv.Lines) {
		v.differs("invoice %d does not agree with its stored document", head.Number)
	}
	b, err := s.book(head.Account.Name.Key)
	if err != nil {
		return err
	}
	if disturbed, err := s.tx.Disturbed(b.key); err != nil || slices.Contains(disturbed, head.Month) {
		return err
	}
	owed := &rating.Invoice{Account: inv.Account}
	if err := b.adjust(owed, head.Month); err != nil {
		return err
	}
	if len(owed.Lines) > 0 {
		v.differs("invoice %d: the facts give another cost for %s than was billed, and no adjustment is pending", head.Number, head.Month)
	}
	return nil
}

func (s *session) verifyPool(plan scheduler.Plan, v *Verified) error {
	if plan.Timeline == nil {
		return nil
	}
	v.Pools++
	key := plan.Name.Key
	first, err := s.firstInstant(plan.Timeline)
	if err != nil {
		return err
	}
	stale, err := s.tx.Stale(key)
	if err != nil {
		return err
	}
	stale = stale.With(s.unsettled(plan))
	for _, day := range rating.Days(plan.Timeline, civil.Span{From: first, To: s.now}) {
		err := s.verifyDay(plan, day, stale, v)
		if store.IsDamage(err) {
			v.differs("pool %s: %v; restore a backup", catalog.Quote(plan.Name.Text), err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s *session) verifyDay(plan scheduler.Plan, day rating.Day, stale civil.Set, v *Verified) error {
	key := plan.Name.Key
	differs := func(what string, t civil.Instant) {
		v.differs("pool %s: %s of %s is not what the facts give", catalog.Quote(plan.Name.Text), what, day.Zone.Format(t))
	}
	if _, err := s.tx.ReplacedBlocks(key, day.Span); err != nil {
		return err
	}
	rated, err := rating.Rate(plan, s.facts(plan.Timeline), day, s.now)
	if err != nil {
		return err
	}
	stored, err := s.tx.Tallies(key, store.Hourly, day.Span)
	if err != nil {
		return err
	}
	for hour := range day.Zone.Hours(day.Span) {
		if stale.Overlaps(hour) {
			if hour.To <= s.now && plan.Life.Overlaps(hour) && hour.To <= s.unsettled(plan).From {
				v.Unrated++
			}
			continue
		}
		v.Hours++
		fresh := civil.Within(rated.Hours, hour)
		if !slices.EqualFunc(civil.Within(stored, hour), fresh, sameTally) {
			differs("the rated hour", hour.From)
		}
		if len(fresh) > 0 && s.tx.HasReports() {
			if same, err := s.tx.SameMinutes(key, rated, fresh[0], s.now); err != nil {
				return err
			} else if !same {
				differs("the reported hour", hour.From)
			}
		}
	}
	if stale.Overlaps(day.Span) {
		return nil
	}
	// A day without its sum is read from its hours.
	sums, err := s.tx.Tallies(key, store.Daily, day.Span)
	if err != nil {
		return err
	}
	sum := rating.Sum(rated.Hours)
	if sum.Span = day.Span; len(sums) > 0 && !slices.EqualFunc(sums, []rating.Tally{sum}, sameTally) {
		differs("the rated day", day.From)
	}
	for _, run := range rated.Runs {
		if reach := (civil.Span{From: run.PlanStart, To: run.PlanEnd + civil.Day}); s.tx.HasReports() && reach.To <= day.To && !stale.Overlaps(reach) {
			if same, err := s.tx.SameRun(key, run); err != nil {
				return err
			} else if !same {
				differs("the reported run", run.PlanStart)
			}
		}
	}
	return nil
}

func sameTally(a, b rating.Tally) bool {
	return a.Span == b.Span && a.Account == b.Account && a.Coverage == b.Coverage && a.Unbilled == b.Unbilled &&
		slices.Equal(a.Quantities, b.Quantities) &&
		slices.EqualFunc(a.Shares, b.Shares, func(x, y rating.Share) bool {
			return x.Queue.Key == y.Queue.Key && x.Team.Key == y.Team.Key && x.Used == y.Used && x.Cost == y.Cost
		})
}

// Rebuild throws away all that is derived, and derives it again.
func (l *Ledger) Rebuild(ctx context.Context) error {
	if err := l.write(ctx, (*session).markEverythingStale); err != nil {
		return err
	}
	return l.RateAll(ctx)
}

func (s *session) markEverythingStale() error {
	for _, pool := range s.history.Pools() {
		if err := s.markStale(pool, civil.Always); err != nil {
			return err
		}
	}
	for _, account := range s.history.Accounts() {
		if err := s.disturb(account, civil.Always); err != nil {
			return err
		}
	}
	return s.tx.ReportNames(s.history)
}
