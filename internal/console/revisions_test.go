package console

import (
	"net/http"
	"strings"
	"testing"

	"poolmeter/internal/testenv"
)

func TestANewPoolIsShownWithItsPricesAndParts(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.tick()
	r.submit(r.get("/add/pool?sizing=usage"), "review", "name", "gpus", "on_demand_price", "0,057").
		want(http.StatusOK, "on-demand price 0.057")
	r.get("/revision?number=1").want(http.StatusOK, "On-demand price</span> 0.05", "Subscription price</span> 30",
		`Pool "etl", queue "reports"`, `plan "peak"`, `schedule "noon"`)
}

func TestACarriedChangeIsListedAsOneEdit(t *testing.T) {
	t.Parallel()
	r := emptyRig(t, usualFlavor(), monday)
	r.MustApply(yaml, "2026-02-28T16:00:00Z")
	r.edit("/edit/pool?pool=etl", "max_cu", "512")
	r.edit("/edit/pool?pool=etl", "max_cu", "1,024")
	r.edit("/edit/pool?pool=etl", "on_demand_price", "0,07", "counts_from", "2026-03-10")
	testenv.Equal(t, "the stored revisions", len(r.log()), 6)
	page := r.get("/revisions").want(http.StatusOK, "Revision 4", "Carried through 2 later revisions", "Replaced by 4")
	testenv.Equal(t, "the rows", strings.Count(page.body, `<th scope="row">`), 4)
	testenv.Equal(t, "the mentions of the price", strings.Count(page.body, "On-demand price 0.05"), 1)
	r.get("/revision?number=6").want(http.StatusOK, "It carries the change of", "revision 4")
}
