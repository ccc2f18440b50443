package console

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/console/chart"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger/control"
	"poolmeter/scheduler"
)

// window is a length of time that the usage chart can show.
type window struct {
	Key, Label string
	// Step is slotSeconds in words.
	Step                 string
	seconds, slotSeconds int64
}

var windows = []window{
	{Key: "6h", Label: "6 hours", Step: "minute", seconds: 6 * civil.Hour, slotSeconds: civil.Minute},
	{Key: "24h", Label: "24 hours", Step: "5 minutes", seconds: civil.Day, slotSeconds: 5 * civil.Minute},
	{Key: "7d", Label: "7 days", Step: "30 minutes", seconds: 7 * civil.Day, slotSeconds: 30 * civil.Minute},
	{Key: "30d", Label: "30 days", Step: "2 hours", seconds: 30 * civil.Day, slotSeconds: 2 * civil.Hour},
}

// windowOf returns the window with a key, or else that of 24 hours.
func windowOf(key string) window {
	for _, w := range windows {
		if w.Key == key {
			return w
		}
	}
	return windowOf("24h")
}

// endHours returns the hours at which the parts of a day end, for a window that is shorter than one.
func (w window) endHours() []int64 {
	if w.seconds >= civil.Day {
		return nil
	}
	var hours []int64
	for end := w.seconds; end <= civil.Day; end += w.seconds {
		hours = append(hours, end/civil.Hour)
	}
	return hours
}

// endHour returns the one of endHours that a query asks for, or else 24.
func (w window) endHour(asked string) int64 {
	hour, _ := strconv.ParseInt(asked, 10, 64)
	if slices.Contains(w.endHours(), hour) {
		return hour
	}
	return 24
}

type usagePage struct {
	poolFrame
	Windows []window
	Window  window
	// Until is the last day in the chart.
	Until civil.Date
	// EndHour is the hour of that day at which the chart ends. Only a window shorter than a day can end before 24.
	EndHour                        int64
	Chart                          *chart.Chart
	MissingMinutes, AssumedMinutes int64
	// Low and High bound the pool's size.
	Low, High catalog.CU
	// Driver is nil for a pool that nothing drives.
	Driver  *driverNote
	Resizes paged[scheduler.Resize]
}

// driverNote is a driver's state in words.
type driverNote struct {
	report.DriverStatus
	IsPaused bool
}

func (v *visit) usage() error {
	pool, err := v.poolFrame("Usage")
	if err != nil {
		return err
	}
	until, err := v.date("until", pool.today())
	if err != nil {
		return err
	}
	p := usagePage{poolFrame: pool, Windows: windows, Window: windowOf(v.query.Get("window")), Until: until}
	p.EndHour = p.Window.endHour(v.query.Get("hour"))
	if pool.Status != nil {
		p.Low, p.High = pool.Status.SizeRange()
	}
	if err := v.Monitor.Snapshot(v.ctx, p.addChart); err != nil {
		return err
	}
	resizes, err := control.Resizes(v.ctx, v.Ledger, p.Name, p.span())
	if err != nil {
		return err
	}
	p.Resizes = pageOf(v, "resizes", rowsPerSideList, newestFirst(resizes))
	driver, err := v.driverOf(p.plan.Timeline)
	if err != nil {
		return err
	}
	p.Driver = newDriverNote(driver)
	return v.show(http.StatusOK, "usage", p)
}

// span is the time that the page shows. It ends with the chosen hour, or with the slot that holds the present.
func (p *usagePage) span() civil.Span {
	chosen := p.windowEndingAt(p.EndHour)
	present := p.Now.At.Ceil(p.Window.slotSeconds)
	if present < chosen.To {
		return civil.Span{From: present.Add(-p.Window.seconds), To: present}
	}
	return chosen
}

// windowEndingAt goes by the clock, so that a day on which the clock changes is shown whole.
func (p usagePage) windowEndingAt(hour int64) civil.Span {
	end := hour * civil.Hour
	return civil.Span{From: p.Pool.Zone.At(p.Until, end-p.Window.seconds), To: p.Pool.Zone.At(p.Until, end)}
}

// dayPart is a link to some hours of the chosen day.
type dayPart struct {
	Label, Link string
	Chosen      bool
}

// DayParts returns those that have begun, for a window that is shorter than a day.
func (p usagePage) DayParts() []dayPart {
	var parts []dayPart
	for _, hour := range p.Window.endHours() {
		span := p.windowEndingAt(hour)
		if span.From > p.Now.At {
			break
		}
		part := dayPart{
			Label:  fmt.Sprintf("%02d–%02d", hour-p.Window.seconds/civil.Hour, hour),
			Link:   p.Here.With("hour", strconv.FormatInt(hour, 10), "resizes", ""),
			Chosen: hour == p.EndHour,
		}
		if span.Contains(p.Now.At) {
			part.Label = "Latest"
			part.Chosen = hour <= p.EndHour
		}
		parts = append(parts, part)
	}
	return parts
}

// IsBeforeBeginning reports whether the page shows a time at which the pool had not begun.
func (p usagePage) IsBeforeBeginning() bool { return p.Began() != nil && p.span().To <= p.Began().At }

func (p *usagePage) addChart(snapshot *fleet.Snapshot) error {
	series, err := readUsage(snapshot, p.plan.Timeline, p.span(), p.Window.slotSeconds)
	if err != nil {
		return err
	}
	if p.ByUse() {
		p.Chart = series.chartOfUse(p.Pool)
	} else {
		p.Chart = series.chart(p.Pool.Zone, p.Pool.Unit)
	}
	p.MissingMinutes = series.missing.Minutes()
	p.AssumedMinutes = series.assumed.Minutes()
	return nil
}

func newDriverNote(driver *scheduler.Driven) *driverNote {
	if driver == nil {
		return nil
	}
	worded := report.NewStatus(&fleet.Status{Drivers: []scheduler.Driven{*driver}})
	return &driverNote{DriverStatus: worded.Drivers[0], IsPaused: driver.Paused != ""}
}
