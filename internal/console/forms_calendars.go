package console

import (
	"errors"
	"io"
	"net/http"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/icsfile"
	"poolmeter/catalog/yamlfile"
)

// askedCalendar returns the calendar that the query names, and where it stands in the catalog's text.
func (e *poolEdit) askedCalendar() (*catalog.Calendar, yamlfile.Location, error) {
	calendar := e.catalog.Calendar(e.nameKey("calendar"))
	if calendar == nil {
		return nil, nil, noSuchItem("calendar", "the catalog has no calendar %s", catalog.Quote(e.query.Get("calendar")))
	}
	return calendar, yamlfile.Location{}.Item("calendars", calendar.Name.Text), nil
}

// calendarForm edits the shared calendar that the query names, or else adds one.
func calendarForm(e *poolEdit) (*form, error) {
	dates := &field{
		Key: "dates", Label: "Dates", Kind: datesField, Optional: true, Long: true,
		Hint: "As YYYY-MM-DD, with commas or spaces between.",
	}
	f := &form{
		Intro:   "Every pool can name it under Except on, in a schedule or a policy.",
		Back:    e.link("/exceptions"),
		Undated: true,
		Upload: &upload{
			Label: "Or take them from an iCalendar file", Accept: ".ics,text/calendar",
			Hint: "Its whole-day events take the place of the dates above.",
			into: dates, read: e.readCalendarFile,
		},
	}
	if !e.query.Has("calendar") {
		f.Heading = "Add a shared calendar"
		f.Fields = fields{nameField(), dates}
		return f.addsTo(yamlfile.Location{}.Key("calendars")), nil
	}
	calendar, location, err := e.askedCalendar()
	if err != nil {
		return nil, err
	}
	dates.Was = datesInput(calendar.Dates)
	f.Heading = "Edit calendar " + calendar.Name.Text
	f.Fields = fields{dates}
	return f.updates(location), nil
}

func deleteCalendarForm(e *poolEdit) (*form, error) {
	calendar, location, err := e.askedCalendar()
	if err != nil {
		return nil, err
	}
	f := &form{
		Heading: "Delete calendar " + calendar.Name.Text,
		Intro:   "A calendar can go once no schedule or policy names it.",
		Back:    e.link("/exceptions"),
		Undated: true,
	}
	return f.removes(location), nil
}

func datesInput(dates []civil.Date) string {
	return strings.Join(catalog.Exceptions{Dates: dates}.Entries(), ", ")
}

func (e *poolEdit) readCalendarFile(name string, file io.Reader) (value string, notes []string, err error) {
	result, err := icsfile.Read(catalog.Quote(name), file, icsfile.DefaultOptions(e.now, e.catalog.Zone))
	return datesInput(result.Dates), result.Notes, err
}

// upload is a file that a form offers to take a field's value from.
type upload struct {
	Label, Hint, Accept string
	// Notes say what was left out of the file.
	Notes []string

	into *field
	read func(name string, file io.Reader) (value string, notes []string, err error)
}

// take fills in the field, if a file was chosen.
func (u *upload) take(request *http.Request) error {
	file, header, err := request.FormFile("file")
	if errors.Is(err, http.ErrMissingFile) || errors.Is(err, http.ErrNotMultipart) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	value, notes, err := u.read(header.Filename, file)
	if err != nil {
		return err
	}
	u.into.Value = value
	u.Notes = notes
	return nil
}
