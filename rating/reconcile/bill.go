// Package reconcile sets a vendor's bill against our own costs, and says where they differ and why.
package reconcile

import (
	"cmp"
	"regexp"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/meter"
	"poolmeter/rating/money"
	"poolmeter/rating/pricing"
)

// These bound a bill's memory.
const (
	maxPeriods    = 5_000_000 // counted for each pool apart
	maxCurrencies = 200
)

// Request says what to compare.
type Request struct {
	Month civil.Month
	// Account and Pool are names. Each narrows the comparison, unless it is empty.
	Account, Pool string
	// TolerancePercent is nil for the default.
	TolerancePercent *catalog.Decimal
}

// Bill gathers the rows of a vendor's files for one month. It keeps a sum for each pool and period, and no row.
type Bill struct {
	Request
	history *catalog.History
	now     civil.Instant
	owners  owners
	// onlyAccount is empty, and onlyPool nil, unless the request names one.
	onlyAccount catalog.Key
	onlyPool    *catalog.Timeline

	accounts map[catalog.Key]*accountTerms
	// catalogsMonth is the month for rows that belong to no account.
	catalogsMonth civil.Span

	files       []*file
	billed      map[billedTo]*billedRows
	periodCount int
	leftOut     map[leftOutKey]*leftOutSum
	// lastUnit is that of the last row with a quantity, and lastUnitIsCUHours what was made of it.
	lastUnit          string
	lastUnitIsCUHours bool
}

// accountTerms is what reading a row needs of an account.
type accountTerms struct {
	zone      *civil.Zone
	currency  catalog.Currency
	minorUnit meter.Figure
	month     civil.Span
}

// billedTo tells apart the times of a pool that changes to an account in another currency.
type billedTo struct {
	owner
	currencyCode string
}

// billedRows is what the vendor bills for one pool or package in the month, by charge period.
type billedRows struct {
	account *accountTerms
	// Credits and adjustments are among the purchases.
	usage, purchases map[civil.Span]theirPart
}

// NewBill starts a bill with no row.
func NewBill(history *catalog.History, now civil.Instant, request Request) (b *Bill, err error) {
	b = &Bill{
		Request:           request,
		history:           history,
		now:               now,
		owners:            newOwners(history),
		accounts:          map[catalog.Key]*accountTerms{},
		catalogsMonth:     history.Zone().Month(request.Month),
		billed:            map[billedTo]*billedRows{},
		leftOut:           map[leftOutKey]*leftOutSum{},
		lastUnitIsCUHours: true,
	}
	for _, key := range history.Accounts() {
		account := pricing.NewMonth(history, key, request.Month, now)
		b.accounts[key] = &accountTerms{
			zone:      account.Account.Zone,
			currency:  account.Account.Currency,
			minorUnit: minorUnitOf(account.Account.Currency),
			month:     account.Whole,
		}
	}
	if request.Account != "" {
		b.onlyAccount, err = history.FindAccount(request.Account)
	}
	if request.Pool != "" && err == nil {
		b.onlyPool, err = history.FindPool(request.Pool)
	}
	return b, err
}

func minorUnitOf(currency catalog.Currency) meter.Figure {
	unit := catalog.DecimalOne
	for range currency.Digits {
		unit /= 10
	}
	return meter.NewFigure(money.Weight(unit))
}

// StartFile implements meter.BillCollector.
func (b *Bill) StartFile(name string) { b.files = append(b.files, &file{name: name}) }

// ZoneOf implements meter.BillCollector.
func (b *Bill) ZoneOf(resource meter.Resource) *civil.Zone {
	earlyInMonth := b.catalogsMonth.From + civil.Day
	if its, ok := b.owners.find(resource); ok && b.history.ShowsAccount(its.accountAt(earlyInMonth)) {
		return b.accounts[its.accountAt(earlyInMonth)].zone
	}
	return b.history.Zone()
}

// Add implements meter.BillCollector.
func (b *Bill) Add(row meter.BillRow) error {
	current := b.files[len(b.files)-1]
	its, isOurs := b.owners.find(row.Resource)
	accountKey := its.accountAt(max(row.From, b.catalogsMonth.From))
	if !isOurs || !b.history.ShowsAccount(accountKey) {
		current.note(row, b.catalogsMonth)
		return b.leaveOut(row, b.catalogsMonth)
	}
	account := b.accounts[accountKey]
	current.note(row, account.month)
	row.Currency = cmp.Or(row.Currency, account.currency.Code)
	if row.Category == meter.TaxCharge || !row.Overlaps(account.month) || !b.wants(its, accountKey) {
		return b.leaveOut(row, account.month)
	}
	if row.Currency != account.currency.Code {
		current.noteOtherCurrency(its, row.Currency, account.currency)
		return nil
	}
	return b.keep(row, its, account)
}

// wants reports whether the request takes in a pool or a package. A pool that is asked for may draw from any package.
func (b *Bill) wants(its owner, account catalog.Key) bool {
	inAccount := b.onlyAccount == "" || b.onlyAccount == account
	return inAccount && (b.onlyPool == nil || its.pool == nil || its.pool == b.onlyPool)
}

// keep adds the part of a row that lies in the month.
func (b *Bill) keep(row meter.BillRow, its owner, account *accountTerms) error {
	key := billedTo{owner: its, currencyCode: account.currency.Code}
	rows := b.billed[key]
	if rows == nil {
		rows = &billedRows{account: account, usage: map[civil.Span]theirPart{}, purchases: map[civil.Span]theirPart{}}
		b.billed[key] = rows
	}
	sums := rows.usage
	span := row.Clip(account.month)
	if row.Category != meter.UsageCharge || its.pool == nil {
		sums = rows.purchases
		// Our subscriptions and packages count only as far as a running month has come.
		span = span.Clip(civil.Until(b.now.Floor(civil.Minute)))
	}
	if span.Empty() {
		return b.leaveOut(row, civil.Span{})
	}
	sum, known := sums[span]
	if !known {
		b.periodCount++
	}
	if b.periodCount > maxPeriods {
		return refusal.TooLarge.Errorf("the bill is over the limit of %d periods of pools", maxPeriods)
	}
	sum.add(b.partOf(row, account).scaled(span.Seconds(), row.Seconds()))
	sums[span] = sum
	return nil
}

func (b *Bill) partOf(row meter.BillRow, account *accountTerms) theirPart {
	part := theirPart{cost: row.Cost, present: true}
	if row.Cost.IsZero() {
		return part
	}
	part.adjusted = row.Category == meter.CreditOrAdjustment
	if row.Cost.IsMultipleOf(account.minorUnit) {
		part.roundedRows = 1
	}
	if row.Category == meter.UsageCharge && !row.Quantity.IsZero() && b.isCUHours(row.Unit) {
		part.cuHours = row.Quantity
	} else {
		part.lacksCUHours = true
	}
	return part
}

// cuHoursUnit matches such as "CU-Hours", "CUH" and "vCPU Hours".
var cuHoursUnit = regexp.MustCompile(`(?i)^(?:CU|core|v?CPU|GPU)s?\W*(?:h|hrs?|hours?|时)$`)

// isCUHours takes a quantity without a unit for CU-hours.
func (b *Bill) isCUHours(unit string) bool {
	if unit != b.lastUnit {
		b.lastUnit = strings.Clone(unit)
		b.lastUnitIsCUHours = unit == "" || cuHoursUnit.MatchString(unit)
	}
	return b.lastUnitIsCUHours
}
