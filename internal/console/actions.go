package console

import (
	"fmt"
	"net/http"

	"poolmeter/catalog"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/control"
)

// confirmPage asks before an action that makes no revision.
type confirmPage struct {
	frame
	Paragraphs   []string
	Button, Back string
	// Shown identifies what the page describes. It is posted back, so that a stale page acts on nothing else.
	Shown   string
	Refusal string
}

// confirm shows the page, or on a POST acts and goes back with a notice.
func (v *visit) confirm(p confirmPage, notice string, act func() error) error {
	p.Back = v.backTo(p.Back)
	if !v.isPost() {
		return v.show(http.StatusOK, "confirm", p)
	}
	if v.posted("shown") != p.Shown {
		p.Refusal = "this has changed since the page was shown; check it again"
		return v.show(http.StatusConflict, "confirm", p)
	}
	err := act()
	if isServerFault(err) {
		return err
	}
	if err != nil {
		status, message := v.explain(err)
		p.Refusal = message
		return v.show(status, "confirm", p)
	}
	return v.finish(p.Back, notice)
}

func (v *visit) stop() error {
	pool, _, err := v.plansFrame("Force stop")
	if err != nil {
		return err
	}
	run := pool.Running()
	if run == nil {
		return failf(http.StatusConflict, "no run is under way, so there is nothing to stop")
	}
	start := pool.Time(run.PlanStart)
	end := pool.Time(run.PlanEnd)
	p := confirmPage{
		frame: v.frame("overview", "Force stop "+run.Schedule.Text),
		Paragraphs: []string{
			fmt.Sprintf("The run adds %s elastic %s to pool %s from %s to %s.",
				cus(run.ElasticCU), pool.Units(), catalog.Quote(pool.Name), start, end.Zoned()),
			"Its plan end moves to the next full minute. " +
				"Elastic " + pool.Units() + " that are still in use are billed by use until they are released. " +
				"This cannot be undone.",
		},
		Button: "Force stop",
		Back:   pool.Link("/runs"),
		Shown:  start.String(),
	}
	if pool.plan.Driver.Key == "" {
		p.Paragraphs = append(p.Paragraphs, report.LedgerOnly(pool.Name))
	}
	return v.confirm(p, "The run is stopped.", func() error {
		_, err := control.Stop(v.ctx, v.Ledger, pool.Name, nil, v.caller.Author())
		return err
	})
}

func (v *visit) resume() error {
	pool, err := v.poolFrame("Resume")
	if err != nil {
		return err
	}
	driver, err := v.driverOf(pool.plan.Timeline)
	if err != nil {
		return err
	}
	if driver == nil || driver.Paused == "" {
		return failf(http.StatusConflict, "pool %s has no paused driver", catalog.Quote(pool.Name))
	}
	p := confirmPage{
		frame: v.frame("overview", "Resume the driver of "+pool.Name),
		Paragraphs: []string{
			sentence("it paused after a change from outside: " + driver.Paused),
			"Once resumed, it writes the plan over that change.",
		},
		Button: "Resume the driver",
		Back:   pool.Link("/pool"),
		Shown:  digest(driver.Paused),
	}
	return v.confirm(p, "The driver is resumed.", func() error {
		_, err := control.ResumeDriver(v.ctx, v.Ledger, pool.Name)
		return err
	})
}
