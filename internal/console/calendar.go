package console

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/scheduler"
)

type calendarPage struct {
	poolFrame
	View    string
	Views   []string
	Stepper stepper
	Days    []calendarDay
	Hours   []tick
	Legend  []legendKey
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
	// Calendars names those of the pool's calendars that list the date.
	Calendars string
}

// calendarBoost is the part of a boost that lies on one day.
type calendarBoost struct {
	scheduler.Boost
	Top, Height, Period string
}

// calendarRun is the part of a run that lies on one day.
type calendarRun struct {
	scheduler.Run
	Class, Top, Height string
	// Start and Period are the whole run's times of day.
	Start, Period string
	// Continued is true on the day after a run's start.
	Continued bool
}

func (v *visit) calendar() error {
	pool, date, err := v.plansFrame("Calendar")
	if err != nil {
		return err
	}
	p := calendarPage{poolFrame: pool, Views: []string{"day", "week", "month"}}
	first, last := p.chooseView(v.query.Get("view"), date)
	// A run of the day before can last past midnight.
	runs := p.plan.Runs(p.Pool.Zone.Dates(first-1, last))
	for shown := first; shown <= last; shown++ {
		day := p.day(shown, runs)
		day.Outside = p.View == "month" && shown.Month() != date.Month()
		p.Days = append(p.Days, day)
	}
	for hour := 0; hour <= 24; hour += 2 {
		p.Hours = append(p.Hours, tick{At: share(float64(hour), 24), Label: fmt.Sprintf("%02d:00", hour)})
	}
	for _, plan := range p.Pool.Plans {
		label := fmt.Sprintf("%s, +%s %s", plan.Name, cus(plan.ElasticCU), p.Units())
		p.Legend = append(p.Legend, legendKey{Class: p.planClass(plan.Name.Key), Label: label})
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

// planClass returns a plan's colour. One that has been deleted is grey.
func (p *calendarPage) planClass(key catalog.Key) string {
	i := slices.IndexFunc(p.Pool.Plans, func(plan catalog.Plan) bool { return plan.Name.Key == key })
	if i < 0 {
		return seriesClass(seriesColours)
	}
	return seriesClass(i % seriesColours)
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
		day.Now = percent(p.fractionOfDay(p.Now.At, span))
	}
	for _, run := range runs {
		part := civil.Span{From: run.PlanStart, To: run.PlanEnd}.Clip(span)
		if !part.Empty() {
			day.Runs = append(day.Runs, p.placeRun(run, part, span))
		}
	}
	for _, boost := range p.plan.Boosts.In(span) {
		part := boost.Clip(span)
		placed := calendarBoost{Boost: boost, Period: clockRange(part, p.Pool.Zone)}
		placed.Top, placed.Height = p.place(part, span)
		day.Boosts = append(day.Boosts, placed)
	}
	var names []string
	for _, calendar := range calendarsOf(p.Pool) {
		if calendar.Has(date) {
			names = append(names, calendar.Name.Text)
		}
	}
	day.Calendars = strings.Join(names, ", ")
	return day
}

// place returns where a part of a day is drawn.
func (p *calendarPage) place(part, day civil.Span) (top, height string) {
	const minHeight = 0.01
	start := p.fractionOfDay(part.From, day)
	end := p.fractionOfDay(part.To, day)
	return percent(start), percent(max(minHeight, end-start))
}

func (p *calendarPage) placeRun(run scheduler.Run, part, day civil.Span) calendarRun {
	top, height := p.place(part, day)
	placed := calendarRun{
		Run:       run,
		Class:     p.planClass(run.Plan.Key),
		Top:       top,
		Height:    height,
		Start:     p.Pool.Zone.Time(run.PlanStart).Format("15:04"),
		Period:    clockRange(civil.Span{From: run.PlanStart, To: run.PlanEnd}, p.Pool.Zone),
		Continued: run.PlanStart < day.From,
	}
	if run.Dropped != "" {
		placed.Class = "dropped"
	}
	return placed
}

// fractionOfDay goes by what the clock reads, so that runs line up with the hours on a day when the clocks change.
func (p *calendarPage) fractionOfDay(t civil.Instant, day civil.Span) float64 {
	if t >= day.To {
		return 1
	}
	hour, minute, _ := p.Pool.Zone.Time(t).Clock()
	return float64(hour*60+minute) / (24 * 60)
}
