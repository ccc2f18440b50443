package promql

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/metrics"
)

// addCalendarAndUsers adds the series that follow an account's days and months, for as long as it can have costs.
func (r pastReader) addCalendarAndUsers(key catalog.Key, first civil.Instant) error {
	account := r.History.Account(key, r.Now)
	if !r.allows("account", account.Name.Text) {
		return nil
	}
	for _, pool := range r.History.PoolsOf(key) {
		poolsFirst, err := r.First(pool)
		if err != nil {
			return err
		}
		first = min(first, poolsFirst)
	}
	span := r.span.Clip(civil.Span{From: first.Floor(civil.Minute), To: r.Now.Floor(civil.Minute)})
	if span.Empty() {
		return nil
	}
	firstDay := account.Zone.Date(span.From)
	lastDay := account.Zone.Date(span.To - 1)
	for day := firstDay; day <= lastDay; day++ {
		r.during(account.Zone.Dates(day, day).Clip(span)).Calendar(account, day)
	}
	// A sample of cost includes its own minute.
	minuteEnds := segment{Span: span, first: float64(span.From + civil.Minute), perMinute: civil.Minute}
	r.add(metrics.RatedUntil, []string{account.Name.Text, account.Currency.Code}, minuteEnds)
	if !r.wants(metrics.UserMonthCost) {
		return nil
	}
	for month := firstDay.Month(); month <= lastDay.Month(); month++ {
		if err := r.addUsers(account, month, span); err != nil {
			return err
		}
	}
	return nil
}

// addUsers shows a month's cost so far through all of it, since the jobs are not divided hour by hour.
func (r pastReader) addUsers(account catalog.Account, month civil.Month, span civil.Span) error {
	if _, known := r.users[month]; !known {
		users, err := r.Users(month)
		if err != nil {
			return err
		}
		r.users[month] = users
	}
	emit := r.during(account.Zone.Month(month).Clip(span))
	for _, user := range r.users[month] {
		if user.Account == account.Name.Text {
			emit.User(user)
		}
	}
	return r.checkLimits()
}
