package console

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/console/chart"
	"poolmeter/scheduler"
)

const minutesPerDay = 24 * 60

type calendarPage struct {
	poolFrame
	View    string
	Views   []string
	Stepper stepper
	Days    []calendarDay
	Hours   []chart.Tick
	Legend  []chart.LegendKey

	// plans are the pool's, and then those deleted ones that have a run on the page. Their order sets their colours.
	plans []catalog.Plan
}

type calendarDay struct {
	Date                  civil.Date
	Weekday, Number, Name string
	Today                 bool
	// Outside is true for the days of other months that fill a month's grid.
	Outside bool
	// Now is where the present lies, if on this day.
	Now    string
	Runs   []calendarRun
	Boosts []calendarBoost
	// Policies is empty unless the pool is sized by its queues.
	Policies []calendarPolicies
	// Calendars names those of the pool's calendars that list the date.
	Calendars string
}

// calendarBoost is the part of a boost that lies on one day.
type calendarBoost struct {
	scheduler.Boost
	placement
	Period string
}

// placement is where something is drawn in a day's column.
type placement struct {
	// Top and Height are those of a box that can hold a line of text. Filled is the share of it that the time lasts.
	Top, Height, Filled string
	HoldsTwoLines       bool
}

// calendarRun is the part of a run that lies on one day.
type calendarRun struct {
	scheduler.Run
	placement
	Class string
	// These are the whole run's times of day.
	Start, End, Period string
	// Continued is true on the day after a run's start.
	Continued bool
}

func (v *visit) calendar() error {
	pool, err := v.poolFrame("Calendar")
	if err != nil {
		return err
	}
	if pool.ByUse() {
		return notFound("pool %s is billed by use, so it has no planned size", catalog.Quote(pool.Name))
	}
	date, err := v.date("date", pool.today())
	if err != nil {
		return err
	}
	p := calendarPage{poolFrame: pool, Views: []string{"day", "week", "month"}}
	first, last := p.chooseView(v.query.Get("view"), date)
	// A run of the day before can last past midnight.
	runs := p.plan.Runs(p.Pool.Zone.Dates(first-1, last))
	p.plans = slices.Clone(p.Pool.Plans)
	for shown := first; shown <= last; shown++ {
		day := p.day(shown, runs)
		day.Outside = p.View == "month" && shown.Month() != date.Month()
		p.Days = append(p.Days, day)
	}
	for hour := 0; hour <= 24; hour += 2 {
		p.Hours = append(p.Hours, chart.Tick{At: chart.Share(float64(hour), 24), Label: fmt.Sprintf("%02d:00", hour)})
	}
	for _, plan := range p.plans {
		label := fmt.Sprintf("%s, +%s %s", plan.Name, cus(plan.ElasticCU), p.Units())
		if p.Pool.Plan(plan.Name.Key) == nil {
			label += " (plan since deleted)"
		}
		p.Legend = append(p.Legend, chart.LegendKey{Class: p.planClass(plan), Label: label})
	}
	return v.show(http.StatusOK, "calendar", p)
}

// chooseView sets the view and its stepper, and returns the dates that it shows. The default is the week.
func (p *calendarPage) chooseView(view string, date civil.Date) (first, last civil.Date) {
	p.View = view
	switch view {
	case "day":
		p.Stepper = p.dayStepper(date)
		return date, date
	case "month":
		p.Stepper = p.monthStepper(date)
		return date.Month().First().Monday(), date.Month().Last().Monday() + 6
	default:
		p.View = "week"
		p.Stepper = p.weekStepper(date)
		return date.Monday(), date.Monday() + 6
	}
}

// planClass returns a plan's colour. A deleted plan gets the next one, and with it a place in the legend.
func (p *calendarPage) planClass(plan catalog.Plan) string {
	i := slices.IndexFunc(p.plans, func(known catalog.Plan) bool { return known.Name.Key == plan.Name.Key })
	if i < 0 {
		i = len(p.plans)
		p.plans = append(p.plans, plan)
	}
	return chart.SeriesClass(i % chart.SeriesColours)
}

