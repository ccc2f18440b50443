package report

import (
	"fmt"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// notesOn says what was skipped, and what was read otherwise than a plain file would be.
func notesOn(d meter.FileDescription) []string {
	notes := []string{}
	notef := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	for _, step := range d.Steps {
		notef("%s series with a step of %s: each value stands for that long, or until the next.",
			Count(step.Series), stepLength(step.Seconds))
	}
	for _, zone := range d.Zones {
		if zone.From == meter.ZoneFromColumn || zone.From == meter.ZoneFromHeader {
			notef("Times without an offset are in %s, %s.", zone.Zone, zoneOrigins[zone.From])
		}
	}
	for _, c := range d.Overruled {
		notef("The column %s names the %s, so %s is not used.", catalog.Quote(c.Header), c.Column, catalog.Quote(c.Given))
	}
	if len(d.SkippedColumns) > 0 {
		notef("Skipped %s: %s.", Plural(len(d.SkippedColumns), "column"), quotedList(d.SkippedColumns))
	}
	if len(d.SkippedSheets) > 0 {
		notef("Skipped %s: %s.", Plural(len(d.SkippedSheets), "other sheet"), quotedList(d.SkippedSheets))
	}
	if d.TotalRow > 0 {
		notef("Skipped row %d, a total.", d.TotalRow)
	}
	if d.UnknownQueueCount > 0 {
		names := mapList(d.UnknownQueues, func(q meter.PoolQueue) string {
			return catalog.Quote(q.Queue.Text) + " in pool " + catalog.Quote(q.Pool.Text)
		})
		unless := ""
		if d.Shape == meter.JobRows {
			unless = ", unless a job names one"
		}
		notef("The catalog lacks %s, whose use is charged back without a team%s: %s.",
			Plural(d.UnknownQueueCount, "queue"), unless, shortList(names, d.UnknownQueueCount))
	}
	return append(notes, notesOnJobs(d)...)
}

func notesOnJobs(d meter.FileDescription) []string {
	var notes []string
	noteAny := func(format string, count int64, thing string) {
		if count > 0 {
			notes = append(notes, fmt.Sprintf(format, Plural(count, thing)))
		}
	}
	noteAny("Skipped %s that never started.", d.UnstartedJobs, "job")
	noteAny("Skipped %s, since a job's own row has all its use.", d.JobSteps, "step")
	noteAny("%s still running, and counted as far as the file reaches.", d.RunningJobs, "job")
	noteAny("%s without the resource that is counted, and so free.", d.JobsWithoutResource, "job")
	return notes
}

var zoneOrigins = map[meter.ZoneOrigin]string{
	meter.ZoneFromColumn:  "as a column says",
	meter.ZoneFromHeader:  "as the header says",
	meter.ZoneFromOption:  "as given",
	meter.ZoneFromCatalog: "as the catalog says",
}

func stepLength(seconds int32) string {
	switch {
	case seconds%civil.Hour == 0:
		return Plural(int(seconds/civil.Hour), "hour")
	case seconds%civil.Minute == 0:
		return Plural(int(seconds/civil.Minute), "minute")
	}
	return Plural(int(seconds), "second")
}

func quotedList(names []string) string { return shortList(mapList(names, catalog.Quote), len(names)) }

// shortList joins the first few items of so many.
func shortList(items []string, count int) string {
	const most = 20
	items = items[:min(len(items), most)]
	if count > len(items) {
		return strings.Join(items, ", ") + " and " + Count(count-len(items)) + " more"
	}
	return strings.Join(items, ", ")
}

// Notes is what to say after every import, as lines.
func (files Files) Notes() string {
	var p Page
	for _, f := range files {
		for _, note := range f.Notes {
			p.Linef("%s: %s", f.Name, note)
		}
	}
	return p.String()
}

var separatorNames = map[string]string{",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}

// Text implements View. It says all that is known of each file.
func (files Files) Text() string {
	var p Page
	for _, f := range files {
		p.Gap()
		p.Linef("%s: %s (%s)", f.Name, Plural(f.Rows, "row"), f.Shape)
		for _, note := range append(f.Reading(), f.Notes...) {
			p.Linef("  %s", note)
		}
	}
	return p.String()
}

// Reading says how the file was read, in sentences. The notes have the rest.
func (f File) Reading() []string {
	var sentences []string
	sayf := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	if f.Separator != "" {
		sayf("Cells are separated by %s.", separatorNames[f.Separator])
	}
	if f.HeaderRow > 0 {
		sayf("The header is row %d.", f.HeaderRow)
	}
	sayf("Columns: %s.", strings.Join(mapList(f.Columns, FileColumn.words), ", "))
	if len(f.SummedOver) > 0 {
		sayf("Summed over %s.", quotedList(f.SummedOver))
	}
	for _, zone := range f.Zones {
		// The notes have the others.
		if zone.From == meter.ZoneFromOption || zone.From == meter.ZoneFromCatalog {
			sayf("Times without an offset are in %s, %s.", zone.Zone, zoneOrigins[zone.From])
		}
	}
	if f.DecimalMark != "" {
		sayf("The decimal mark is the %s.", f.DecimalMark)
	}
	return sentences
}

func (c FileColumn) words() string {
	if c.Header == "" {
		return fmt.Sprintf("%s is always %s", c.Column, catalog.Quote(c.Given))
	}
	return fmt.Sprintf("%s from %s", c.Column, catalog.Quote(c.Header))
}
