package catalog

import (
	"fmt"
	"slices"
	"strings"

	"poolmeter/catalog/civil"
)

// addCalendars lists the calendars that a revision adds, removes or edits.
func (l *changeList) addCalendars(before []Calendar, revision Revision) {
	for _, calendar := range pairByName(before, revision.Catalog.Calendars) {
		change := Change{Subject: subjectOf("calendar", calendar.name), At: revision.At, Zone: revision.Catalog.Zone}
		if calendar.before != nil && calendar.after != nil {
			change.Note = "it acts in each pool as an edit of the schedules and policies that name it"
		}
		l.add(change, calendarDifferences(calendar)...)
	}
}

func calendarDifferences(calendar pair[Calendar]) []difference {
	switch {
	case calendar.after == nil:
		return []difference{{text: "removed"}}
	case calendar.before == nil:
		return []difference{{text: "added: " + someDates(calendar.after.Dates)}}
	}
	before, after := *calendar.before, *calendar.after
	found := differences([]setting{{"name", before.Name.Text}}, []setting{{"name", after.Name.Text}})
	if gained := slices.DeleteFunc(slices.Clone(after.Dates), before.Has); len(gained) > 0 {
		found = append(found, difference{key: "dates", text: "gains " + someDates(gained)})
	}
	if lost := slices.DeleteFunc(slices.Clone(before.Dates), after.Has); len(lost) > 0 {
		found = append(found, difference{key: "dates", text: "loses " + someDates(lost)})
	}
	return found
}

// someDates lists dates, and cuts a long list short.
func someDates(dates []civil.Date) string {
	const most = 20
	switch {
	case len(dates) == 0:
		return "no dates"
	case len(dates) > most:
		return fmt.Sprintf("%s and %d more, up to %s", someDates(dates[:most]), len(dates)-most, dates[len(dates)-1])
	}
	return strings.Join(datesInWords(dates), ", ")
}
