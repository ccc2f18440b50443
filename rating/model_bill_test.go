package rating_test

import (
	"fmt"
	"math/big"
	"slices"
	"time"
)

// modelBill is one account's month.
type modelBill struct {
	monthSeconds                            int64
	hours                                   []*modelHour
	minutes, missingMinutes, assumedMinutes int64
}

// modelHour adds up thousandths of a CU, second by second.
type modelHour struct {
	idleRule           string
	billed             map[lineKey]int64
	billedWithoutUsage int64
	used, maximums     map[string]int64 // by queue
	usedByNamedTeam    map[queueAndTeam]int64
}

type lineKey struct {
	kind  string
	price int64
}

// actualRun is a run with the times that the facts show.
type actualRun struct {
	*modelRun
	actualStart, actualEnd int64
}

func (m *model) bill(account string, year int, month time.Month) *modelBill {
	from := time.Date(year, month, 1, 0, 0, 0, 0, m.accountZone).Unix()
	to := time.Date(year, month+1, 1, 0, 0, 0, 0, m.accountZone).Unix()
	now := m.now - m.now%minute
	var runs []actualRun
	for i, run := range m.runs {
		runs = append(runs, actualRun{modelRun: run, actualStart: m.actualStart(run, now), actualEnd: m.actualEnd(i, now)})
	}
	bill := &modelBill{monthSeconds: to - from}
	var current *modelHour
	for t := max(from, m.from); t < min(to, now); t++ {
		if m.startsHour(t) {
			current = nil
		}
		s := m.at(t)
		if s.pool == nil || s.pool.account != account {
			continue
		}
		if current == nil {
			current = bill.addHour(s.pool.idleRule)
		}
		m.billSecond(current, t, runs)
		m.addUse(current, t)
		if t%minute == 0 {
			bill.countMinute(s, m.byUsage)
		}
	}
	return bill
}

// startsHour is true at each full hour of the account's clock, and where the pool changes accounts.
func (m *model) startsHour(t int64) bool {
	if t%minute == 0 && (t+utcOffset(m.accountZone, t))%hour == 0 {
		return true
	}
	return t > m.from && m.at(t-1).nearestPool.account != m.at(t).nearestPool.account
}

func (b *modelBill) addHour(idleRule string) *modelHour {
	h := &modelHour{
		idleRule: idleRule,
		billed:   map[lineKey]int64{},
		used:     map[string]int64{},
		maximums: map[string]int64{},

		usedByNamedTeam: map[queueAndTeam]int64{},
	}
	b.hours = append(b.hours, h)
	return h
}

func (m *model) billSecond(h *modelHour, t int64, runs []actualRun) {
	s := m.at(t)
	subscribed := 1000 * s.subscribedCU()
	price := m.onDemandPrice(s)
	charge := func(kind string, price, milliCU int64) {
		if milliCU <= 0 {
			return
		}
		h.billed[lineKey{kind: kind, price: price}] += milliCU
		if s.use.missing {
			h.billedWithoutUsage += milliCU
		}
	}
	charge("subscription", s.pool.subscriptionPrice, subscribed)
	if m.byUsage && m.startsUsagePart(t) {
		charge("usage", price, m.usageFrom(t))
	}
	if !m.byPlans && !m.byUsage {
		charge("on-demand", price, m.heldMilliCU(t)-subscribed)
	}
	var billedAsRun int64
	for _, run := range runs {
		if run.actualStart == never {
			continue
		}
		if run.actualStart <= t && t < run.lastsUntil() {
			charge("elastic", price, 1000*run.elasticCU)
			billedAsRun = 1000 * run.elasticCU
		}
		// A whole minute of the scale-in is billed in its first second.
		if t%minute == 0 && run.end <= t && t+minute <= run.actualEnd {
			above := s.use.ofPool - minute*subscribed - m.coveredByBoosts(t)
			charge("scale-in", price, min(above, minute*1000*run.elasticCU))
		}
	}
	if boosted := m.boostCU(t, m.runCU(t)); boosted > 0 {
		charge("on-demand", price, min(m.heldMilliCU(t)-subscribed-billedAsRun, 1000*boosted))
	}
}

// coveredByBoosts returns the use above the subscription that boosts cover in a minute.
func (m *model) coveredByBoosts(start int64) int64 {
	var covered int64
	for from := start; from < start+minute; {
		to := from + 1
		for to < start+minute && m.askedFor(wholePool, to) == m.askedFor(wholePool, from) {
			to++
		}
		var above int64
		for t := from; t < to; t++ {
			above += m.at(t).use.poolUseAt(t) - 1000*m.at(t).nearestPool.subscribedCU
		}
		covered += max(0, min(above, (to-from)*1000*m.boostCU(from, m.runCU(from))))
		from = to
	}
	return covered
}

func (m *model) heldMilliCU(t int64) int64 {
	if reading := m.at(t).reading; reading != nil {
		return reading.milliCU
	}
	return 1000 * m.plannedCU(t)
}

