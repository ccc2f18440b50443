package report

import "poolmeter/catalog"

// Text implements View.
func (im Imported) Text() string {
	var p Page
	verb := "Imported"
	if im.DryRun {
		p.WriteString(im.Files.Text())
		p.Gap()
		verb = "Would import"
	}
	p.Linef("%s %s new, %s repeated and %s corrected facts.", verb, Count(im.New), Count(im.Repeated), Count(im.Corrected))
	if im.Superseded > 0 {
		p.Linef("%s gave way to a later row for the same minute.", Plural(im.Superseded, "value"))
	}
	if !im.DryRun {
		p.WriteString(im.Files.Notes())
		im.writeNumbers(&p)
	}
	for _, outside := range im.OutsideLife {
		outside.writeWarning(&p)
	}
	for _, lost := range im.Discarded {
		lost.writeWarning(&p)
	}
	im.write(&p)
	return p.String()
}

func (im Imported) writeNumbers(p *Page) {
	if len(im.Imports) == 1 {
		p.Linef("To take it back: poolmeter retract --import %d", im.Imports[0])
	} else if len(im.Imports) > 1 {
		p.Linef("These are imports %d to %d. To take one back: poolmeter retract --import N",
			im.Imports[0], im.Imports[len(im.Imports)-1])
	}
}

func (o OutsideLife) writeWarning(p *Page) {
	p.Gap()
	p.Linef("Warning: pool %s has %s from outside its life, from %s to %s. Such facts are kept and not billed.",
		catalog.Quote(o.Pool), Plural(o.Facts, "fact"), o.First, o.Last.Zoned())
	p.Linef("To bill those from before it began, backdate it with its queues:")
	p.Linef("  poolmeter catalog backdate --pool %s --at %s", ShellWord(o.Pool), o.First.rfc3339())
}

func (d Discarded) writeWarning(p *Page) {
	p.Gap()
	p.Linef("Warning: what was stored of pool %s from %s to %s was damaged, and gives way whole to this import.",
		catalog.Quote(d.Pool), d.From, d.To.Zoned())
	p.Linef("If the import lacks any queue's usage or any reading of that time, import or backfill those too.")
}

// Text implements View.
func (fetches Fetches) Text() string {
	var p Page
	headings := []string{"Source", "Kind", ">New", ">Repeated", ">Corrected", ">Outranked", ">Dropped series"}
	p.Table(headings, mapList(fetches, Fetch.cells))
	for _, fetch := range fetches {
		if fetch.Warning != "" {
			p.Gap()
			p.Linef("Warning: in source %s, %s", fetch.Source, fetch.Warning)
		}
	}
	return p.String()
}

func (f Fetch) cells() []string {
	return []string{
		f.Source, f.Kind,
		Count(f.New), Count(f.Repeated), Count(f.Corrected), Count(f.Outranked), Count(f.DroppedSeries),
	}
}
