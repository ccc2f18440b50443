package advisor

import (
	"slices"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/advisor/forecast"
)

// A run takes whole slots of the forecast, and at least an hour.
const (
	slotMinutes = forecast.SlotSeconds / civil.Minute
	slotsPerDay = forecast.SlotsPerDay
	minRunSlots = forecast.SlotsPerHour
)

const (
	weekend  catalog.Weekdays = 1<<time.Saturday | 1<<time.Sunday
	workdays                  = catalog.EveryDay &^ weekend
)

// foldedDay lays the weekdays that share their schedules on top of each other.
// It starts at an offset from their midnight, and no run crosses that time.
type foldedDay struct {
	weekdays    catalog.Weekdays
	offsetSlots int
	need        [slotsPerDay]catalog.CU
}

// folds lists the ways to fold a week: all days alike, weekends apart, and each day that differs apart.
// Days start at midnight, or at the quietest slot.
func folds(need *forecast.Week) [][]foldedDay {
	var all [][]foldedDay
	for _, offset := range slices.Compact([]int{0, quietestSlot(foldDay(need, catalog.EveryDay, 0))}) {
		all = append(all,
			[]foldedDay{foldDay(need, catalog.EveryDay, offset)},
			[]foldedDay{foldDay(need, workdays, offset), foldDay(need, weekend, offset)},
		)
		if days := distinctDays(need, offset); len(days) > 1 {
			all = append(all, days)
		}
	}
	return all
}

func foldDay(need *forecast.Week, weekdays catalog.Weekdays, offsetSlots int) foldedDay {
	day := foldedDay{weekdays: weekdays, offsetSlots: offsetSlots}
	for weekday := range need {
		if !weekdays.Has(time.Weekday(weekday)) {
			continue
		}
		for i := range day.need {
			slot := offsetSlots + i
			day.need[i] = max(day.need[i], need[(weekday+slot/slotsPerDay)%len(need)][slot%slotsPerDay])
		}
	}
	return day
}

func distinctDays(need *forecast.Week, offsetSlots int) []foldedDay {
	var days []foldedDay
	for _, weekday := range weekFromMonday {
		day := foldDay(need, 1<<weekday, offsetSlots)
		same := slices.IndexFunc(days, func(other foldedDay) bool { return other.need == day.need })
		if same < 0 {
			days = append(days, day)
		} else {
			days[same].weekdays |= day.weekdays
		}
	}
	return days
}

// quietestSlot returns the slot that needs least in the hour before and after it.
func quietestSlot(day foldedDay) int {
	quietest := 0
	least := catalog.Unlimited
	for i := range slotsPerDay {
		var sum catalog.CU
		for near := i - minRunSlots; near < i+minRunSlots; near++ {
			sum += day.need[(near+slotsPerDay)%slotsPerDay]
		}
		if sum < least {
			quietest = i
			least = sum
		}
	}
	return quietest
}

// run returns some slots at one size as a schedule states them, which is by the day on which they start.
func (d *foldedDay) run(from, to int, size catalog.CU) timedRun {
	days := d.weekdays
	start := d.offsetSlots + from
	if start >= slotsPerDay {
		days = (days<<1 | days>>time.Saturday) & catalog.EveryDay
		start -= slotsPerDay
	}
	period := catalog.Period{StartMinute: start * slotMinutes, EndMinute: (start + to - from) * slotMinutes}
	return timedRun{days: days, period: period, size: size}
}
