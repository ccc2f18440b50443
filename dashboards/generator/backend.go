package generator

import (
	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
)

// backend is a kind of data source.
type backend struct {
	folder          string // of its dashboards
	plugin          string // Grafana's id for it
	provisionedName string // of the data source in the provisioning file
	allValue        string // what the choice "All" puts in a query
	// These list the choices of the variables.
	accountsQuery, poolsQuery, currenciesQuery, unitsQuery string
}

var (
	promQL = backend{
		folder:          "promql",
		plugin:          "prometheus",
		provisionedName: "poolmeter",
		allValue:        ".*",
		accountsQuery: `label_values({__name__=~"poolmeter_pool_info|poolmeter_queue_hourly_cost", account!~` +
			unquotableNames + `}, account)`,
		poolsQuery: `label_values(poolmeter_pool_info{` + accountMatcher + `, pool!~` + unquotableNames + `}, pool)`,
		currenciesQuery: `label_values(poolmeter_queue_hourly_cost{` + accountMatcher + `, ` + poolMatcher +
			`}, currency)`,
		unitsQuery: `label_values(poolmeter_pool_unit_info{` + poolMatcher + `, unit!~` + unquotableNames + `}, unit)`,
	}
	timescale = backend{
		folder:          "timescaledb",
		plugin:          "grafana-postgresql-datasource",
		provisionedName: "poolmeter SQL",
		allValue:        "'%'",
		accountsQuery:   `SELECT account AS __text, report.choice(account) AS __value FROM report.accounts`,
		poolsQuery: `SELECT DISTINCT pool AS __text, report.choice(pool) AS __value FROM report.coverage_by_hour
WHERE ` + hourOverlapsRange + ` AND ` + accountChosen,
		currenciesQuery: `SELECT DISTINCT currency FROM report.costs
WHERE ` + inRangeOrMonthBefore + ` AND ` + accountAndPoolChosen,
		unitsQuery: `SELECT DISTINCT unit AS __text, report.choice(unit) AS __value FROM report.pools WHERE ` + poolChosen,
	}
	bothBackends = []backend{promQL, timescale}
)

// dataSource refers to the data source that the viewer has chosen.
func (b backend) dataSource() common.DataSourceRef {
	return common.DataSourceRef{Type: &b.plugin, Uid: new("${datasource}")}
}

// variables returns the pickers at the top of a dashboard, and then the hidden variables.
func (b backend) variables(of board) []cog.Builder[dashboard.VariableModel] {
	dataSource := dashboard.NewDatasourceVariableBuilder("datasource").
		Label("Data source").
		Type(b.plugin).
		Current(option(b.provisionedName, "poolmeter-"+b.folder))
	account := b.multipleChoice("account", "Account", b.accountsQuery)
	pool := b.multipleChoice("pool", "Pool", b.poolsQuery).
		Description("Scans have no pool, so only All includes them.")
	variables := []cog.Builder[dashboard.VariableModel]{dataSource, account, pool}
	if of.hasCurrency {
		currency := b.singleChoice("currency", "Currency", b.currenciesQuery).
			Description("Amounts are those of the accounts in this currency.")
		variables = append(variables, currency)
	}
	if of.hasUnit {
		unit := b.singleChoice("unit", "Unit", b.unitsQuery).
			Description("Sizes and use are those of the pools that count this.")
		variables = append(variables, unit)
	}
	if of.hasMonth {
		variables = append(variables, b.hiddenVariables(monthVariables(of.hasCurrency))...)
	}
	return variables
}

// hiddenVariables stay out of the address, where they would outlast the time range that they were made for.
func (b backend) hiddenVariables(all []hiddenVariable) []cog.Builder[dashboard.VariableModel] {
	var variables []cog.Builder[dashboard.VariableModel]
	for _, variable := range all {
		query := variable.query(b)
		if query == "" {
			continue
		}
		builder := b.singleChoice(variable.name, variable.name, query).Hide(dashboard.VariableHideHideVariable)
		variables = append(variables, notInAddress{builder})
	}
	return variables
}

// notInAddress sets a field for which the SDK's builder has no method.
type notInAddress struct {
	cog.Builder[dashboard.VariableModel]
}

func (v notInAddress) Build() (dashboard.VariableModel, error) {
	built, err := v.Builder.Build()
	built.SkipUrlSync = new(true)
	return built, err
}

func (b backend) singleChoice(name, label, query string) *dashboard.QueryVariableBuilder {
	return dashboard.NewQueryVariableBuilder(name).
		Label(label).
		Datasource(b.dataSource()).
		Query(dashboard.StringOrMap{String: &query}).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).
		Sort(dashboard.VariableSortAlphabeticalCaseInsensitiveAsc).
		AllowCustomValue(false)
}

func (b backend) multipleChoice(name, label, query string) *dashboard.QueryVariableBuilder {
	return b.singleChoice(name, label, query).
		Multi(true).
		IncludeAll(true).
		AllValue(b.allValue).
		Current(option("All", "$__all"))
}

func option(text, value string) dashboard.VariableOption {
	return dashboard.VariableOption{
		Text:  dashboard.StringOrArrayOfString{String: &text},
		Value: dashboard.StringOrArrayOfString{String: &value},
	}
}

// targets returns a panel's queries in Grafana's form, or none if this backend cannot fill the panel.
func (b backend) targets(p panel) []variants.Dataquery {
	if b == timescale {
		return sqlTargets(p)
	}
	return promQLTargets(p)
}

func sqlTargets(p panel) []variants.Dataquery {
	if p.sql == "" {
		return nil
	}
	format := "table"
	if p.look.overTime {
		format = "time_series"
	}
	// The SDK has no type for this data source.
	target := variants.UnknownDataquery{
		"refId":      refID(0),
		"datasource": timescale.dataSource(),
		"editorMode": "code",
		"rawQuery":   true,
		"format":     format,
		"rawSql":     p.sql,
	}
	return []variants.Dataquery{target}
}

func promQLTargets(p panel) []variants.Dataquery {
	format := prometheus.PromQueryFormatTimeSeries
	if p.look.tabular {
		format = prometheus.PromQueryFormatTable
	}
	var targets []variants.Dataquery
	for i, query := range p.promQL {
		targets = append(targets, prometheus.Dataquery{
			RefId:        new(refID(i)),
			Datasource:   new(promQL.dataSource()),
			EditorMode:   new(prometheus.QueryEditorModeCode),
			Format:       &format,
			Expr:         query.expr,
			LegendFormat: &query.legend,
			Range:        &p.look.overTime,
			Instant:      new(!p.look.overTime),
		})
	}
	return targets
}

// refID is the letter by which Grafana knows one of a panel's queries.
func refID(index int) string { return string(rune('A' + index)) }
