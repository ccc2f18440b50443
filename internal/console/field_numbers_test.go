package console

import (
	"net/http"
	"testing"
)

func TestFormsTakeNumbersAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.edit("/edit/pool?pool=etl", "on_demand_price", "$0,057", "discount_percent", "7,5 %", "tiers", "10,000: 0,04")
	r.edit("/edit/account?account=default", "budget", "1.234,50 €", "currency", "EUR", "same_prices", "yes")
	r.wantInCatalog("on_demand_price: 0.057", "discount_percent: 7.5", "above_cu_hours: 10000", "price: 0.04",
		"budget: 1234.50")
	r.submit(r.get("/edit/pool?pool=etl"), "review", "on_demand_price", "2,125").
		want(http.StatusUnprocessableEntity, `"2,125" can be read in two ways`, `value="2,125"`)
}