func (p *calendarPage) day(date civil.Date, runs []scheduler.Run) calendarDay {
	day := calendarDay{
		Date:    date,
		Weekday: formatDate(date, "Mon"),
		Number:  formatDate(date, "2"),
		Name:    formatDate(date, "Monday 2 January"),
		Today:   date == p.today(),
	}
	span := p.Pool.Zone.Dates(date, date)
	if day.Today {
		day.Now = chart.Percent(p.fractionOfDay(p.Now.At, span))
	}
	for _, run := range runs {
		part := civil.Span{From: run.PlanStart, To: run.PlanEnd}.Clip(span)
		// A run can last no time, if the clock skips its period or it was stopped as it began.
		if !part.Empty() || span.Contains(run.PlanStart) {
			day.Runs = append(day.Runs, p.placeRun(run, part, span))
		}
	}
	for _, boost := range p.plan.Boosts.In(span) {
		part := boost.Clip(span)
		placed := calendarBoost{Boost: boost, placement: p.place(part, span), Period: chart.ClockRange(part, p.Pool.Zone)}
		day.Boosts = append(day.Boosts, placed)
	}
	day.Policies = p.policiesIn(span)
	var names []string
	for _, calendar := range p.Pool.Calendars() {
		if calendar.Has(date) {
			names = append(names, calendar.Name.Text)
		}
	}
	day.Calendars = strings.Join(names, ", ")
	return day
}

// place returns where a part of a day is drawn.
func (p *calendarPage) place(part, day civil.Span) placement {
	return placeBetween(p.fractionOfDay(part.From, day), p.fractionOfDay(part.To, day))
}

// placeBetween takes fractions of a day.
func placeBetween(start, end float64) placement {
	// These are fractions of a column's height, which charts.css sets.
	const (
		thinnest = 0.005
		oneLine  = 0.033
		twoLines = 0.06
	)
	length := max(thinnest, end-start)
	height := max(oneLine, length)
	return placement{
		Top:           chart.Percent(start),
		Height:        chart.Percent(height),
		Filled:        chart.Percent(length / height),
		HoldsTwoLines: length >= twoLines,
	}
}

func (p *calendarPage) placeRun(run scheduler.Run, part, day civil.Span) calendarRun {
	zone := p.Pool.Zone
	placed := calendarRun{
		Run:       run,
		placement: p.place(part, day),
		Class:     "dropped",
		Start:     zone.Time(run.PlanStart).Format("15:04"),
		End:       zone.Time(run.PlanEnd).Format("15:04"),
		Continued: run.PlanStart < day.From,
	}
	if run.Dropped == "" {
		placed.Class = p.planClass(catalog.Plan{Name: run.Plan, ElasticCU: run.ElasticCU})
	}
	schedule := p.plan.Near(run.PlanStart).Schedule(run.Schedule.Key)
	if run.Dropped != "" && part.Empty() && schedule != nil {
		// No instant lies in an hour that the clock skips, so only the schedule can say where the run belongs.
		period := schedule.Period
		placed.placement = placeBetween(float64(period.StartMinute)/minutesPerDay, float64(period.EndMinute)/minutesPerDay)
		placed.Start, placed.End, _ = strings.Cut(period.String(), "-")
	}
	placed.Period = placed.Start + "–" + placed.End
	return placed
}

// fractionOfDay goes by what the clock reads, so that runs line up with the hours on a day when the clocks change.
func (p *calendarPage) fractionOfDay(t civil.Instant, day civil.Span) float64 {
	if t >= day.To {
		return 1
	}
	hour, minute, _ := p.Pool.Zone.Time(t).Clock()
	return float64(hour*60+minute) / minutesPerDay
}
