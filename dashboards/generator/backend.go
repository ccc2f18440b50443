package generator

import (
	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
)

// backend is a kind of data source, with the queries of its variables.
type backend struct {
	folder, plugin, provisionedName string
	all                             string // what "All" puts in a query
	accounts, pools, currencies     string
}

var (
	promQL = backend{
		folder: "promql", plugin: "prometheus", provisionedName: "poolmeter", all: ".*",
		accounts:   `label_values({__name__=~"poolmeter_pool_info|poolmeter_hourly_cost", account!~` + unquotable + `}, account)`,
		pools:      `label_values(poolmeter_pool_info{` + ofAccount + `, pool!~` + unquotable + `}, pool)`,
		currencies: `label_values(poolmeter_hourly_cost{` + ofAccount + `, ` + ofPool + `}, currency)`,
	}
	timescale = backend{
		folder: "timescaledb", plugin: "grafana-postgresql-datasource", provisionedName: "poolmeter SQL", all: "'%'",
		accounts: `SELECT account AS __text, report.choice(account) AS __value FROM report.accounts`,
		pools: `SELECT DISTINCT pool AS __text, report.choice(pool) AS __value FROM report.coverage_by_hour
WHERE hour > $__timeFrom()::timestamptz - interval '1 hour' AND hour < $__timeTo() AND ` + accountChosen,
		currencies: `SELECT DISTINCT currency FROM report.costs
WHERE incurred_at > $__timeFrom()::timestamptz - interval '32 days' AND incurred_at < $__timeTo() AND ` + chosen,
	}
)

func (on backend) source() common.DataSourceRef {
	return common.DataSourceRef{Type: &on.plugin, Uid: new("${datasource}")}
}

func option(text, value string) dashboard.VariableOption {
	return dashboard.VariableOption{Text: dashboard.StringOrArrayOfString{String: &text}, Value: dashboard.StringOrArrayOfString{String: &value}}
}

func (on backend) variables(money bool) []cog.Builder[dashboard.VariableModel] {
	one := func(name, label, query string) *dashboard.QueryVariableBuilder {
		return dashboard.NewQueryVariableBuilder(name).Label(label).Datasource(on.source()).Query(dashboard.StringOrMap{String: &query}).
			Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalCaseInsensitiveAsc).AllowCustomValue(false)
	}
	many := func(name, label, query string) *dashboard.QueryVariableBuilder {
		return one(name, label, query).Multi(true).IncludeAll(true).AllValue(on.all).Current(option("All", "$__all"))
	}
	variables := []cog.Builder[dashboard.VariableModel]{
		dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type(on.plugin).Current(option(on.provisionedName, "poolmeter-"+on.folder)),
		many("account", "Account", on.accounts),
		many("pool", "Pool", on.pools).Description("Scans have no pool, so only All includes them."),
	}
	if money {
		variables = append(variables, one("currency", "Currency", on.currencies).Description("Amounts are those of the accounts in this currency."))
	}
	return variables
}

// targets returns none for a panel that this backend cannot fill.
func (on backend) targets(p panel) (targets []variants.Dataquery) {
	if on == timescale {
		if p.sql == "" {
			return nil
		}
		format := "table"
		if p.look.overTime {
			format = "time_series"
		}
		// The SDK has no type for this data source.
		return []variants.Dataquery{variants.UnknownDataquery{
			"refId": "A", "datasource": on.source(), "editorMode": "code", "rawQuery": true, "format": format, "rawSql": p.sql,
		}}
	}
	for i, q := range p.promQL {
		format := prometheus.PromQueryFormatTimeSeries
		if p.look.tabular {
			format = prometheus.PromQueryFormatTable
		}
		targets = append(targets, prometheus.Dataquery{
			RefId: new(refID(i)), Datasource: new(on.source()), EditorMode: new(prometheus.QueryEditorModeCode), Format: &format,
			Expr: q.expr, LegendFormat: &q.legend, Range: &p.look.overTime, Instant: new(!p.look.overTime),
		})
	}
	return targets
}

func refID(index int) string { return string(rune('A' + index)) }
