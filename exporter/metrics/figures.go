package metrics

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
)

// Calendar emits where an account's clock stands on a day.
func (emit Emit) Calendar(account catalog.Account, day civil.Date) {
	digits, _ := strconv.ParseFloat(strings.ReplaceAll(day.String(), "-", ""), 64) // A date has nothing else.
	emit(AccountDate, digits, account.Name.Text, account.Currency.Code)
	emit(MonthEnd, float64(account.Zone.Month(day.Month()).To), account.Name.Text, account.Currency.Code)
}

// User emits what a user has cost.
func (emit Emit) User(user fleet.UserCost) {
	emit(UserMonthCost, decimalValue(user.Cost), user.Account, user.Team, user.User, user.Currency)
}

// accounts emits each account's calendar as of its rated costs, and the users of that month.
func (emit Emit) accounts(status *fleet.StatusWithCosts) {
	runningMonths := map[string]string{}
	for i := range status.Spending {
		account := status.Spending[i].Account
		if _, done := runningMonths[account.Name.Text]; done {
			continue
		}
		today := account.Zone.Date(status.RatedUntil)
		emit.Calendar(account, today)
		emit(RatedUntil, float64(status.RatedUntil), account.Name.Text, account.Currency.Code)
		runningMonths[account.Name.Text] = today.Month().String()
	}
	for _, user := range status.Figures.Users {
		if user.Month == runningMonths[user.Account] {
			emit.User(user)
		}
	}
}

func (emit Emit) teamsAndPackages(figures fleet.Figures) {
	for _, team := range figures.Teams {
		emit(TeamBudget, decimalValue(team.Budget), team.Team, team.Month, team.Currency)
		emit(TeamMonthCost, decimalValue(team.SoFar), team.Team, team.Month, team.Currency)
		emit(TeamForecast, decimalValue(team.Forecast), team.Team, team.Month, team.Currency)
	}
	for _, cycle := range figures.Packages {
		emit(PackageSize, decimalValue(cycle.SizeCUHours), cycle.Account, cycle.Package)
		emit(PackageLeft, decimalValue(cycle.LeftCUHours), cycle.Account, cycle.Package)
		emit(PackageLapsing, decimalValue(cycle.LapsingCUHours), cycle.Account, cycle.Package)
		emit(PackageCycleEnd, float64(cycle.CycleEnd), cycle.Account, cycle.Package)
	}
}

// counters are all at zero until the leader has made a review of its own.
func (emit Emit) counters(counters fleet.CostCounters, leader string) {
	for _, account := range counters.Accounts {
		for _, counter := range account.Counters {
			value := 0.0
			if counters.Leader == leader {
				value, _ = new(big.Rat).SetFrac(counter.Value, big.NewInt(int64(catalog.DecimalOne))).Float64()
			}
			emit(CostTotal, value, account.Account, counter.Pool, counter.Team, account.Currency)
		}
	}
}

// decimalValue is NaN for a figure that is absent.
func decimalValue(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return value
}