func (m *model) onDemandPrice(s *second) int64 {
	price := s.pool.onDemandPrice
	date := s.clock / day
	for _, dated := range m.prices {
		if dated.fromDate <= date && date <= dated.untilDate {
			price = dated.price
		}
	}
	return price
}

func (m *model) addUse(h *modelHour, t int64) {
	s := m.at(t)
	h.addUseAt(t, s.use)
	if h.idleRule == "by-max" {
		for name := range s.pool.queues {
			h.maximums[name] += m.maximumOf(name, t)
		}
	}
}

func (b *modelBill) countMinute(first *second, byUsage bool) {
	b.minutes++
	if _, missing := first.poolUse(); missing {
		b.missingMinutes++
	}
	if first.reading == nil && !byUsage {
		b.assumedMinutes++
	}
}

func times(value *big.Rat, numerator, denominator int64) *big.Rat {
	return new(big.Rat).Mul(value, big.NewRat(numerator, denominator))
}

// quantity is in CU-months for a subscription, and else in CU-hours.
func (b *modelBill) quantity(key lineKey, billed int64) *big.Rat {
	if key.kind == "subscription" {
		return big.NewRat(billed, 1000*b.monthSeconds)
	}
	return big.NewRat(billed, 1000*hour)
}

func (b *modelBill) cost(key lineKey, billed int64) *big.Rat {
	return times(b.quantity(key, billed), key.price, 1000)
}

func lineText(kind string, quantity, price, amount *big.Rat) string {
	return fmt.Sprintf("%s %s x %s = %s", kind, quantity, price, amount)
}

// lines returns the lines as sorted text, and their sum.
func (b *modelBill) lines() (texts []string, subtotal *big.Rat) {
	totals := map[lineKey]int64{}
	for _, h := range b.hours {
		for key, billed := range h.billed {
			totals[key] += billed
		}
	}
	subtotal = new(big.Rat)
	for key, billed := range totals {
		amount, _ := new(big.Rat).SetString(b.cost(key, billed).FloatString(2))
		texts = append(texts, lineText(key.kind, b.quantity(key, billed), big.NewRat(key.price, 1000), amount))
		subtotal.Add(subtotal, amount)
	}
	slices.Sort(texts)
	return texts, subtotal
}

// amountsByQueue has exact amounts. A queue that is not in it has none.
type amountsByQueue map[string]*big.Rat

func (a amountsByQueue) add(queue string, amount *big.Rat) {
	if a[queue] == nil {
		a[queue] = new(big.Rat)
	}
	a[queue].Add(a[queue], amount)
}

// chargeback divides an amount exactly, by what each queue bears of the hours' costs.
// It also has the part of each queue that goes to each team that jobs name.
func (b *modelBill) chargeback(amount *big.Rat) amountsByQueue {
	borne := amountsByQueue{}
	total := new(big.Rat)
	for _, h := range b.hours {
		cost := new(big.Rat)
		for key, billed := range h.billed {
			cost.Add(cost, b.cost(key, billed))
		}
		if cost.Sign() > 0 {
			h.divide(cost, borne)
			total.Add(total, cost)
		}
	}
	for _, share := range borne {
		share.Quo(share, total)
		share.Mul(share, amount)
	}
	return borne
}

// divide adds the hour's cost to those who bear it.
func (h *modelHour) divide(cost *big.Rat, borne amountsByQueue) {
	inHour := amountsByQueue{}
	h.divideAmongQueues(cost, inHour)
	for queue, amount := range inHour {
		borne.add(queue, amount)
	}
	for named, used := range h.usedByNamedTeam {
		borne.add(named.String(), times(inHour[named.queue], used, h.used[named.queue]))
	}
}

func (h *modelHour) divideAmongQueues(cost *big.Rat, borne amountsByQueue) {
	allUse := sumOf(h.used)
	whole := max(sumOf(h.billed), allUse)
	for queue, used := range h.used {
		borne.add(queue, times(cost, used, whole))
	}
	unmetered := min(whole-allUse, h.billedWithoutUsage)
	borne.add("(unmetered)", times(cost, unmetered, whole))

	idleCost := times(cost, whole-allUse-unmetered, whole)
	weights := h.idleWeights()
	for queue, weight := range weights {
		borne.add(queue, times(idleCost, weight, sumOf(weights)))
	}
}

func (h *modelHour) idleWeights() map[string]int64 {
	weights := map[string]int64{}
	switch h.idleRule {
	case "by-max":
		weights = h.maximums
	case "by-usage":
		for queue, used := range h.used {
			if queue != unassigned {
				weights[queue] = used
			}
		}
	}
	if sumOf(weights) == 0 {
		return map[string]int64{"(idle)": 1}
	}
	return weights
}

func sumOf[Key comparable](values map[Key]int64) int64 {
	var sum int64
	for _, value := range values {
		sum += value
	}
	return sum
}
