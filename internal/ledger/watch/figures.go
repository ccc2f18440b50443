package watch

import (
	"context"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/store"
	"poolmeter/rating/invoice"
	"poolmeter/rating/pricing"
)

// StoreFigures stores those of the review that the last Check made, for the metrics and the report schema.
// It does nothing if that made none.
func (w *Watcher) StoreFigures(ctx context.Context) error {
	review := w.unstoredReview
	if review == nil {
		return nil
	}
	w.unstoredReview = nil
	gathered, err := ledger.Read(ctx, w.Ledger, func(tx *ledger.Tx) (*figuresAndCounters, error) {
		if err := w.Checkpoints.Lend(tx); err != nil {
			return nil, err
		}
		return figureReader{tx: tx, costs: ratecache.NewReader(tx), review: review}.read(w.lastUsers)
	})
	if err != nil {
		return err
	}
	w.lastUsers = gathered.users
	return w.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		return tx.Store.PutFigures(gathered.figures, gathered.counters)
	})
}

type figuresAndCounters struct {
	figures  fleet.Figures
	counters fleet.CostCounters
	users    hourlyUsers
}

// hourlyUsers serve all reviews of an hour, since working them out reads every job of the month.
type hourlyUsers struct {
	hour  civil.Instant
	costs []fleet.UserCost
}

// figureReader leaves out what is damaged, which a condition reports.
type figureReader struct {
	tx     *ledger.Tx
	costs  *ratecache.Reader
	review *fleet.Review
}

func (r figureReader) read(users hourlyUsers) (*figuresAndCounters, error) {
	forecasts, err := r.forecasts()
	if err != nil {
		return nil, err
	}
	hour := r.tx.Now.Floor(civil.Hour)
	if users.hour != hour {
		users.hour = hour
		users.costs, err = r.users()
		if err != nil {
			return nil, err
		}
	}
	counters, err := r.counters(forecasts)
	if err != nil {
		return nil, err
	}
	figures := fleet.NewFigures(r.tx.Now, r.review, forecasts, users.costs)
	return &figuresAndCounters{figures: figures, counters: counters, users: users}, nil
}

// forecasts adds those of the accounts without a budget, which the review lacks.
func (r figureReader) forecasts() ([]invoice.Forecast, error) {
	forecasts := slices.Clone(r.review.Forecasts)
	reviewed := byAccount(forecasts)
	for _, key := range r.tx.History.Accounts() {
		if reviewed[key] != nil {
			continue
		}
		forecast, err := billing.ForecastFrom(r.tx, r.costs, key)
		if store.IsDamage(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if forecast.Matters() {
			forecasts = append(forecasts, forecast)
		}
	}
	return forecasts, nil
}

// users covers each month that is running on some account's clock.
func (r figureReader) users() ([]fleet.UserCost, error) {
	var users []fleet.UserCost
	done := map[civil.Month]bool{}
	for _, key := range r.tx.History.Accounts() {
		month := r.tx.History.Account(key, r.tx.Now).Zone.Date(r.tx.Now).Month()
		if done[month] {
			continue
		}
		done[month] = true
		inMonth, err := billing.DearestUsers(r.tx, r.costs, month)
		if err != nil && !store.IsDamage(err) {
			return nil, err
		}
		users = append(users, inMonth...)
	}
	return users, nil
}

func (r figureReader) counters(forecasts []invoice.Forecast) (fleet.CostCounters, error) {
	counters, err := r.tx.Store.CostCounters()
	if err != nil {
		return fleet.CostCounters{}, err
	}
	lease, err := r.tx.Store.Lease()
	if err != nil {
		return fleet.CostCounters{}, err
	}
	counters.HandTo(lease.Holder, r.tx.Now)
	forecastOf := byAccount(forecasts)
	for _, key := range r.tx.History.Accounts() {
		readMonth := func(month civil.Month) (fleet.PayerCosts, error) {
			if forecast := forecastOf[key]; forecast != nil && forecast.SoFar.Month == month {
				return costsByPayer(forecast.Costs), nil
			}
			return r.payerCosts(key, month)
		}
		err := counters.Advance(r.tx.History.Account(key, r.tx.Now), r.tx.Now, readMonth)
		if err != nil && !store.IsDamage(err) {
			return fleet.CostCounters{}, err
		}
	}
	return counters, nil
}

func byAccount(forecasts []invoice.Forecast) map[catalog.Key]*invoice.Forecast {
	index := make(map[catalog.Key]*invoice.Forecast, len(forecasts))
	for i := range forecasts {
		index[forecasts[i].Whole.Account.Name.Key] = &forecasts[i]
	}
	return index
}

func (r figureReader) payerCosts(account catalog.Key, month civil.Month) (fleet.PayerCosts, error) {
	byPayer := fleet.PayerCosts{}
	err := pricing.NewMonth(r.tx.History, account, month, r.tx.Now).Totals(r.costs.Source(), func(c pricing.Costs) error {
		addByPayer(byPayer, c)
		return nil
	})
	return byPayer, err
}

func costsByPayer(all []pricing.Costs) fleet.PayerCosts {
	byPayer := fleet.PayerCosts{}
	for _, costs := range all {
		addByPayer(byPayer, costs)
	}
	return byPayer
}

func addByPayer(byPayer fleet.PayerCosts, costs pricing.Costs) {
	for row := range costs.Total.RowsByBearer() {
		byPayer.Add(fleet.Payer{Pool: costs.PoolName().Text, Team: row.Team.Text}, row.Cost.Big())
	}
}
