package console

import (
	"net/http"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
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

type usagePage struct {
	poolFrame
	Windows []window
	Window  window
	// Until is the last day in the chart.
	Until                          civil.Date
	Chart                          *chart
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

// span is the time that the page shows. It ends with the chosen day, or with the slot that holds the present.
func (p *usagePage) span() civil.Span {
	lastDate := p.Pool.Zone.Dates(p.Until, p.Until)
	end := min(lastDate.To, p.Now.At.Ceil(p.Window.slotSeconds))
	return civil.Span{From: end.Add(-p.Window.seconds), To: end}
}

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
	p.MissingMinutes = series.missing.minutes()
	p.AssumedMinutes = series.assumed.minutes()
	return nil
}

func newDriverNote(driver *scheduler.Driven) *driverNote {
	if driver == nil {
		return nil
	}
	worded := report.NewStatus(&fleet.Status{Drivers: []scheduler.Driven{*driver}})
	return &driverNote{DriverStatus: worded.Drivers[0], IsPaused: driver.Paused != ""}
}
