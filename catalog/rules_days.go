package catalog

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"poolmeter/catalog/civil"
)

// The rules on policies hold for each date. This file finds the few dates that stand for all others.

// sampleDay is a date that stands for all those with the same policies.
type sampleDay struct {
	date civil.Date
	// words follow a period in a message, such as " on Mondays".
	words string
}

// plainMonday begins a week that no exception can reach.
var plainMonday = (civil.NoEnd + 14).Monday()

// sampleDays returns a day for each combination of policies that some queues ever have.
func sampleDays(queues ...Queue) []sampleDay {
	if (&Pool{Queues: queues}).SameEveryDay() {
		return []sampleDay{{date: plainMonday}}
	}
	return slices.Concat(plainWeek(), exceptionalDays(queues))
}

func plainWeek() []sampleDay {
	var week []sampleDay
	for date := plainMonday; date < plainMonday+7; date++ {
		week = append(week, sampleDay{date: date, words: fmt.Sprintf(" on %ss", date.Weekday())})
	}
	return week
}

// exceptionalDays returns the excepted dates, and the dates after them, into which a period can wrap.
// Of those that have the same weekday and stand in the same lists, it keeps the first.
func exceptionalDays(queues []Queue) []sampleDay {
	listsOn := map[civil.Date][]int{}
	dates := map[civil.Date]bool{}
	for number, list := range exceptionLists(queues) {
		for _, date := range list {
			listsOn[date] = append(listsOn[date], number)
			dates[date] = true
			dates[date+1] = true
		}
	}
	var days []sampleDay
	seen := map[string]bool{}
	for _, date := range slices.Sorted(maps.Keys(dates)) {
		kind := fmt.Sprint(date.Weekday(), listsOn[date-1], listsOn[date])
		if !seen[kind] {
			seen[kind] = true
			days = append(days, sampleDay{date: date, words: " on " + date.String()})
		}
	}
	return days
}

// exceptionLists returns each policy's own dates, and each calendar once.
func exceptionLists(queues []Queue) [][]civil.Date {
	var lists [][]civil.Date
	seen := map[Key]bool{}
	for i := range queues {
		for _, policy := range queues[i].Policies {
			lists = append(lists, policy.Except.Dates)
			for _, calendar := range policy.Except.Calendars {
				if !seen[calendar.Name.Key] {
					seen[calendar.Name.Key] = true
					lists = append(lists, calendar.Dates)
				}
			}
		}
	}
	return lists
}

// partOfDay is some hours of a sample day.
type partOfDay struct {
	period Period
	day    sampleDay
}

func (p partOfDay) String() string { return p.period.String() + p.day.words }

func (p partOfDay) firstHour() civil.WallHour { return p.day.date.Hour(p.period.StartMinute / 60) }

// partsByValue is hoursByValue for several days. It leaves out a part that an earlier day has with the same value,
// so that one mistake gets one message.
func partsByValue[T comparable](days []sampleDay, valueAt func(civil.WallHour) T) iter.Seq2[partOfDay, T] {
	type finding struct {
		period Period
		value  T
	}
	return func(yield func(partOfDay, T) bool) {
		seen := map[finding]bool{}
		for _, day := range days {
			for period, value := range hoursByValue(func(hour int) T { return valueAt(day.date.Hour(hour)) }) {
				found := finding{period: period, value: value}
				if !seen[found] && !yield(partOfDay{period: period, day: day}, value) {
					return
				}
				seen[found] = true
			}
		}
	}
}
