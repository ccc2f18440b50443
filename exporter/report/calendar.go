package report

import (
	"strings"

	"poolmeter/catalog/civil"
	"poolmeter/catalog/icsfile"
)

// CalendarFile is what an iCalendar file says.
type CalendarFile struct {
	Dates []string `json:"dates"`
	Notes []string `json:"notes"`
}

// NewCalendarFile returns the view of a file that was read.
func NewCalendarFile(result icsfile.Result) CalendarFile {
	return CalendarFile{Dates: mapList(result.Dates, civil.Date.String), Notes: append([]string{}, result.Notes...)}
}

// Text implements View. It is YAML, to put under a calendar's name in a catalog.
func (c CalendarFile) Text() string {
	var p Page
	for _, note := range c.Notes {
		p.Linef("# %s", note)
	}
	p.Linef("dates: [%s]", strings.Join(c.Dates, ", "))
	return p.String()
}
