package costs

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
)

// gatherer walks through the cost rows of a range, one account's month at a time, and adds them up in a table.
type gatherer struct {
	Source
	query Query
	dates Range
	table *table
	// queues is nil unless causes are wanted.
	queues queueTotals
	// grouper is nil unless the query is about jobs.
	grouper *jobGrouper
	// shortlist is nil unless only the dearest jobs are wanted.
	shortlist *shortlist
	// teamsWithRows has those of the rows that passed the filters.
	teamsWithRows map[catalog.Key]bool
}

func gather(source Source, query Query, dates Range) (*gatherer, error) {
	g := &gatherer{Source: source, query: query, dates: dates, table: newTable(query), grouper: newJobGrouper(query)}
	g.teamsWithRows = map[catalog.Key]bool{}
	if query.before != nil {
		g.queues = queueTotals{}
	}
	if query.listsJobs() {
		g.shortlist = newShortlist(g.table, query.shortlisted)
	}
	for _, key := range g.History.Accounts() {
		account := g.History.Account(key, g.Now)
		if !query.allows(Account, account.Name) {
			continue
		}
		first := max(dates.From, account.Zone.Date(civil.Earliest)).Month()
		last := min(dates.To-1, account.Zone.Date(g.Now)).Month()
		for month := first; month <= last; month++ {
			if err := g.addMonth(pricing.NewMonth(g.History, key, month, g.Now)); err != nil {
				return nil, err
			}
		}
	}
	return g, nil
}

// span returns the range on an account's clock.
func (g *gatherer) span(zone *civil.Zone) civil.Span { return zone.Dates(g.dates.From, g.dates.To-1) }

// place returns where a time of the gathered range lies in the query's own.
func (g *gatherer) place(at when, zone *civil.Zone) when {
	return lineUp{from: g.dates, onto: g.query.Range}.move(at, zone)
}

// addMonth reads the whole month even for a part of it, since the month's invoice decides the rounding.
func (g *gatherer) addMonth(month pricing.Month) error {
	wanted := g.span(month.Account.Zone)
	source := pricing.Source{
		Periods: g.periodsFor(wanted, month.TiesPools()), Grain: pricing.Daily, Charges: g.Charges, Scans: rating.NoScans,
	}
	if g.query.mentions(Hour) {
		source.Grain = pricing.Hourly
	}
	withoutPool := g.query.allows(Pool, catalog.Name{})
	if withoutPool {
		source.Scans = g.Scans
	}
	err := month.Each(source, func(costs pricing.Costs) error {
		return g.addCosts(month, costs, wanted)
	})
	if err != nil {
		return err
	}
	// A manual line has a month but no day, so a part of the month does not have it.
	withoutJob := g.grouper == nil || g.grouper.noJob.kept
	if withoutPool && withoutJob && wanted.Clip(month.Elapsed) == month.Elapsed {
		return g.addManualLines(month)
	}
	return nil
}

// periodsFor reads hours only where the query looks at them, and nothing of the pools that it leaves out unless
// all are needed.
func (g *gatherer) periodsFor(wanted civil.Span, allPools bool) pricing.Periods {
	days := g.Periods(pricing.Daily)
	hours := g.Periods(pricing.Hourly)
	return func(pool *catalog.Timeline, span civil.Span) ([]pricing.Period, error) {
		isWanted := g.query.allows(Pool, pool.Name) && pool.Life.Overlaps(span.Clip(wanted))
		if !isWanted && !allPools {
			return nil, nil
		}
		if !isWanted {
			return days(pool, span)
		}
		needsHours, err := g.needsHours(pool, span.Clip(wanted))
		if err != nil {
			return nil, err
		}
		if !needsHours {
			return days(pool, span)
		}
		parts := []struct {
			span civil.Span
			read pricing.Periods
		}{
			{span.Clip(civil.Until(wanted.From)), days},
			{span.Clip(wanted), hours},
			{span.Clip(civil.Since(wanted.To)), days},
		}
		var periods []pricing.Period
		for _, part := range parts {
			if part.span.Empty() {
				continue
			}
			more, err := part.read(pool, part.span)
			if err != nil {
				return nil, err
			}
			periods = append(periods, more...)
		}
		return periods, nil
	}
}

