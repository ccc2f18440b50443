package console

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/testenv"
)

const usagePool = `  - name: cluster
    sizing: usage
    on_demand_price: 2
    subscription: {cu: 1, price: 30}
    queues: [{name: batch}]
`

func TestEveryPageNamesThePoolsUnitAsText(t *testing.T) {
	t.Parallel()
	r := emptyRig(t, usualFlavor(), monday)
	r.MustApply(strings.ReplaceAll(yaml+usagePool, "    sizing:", "    unit: <x>GPU\n    sizing:"), "2026-02-28T16:00:00Z")
	r.MustImport("2026-04-13T03:17:00Z,cluster,batch,4,")
	namesCUs := regexp.MustCompile(`.{0,40}(\bCUs?\b|<x>).{0,40}`)
	for _, page := range r.crawl(auth.Admin) {
		_, content, _ := strings.Cut(page.body, "</head>")
		// A new pool has no unit yet, a package is for several, and the unit's own field shows its default.
		if strings.HasPrefix(page.path, "/add/pool") || strings.HasPrefix(page.path, "/edit/package") {
			page.want(http.StatusOK)
			continue
		}
		found := namesCUs.FindString(strings.ReplaceAll(content, `placeholder="CU"`, ""))
		if found != "" || page.status >= http.StatusInternalServerError {
			t.Errorf("%s, with status %d, has %q", page.path, page.status, found)
		}
	}
}

func TestAPoolThatIsBilledByUse(t *testing.T) {
	t.Parallel()
	r := emptyRig(t, usualFlavor(), monday)
	r.MustApply(yaml+usagePool+"    unit: GPU\n", "2026-02-28T16:00:00Z")
	r.MustImport("2026-04-13T03:17:00Z,cluster,batch,4,", "2026-04-13T03:17:00Z,etl,reports,8,")

	r.get("/").want(http.StatusOK,
		"<dd>4 <small>GPUs</small>", "<dd>8 <small>CUs</small>", "or from recent use", "billed by use")
	page := r.get("/pool?pool=cluster").want(http.StatusOK, "3 billed by use", "Per GPU-hour used above the subscription")
	for _, word := range []string{"Resize history", "Range", "ssumed"} {
		_, content, _ := strings.Cut(page.body, "</head>")
		testenv.Equal(t, "the page has "+word, strings.Contains(content, word), false)
	}
	r.get("/invoice?month=2026-04").want(http.StatusOK, "0.200000 GPU-hours", "0.400000 CU-hours")

	r.edit("/edit/pool?pool=cluster", "subscription/cu", "", "subscription/price", "")
	testenv.Equal(t, "it has a subscription", strings.Contains(r.catalogText(), "{cu: 1, price: 30}"), false)
}
