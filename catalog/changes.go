package catalog

import (
	"maps"
	"reflect"

	"poolmeter/catalog/civil"
)

// Change is one thing that a revision changes, and when that acts.
type Change struct {
	Subject string // such as `pool "etl", queue "a"`
	What    string // such as "max_cu 64 → 128"
	At      civil.Instant
	Zone    *civil.Zone
	Note    string // what At does not say
	// Key, Qualifier, Before and After are the parts of What, if one value gave way to another.
	Key, Qualifier, Before, After string
	// IsAddition is true of a new item that has Settings.
	IsAddition bool
	IsNewPool  bool
	Settings   []Setting

	newPool *Pool
}

// The notes of changes to plans and schedules.
const (
	forRunsNotInitializing = "for runs not yet initializing"
	forRunsNotStarted      = "for runs not yet started"
)

// IsForLaterRuns reports whether the change leaves the runs alone that are too near. Its Note says which.
func (c Change) IsForLaterRuns() bool {
	return c.Note == forRunsNotInitializing || c.Note == forRunsNotStarted
}

// Changes describes the revision that turned before into after, against the one that counted at its time.
func Changes(before, after *History, revision Revision) []Change {
	previous := &Catalog{}
	if counted := before.At(revision.At); counted != nil {
		previous = after.WithCurrentNames(counted.Catalog)
	}
	revision.Catalog = after.WithCurrentNames(revision.Catalog)
	var changes changeList
	seller := Change{Subject: "seller", At: revision.At, Zone: revision.Catalog.Zone}
	changes.add(seller, differences(sellerSettings(previous.Seller), sellerSettings(revision.Catalog.Seller))...)
	for _, team := range pairByName(previous.Teams, revision.Catalog.Teams) {
		change := Change{Subject: subjectOf("team", team.name), At: revision.At, Zone: revision.Catalog.Zone}
		changes.add(change, team.differences(teamSettings)...)
	}
	changes.addCalendars(previous.Calendars, revision)
	for _, account := range pairByName(previous.Accounts, revision.Catalog.Accounts) {
		changes.addAccount(account, revision)
		changes.addContract(account, after, revision)
	}
	for _, pool := range pairByName(previous.Pools, revision.Catalog.Pools) {
		atOnce := Change{Subject: subjectOf("pool", pool.name), At: revision.At}
		switch {
		case pool.after == nil:
			atOnce.Zone = (*pool.before).Zone
			changes.add(atOnce.withNote("its billing ends"), difference{text: "removed"})
		case pool.before == nil:
			atOnce.Zone = (*pool.after).Zone
			changes.addNewPool(*pool.after, after, atOnce)
		case !samePool(*pool.before, *pool.after):
			atOnce.Zone = (*pool.after).Zone
			changes.addEditedPool(*pool.before, *pool.after, after, atOnce)
		}
	}
	return changes
}

// Equal reports whether two catalogs say the same. The order of their top-level lists does not count.
func (c *Catalog) Equal(other *Catalog) bool {
	sameSeller := len(differences(sellerSettings(c.Seller), sellerSettings(other.Seller))) == 0
	if c.Currency != other.Currency || c.Zone != other.Zone || !sameSeller {
		return false
	}
	for _, team := range pairByName(c.Teams, other.Teams) {
		if len(team.differences(teamSettings)) > 0 {
			return false
		}
	}
	for _, calendar := range pairByName(c.Calendars, other.Calendars) {
		if len(calendarDifferences(calendar)) > 0 {
			return false
		}
	}
	for _, account := range pairByName(c.Accounts, other.Accounts) {
		if len(account.differences(accountSettings)) > 0 || !sameContract(account.before, account.after) {
			return false
		}
	}
	return maps.EqualFunc(c.poolsByKey(), other.poolsByKey(), samePool)
}

// Equal reports whether two versions of a pool say the same.
func (p *Pool) Equal(other *Pool) bool { return samePool(p, other) }

func (c Change) withNote(note string) Change {
	c.Note = note
	return c
}

// about narrows the subject to a part of the pool.
func (c Change) about(kind string, name Name) Change {
	c.Subject += ", " + subjectOf(kind, name)
	return c
}

type changeList []Change

// add adds a copy of a change for each difference.
func (l *changeList) add(change Change, differences ...difference) {
	for _, d := range differences {
		change.What = d.text
		change.Key, change.Qualifier = splitKey(d.key)
		change.IsAddition = d.isAddition
		change.Settings = d.settings
		change.Before = d.before
		change.After = d.after
		*l = append(*l, change)
	}
}

func (l *changeList) addAccount(account pair[Account], revision Revision) {
	if account.before == nil && account.name.Key == DefaultAccount.Key {
		return // It always exists.
	}
	change := Change{Subject: subjectOf("account", account.name), At: revision.At, Zone: revision.Catalog.Zone}
	for _, d := range account.differences(accountSettings) {
		if d.key == "currency" || d.key == "timezone" {
			l.add(change.withNote("for all open months"), d)
		} else {
			l.add(change, d)
		}
	}
}

// addEditedPool reads off the new timeline which parts of an edit act at once, and which wait for the full hour.
func (l *changeList) addEditedPool(before, after *Pool, history *History, atOnce Change) {
	timeline := history.Pool(after.Name.Key)
	inForce := timeline.Near(atOnce.At)
	whenWhole := atOnce
	if after.Sizing == ByQueues && !sameTerms(inForce, after) {
		whenWhole.At = inForce.Zone.FullHour(atOnce.At)
	}
	l.add(whenWhole, differences(poolSettings(before, history), poolSettings(after, history))...)
	l.add(atOnce, differences(immediateSettings(before), immediateSettings(after))...)

	pricesNote := "each on its dates, past or future"
	if !reflect.DeepEqual(after.Prices, timeline.Prices) {
		pricesNote = "to no effect: only the newest revision's prices list counts, so put it there"
	}
	l.add(atOnce.withNote(pricesNote), differences(priceSettings(before), priceSettings(after))...)
	l.add(atOnce.withNote(pricesNote), differences(datedDiscountSettings(before), datedDiscountSettings(after))...)

	queuesInForce := inForce.QueueKeys()
	for _, queue := range pairByName(before.Queues, after.Queues) {
		change := whenWhole
		switch {
		case queue.after == nil, queue.before == nil && queuesInForce[queue.name.Key]:
			change = atOnce
		case queue.before == nil:
			change.Note = "the new queues do not fit before then"
		}
		l.add(change.about("queue", queue.name), queue.differences(after.queueSettings)...)
	}

	forLaterRuns := atOnce.withNote(forRunsNotInitializing)
	for _, plan := range pairByName(before.Plans, after.Plans) {
		l.add(forLaterRuns.about("plan", plan.name), plan.differences(planSettings)...)
	}
	for _, schedule := range pairByName(before.Schedules, after.Schedules) {
		change := forLaterRuns
		inBoth := schedule.before != nil && schedule.after != nil
		if !inBoth || schedule.before.Disabled != schedule.after.Disabled {
			change.Note = forRunsNotStarted
		}
		l.add(change.about("schedule", schedule.name), schedule.differences(scheduleSettings)...)
	}
}
