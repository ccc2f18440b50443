package stored

import "poolmeter/catalog"

func storeCalendar(c catalog.Calendar) calendar {
	return calendar{Name: storeName(c.Name), Dates: convertAll(c.Dates, storeDate)}
}

func loadCalendar(c calendar) catalog.Calendar {
	return catalog.Calendar{Name: loadName(c.Name), Dates: convertAll(c.Dates, loadDate)}
}

// storeCalendarName leaves the dates out, since the document has them once for all who name the calendar.
func storeCalendarName(c catalog.Calendar) name { return storeName(c.Name) }

func (l *loader) calendar(n name) catalog.Calendar {
	for _, listed := range l.calendars {
		if listed.Name == loadName(n) {
			return listed
		}
	}
	l.fail("it names a calendar %q, which it does not list", n.Text)
	return catalog.Calendar{}
}

func (l *loader) exceptions(dates []daysSince1970, calendars []name) catalog.Exceptions {
	return catalog.Exceptions{Dates: convertAll(dates, loadDate), Calendars: convertAll(calendars, l.calendar)}
}
