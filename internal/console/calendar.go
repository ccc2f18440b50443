package console

import (
	"fmt"
	"net/http"
	"slices"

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
	Today, Outside        bool
	Now                   string // where the present lies, if on this day
	Runs                  []calendarRun
}

// calendarRun is the part of a run that lies on one day.
type calendarRun struct {
	scheduler.Run
	Class, Period, Top, Height string
	// Continued is true on the day after a run's start.
	Continued bool
}

func (v *visit) calendar() error {
	pool, date, err := v.plansFrame("Calendar")
	if err != nil {
		return err
	}
	p := calendarPage{poolFrame: pool, View: v.query.Get("view"), Views: []string{"day", "week", "month"}}
	first, last := date, date
	switch p.View {
	case "day":
		p.Stepper = p.dayStepper(date)
	case "month":
		first, last = date.Month().First().Monday(), date.Month().Last().Monday()+6
		p.Stepper = p.monthStepper(date)
	default:
		p.View, first, last = "week", date.Monday(), date.Monday()+6
		p.Stepper = p.stepper(dayName(first, "2 Jan")+" – "+dayName(last, "2 Jan 2006"), date, date-7, date+7)
	}
	runs := p.plan.Runs(p.Pool.Zone.Dates(first-1, last))
	for day := first; day <= last; day++ {
		p.Days = append(p.Days, p.day(day, runs, p.View == "month" && day.Month() != date.Month()))
	}
	for hour := 0; hour <= 24; hour += 2 {
		p.Hours = append(p.Hours, tick{At: share(float64(hour), 24), Label: fmt.Sprintf("%02d:00", hour)})
	}
	for i, plan := range p.Pool.Plans {
		p.Legend = append(p.Legend, legendKey{planColour(i), fmt.Sprintf("%s, +%s CUs", plan.Name, cus(plan.ElasticCU))})
	}
	return v.show(http.StatusOK, "calendar", p)
}

// planColour is the class of the plan at an index. A plan that has been deleted has none, and is grey.
func planColour(index int) string {
	if index < 0 {
		return fmt.Sprint("series-", seriesColours)
	}
	return fmt.Sprint("series-", index%seriesColours)
}

func (p calendarPage) day(date civil.Date, runs []scheduler.Run, outside bool) calendarDay {
	zone := p.Pool.Zone
	span := zone.Dates(date, date)
	// Runs are placed by what the clock reads, so that they line up with the hours on a day when it changes.
	place := func(t civil.Instant) float64 {
		if t >= span.To {
			return 1
		}
		hour, minute, _ := zone.Time(t).Clock()
		return float64(hour*60+minute) / (24 * 60)
	}
	day := calendarDay{Date: date, Weekday: dayName(date, "Mon"), Number: dayName(date, "2"), Name: dayName(date, "Monday 2 January"), Today: date == p.today(), Outside: outside}
	if day.Today {
		day.Now = percent(place(p.Now.At))
	}
	for _, run := range runs {
		part := civil.Span{From: run.PlanStart, To: run.PlanEnd}.Clip(span)
		if part.Empty() {
			continue
		}
		class := planColour(slices.IndexFunc(p.Pool.Plans, func(plan catalog.Plan) bool { return plan.Name.Key == run.Plan.Key }))
		if run.Dropped != "" {
			class = "dropped"
		}
		day.Runs = append(day.Runs, calendarRun{
			Run: run, Class: class, Period: zone.Time(run.PlanStart).Format("15:04") + "–" + zone.Time(run.PlanEnd).Format("15:04"),
			Top: percent(place(part.From)), Height: percent(max(0.01, place(part.To)-place(part.From))), Continued: run.PlanStart < span.From,
		})
	}
	return day
}