func (g *gatherer) needsHours(pool *catalog.Timeline, span civil.Span) (bool, error) {
	switch {
	case g.query.mentions(Hour):
		return true, nil
	case g.grouper == nil:
		return false, nil
	case g.HasJobs == nil:
		return true, nil
	}
	return g.HasJobs(pool, span)
}

// rowKey tells apart the rows of one pool's month.
type rowKey struct {
	queue, team catalog.Key
	charged     bool
	kind        rating.Kind
	price       catalog.Decimal
	job         *jobGroup
}

// destination is where the rows with one rowKey go. Its group is nil if the query leaves them out.
type destination struct {
	figure *figure
	group  *group
}

func (g *gatherer) addCosts(month pricing.Month, costs pricing.Costs, wanted civil.Span) error {
	zone := month.Account.Zone
	figures := newFigures(g.query, month, costs)
	destinations := map[rowKey]destination{}
	splitter := jobSplitter{gatherer: g, month: month, costs: costs}
	unit := costs.PoolUnit()
	if g.shortlist != nil {
		g.shortlist.startPool()
	}
	for i := range costs.Periods {
		period := &costs.Periods[i]
		if !wanted.Contains(period.From) {
			continue
		}
		at := g.place(whenOf(period.From, zone), zone)
		if !g.query.allowsTime(at, zone) {
			continue
		}
		day := at.day
		at = at.forGrouping(g.query)
		split, err := splitter.split(period)
		if err != nil {
			return err
		}
		for job, row := range split.divide(figures.rows(period)) {
			key := rowKey{
				queue: row.Queue.Key, team: row.Team.Key, charged: row.Charged, kind: row.Kind, price: row.Price, job: job,
			}
			to, known := destinations[key]
			if !known {
				to.figure = figures.of(row)
				to.group = g.table.group(month.Account.Currency, namesOf(month, costs, to.figure.spell(row)), job)
				destinations[key] = to
				if to.group != nil {
					g.teamsWithRows[row.Team.Key] = true
				}
				if g.shortlist != nil {
					g.shortlist.track(to.group)
				}
			}
			if to.group != nil {
				g.table.add(to.group, at, day, to.figure.take(row.Cost), row.Used)
				g.table.noteUnit(to.group, at, unit, row.Used)
			}
		}
		if g.queues != nil {
			g.queues.addPeriod(g.query, month, costs, period, split, at)
		}
		if g.shortlist != nil {
			g.shortlist.passTo(period.To)
			// Both only save look-ups, and would grow with every job.
			clear(destinations)
			clear(g.grouper.groups)
		}
		if err := g.table.checkSize(); err != nil {
			return err
		}
	}
	return nil
}

func namesOf(month pricing.Month, costs pricing.Costs, row pricing.Row) names {
	all := names{}.with(Account, month.Account.Name).with(Pool, costs.PoolName())
	all = all.with(Queue, row.Queue).with(Team, row.Team)
	if row.Charged {
		all = all.with(Kind, catalog.NameOf(row.Kind.String()))
	}
	return all
}

func (g *gatherer) addManualLines(month pricing.Month) error {
	account := month.Account
	at := g.place(when{month: month.Month}, account.Zone)
	if !g.query.allowsTime(at, account.Zone) {
		return nil
	}
	entries, err := g.ManualLines(account.Name.Key, month.Month)
	if err != nil {
		return err
	}
	kind := catalog.NameOf(rating.Manual.String())
	for _, entry := range entries {
		if g.rewound && month.Elapsed != month.Whole && entry.Added > g.Now {
			continue // The month did not have it yet.
		}
		all := names{}.with(Account, account.Name).with(Team, entry.Team).with(Kind, kind)
		if group := g.table.group(account.Currency, all, nil); group != nil {
			g.table.addManual(group, at.forGrouping(g.query), money.Round(entry.Amount, account.Currency))
		}
	}
	return nil
}

func (g *gatherer) rounded() []*cell { return g.table.round() }
