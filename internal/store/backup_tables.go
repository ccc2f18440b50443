package store

import (
	"fmt"
	"strings"

	"poolmeter/catalog/civil"
	"poolmeter/internal/store/stored"
)

// backupTable is a table that cannot be derived. A row of a backup has its columns in this order.
type backupTable struct {
	name string
	// readFrom is a view to back up in the table's place, if it has one.
	readFrom string
	orderBy  string
	columns  []backupColumn
	// merged is true if rows that are there before a restore stay, and win over those of the backup.
	merged bool
}

type backupColumn struct {
	name string
	kind columnKind
}

// columnKind says how a column is written in a backup.
type columnKind int

const (
	asText      columnKind = iota
	asNumber               // or null
	asTime                 // Unix seconds, or null
	asFlag                 // true or false
	asBytes                // Base64
	asBlock                // bytes from packBlock
	asDocument             // bytes from package stored
	asSpareJobs            // likewise, but an import or a retraction can mend them
)

// newCell returns a pointer that a column's value can be scanned or unmarshalled into.
func (k columnKind) newCell() any {
	switch k {
	case asNumber:
		return new(*int64)
	case asTime:
		return new(civil.Never) // Unmarshalling null leaves it so, and scanning NULL makes it so.
	case asFlag:
		return new(bool)
	case asBytes, asBlock, asDocument, asSpareJobs:
		return new([]byte)
	default:
		return new(string)
	}
}

// check fails if a cell from newCell has a checksum, and that is wrong.
func (k columnKind) check(cell any) error {
	switch k {
	case asBlock:
		return checkBlock(*cell.(*[]byte))
	case asSpareJobs:
		return checkSpareJobs(*cell.(*[]byte))
	case asDocument:
		if err := stored.Check(*cell.(*[]byte)); err != nil {
			return fmt.Errorf("%w, and only an earlier backup has it whole: %w", errDamaged, err)
		}
	default:
	}
	return nil
}

// cellValue returns what to write for a cell from newCell, to a backup or to the database.
func cellValue(cell any) any {
	at, isTime := cell.(*civil.Instant)
	switch {
	case !isTime:
		return cell
	case *at == civil.Never:
		return nil
	}
	return *at
}

func (b backupTable) columnList() string {
	names := make([]string, len(b.columns))
	for i, column := range b.columns {
		names[i] = column.name
	}
	return strings.Join(names, ", ")
}

// backupTables has referenced tables first. To change a table's columns, raise backupFormat and extend upgradeRow.
var backupTables = []backupTable{
	{name: "revisions", orderBy: "id", columns: []backupColumn{
		{"id", asNumber}, {"counts_from", asTime}, {"applied_at", asTime}, {"author", asText}, {"via", asText},
		{"yaml", asText}, {"resolved", asDocument},
	}},
	{name: "stops", orderBy: "pool, stopped_at", columns: []backupColumn{
		{"pool", asText}, {"stopped_at", asTime}, {"recorded_at", asTime}, {"author", asText},
	}},
	{name: "boosts", orderBy: "id", columns: []backupColumn{
		{"id", asNumber}, {"pool", asText}, {"queue", asText}, {"cu", asNumber}, {"starts_at", asTime},
		{"ends_at", asTime}, {"reason", asText}, {"recorded_at", asTime}, {"author", asText},
	}},
	{name: "boost_ends", orderBy: "boost, ends_at", columns: []backupColumn{
		{"boost", asNumber}, {"ends_at", asTime}, {"recorded_at", asTime}, {"author", asText},
	}},
	{name: "origins", orderBy: "id", columns: []backupColumn{
		{"id", asNumber}, {"live", asFlag}, {"name", asText},
	}},
	{name: "blocks", readFrom: "published_blocks", orderBy: "pool, hour", columns: []backupColumn{
		{"pool", asText}, {"hour", asTime}, {"packed", asBlock},
	}},
	{name: "heads", orderBy: "pool, starts", columns: []backupColumn{
		{"pool", asText}, {"starts", asTime}, {"packed", asBlock},
	}},
	{name: "replaced_blocks", readFrom: "published_replaced_blocks", orderBy: "id", columns: []backupColumn{
		{"id", asNumber}, {"pool", asText}, {"hour", asTime}, {"replaced_at", asTime}, {"replaced_by", asNumber},
		{"packed", asBlock},
	}},
	{name: "scans", readFrom: "published_scans", orderBy: "account, job_id", columns: []backupColumn{
		{"account", asText}, {"job_id", asText}, {"ran_at", asTime}, {"bytes", asNumber}, {"status", asText},
		{"team", asText}, {"origin", asNumber}, {"recorded_at", asTime},
	}},
	{name: "replaced_scans", orderBy: "id", columns: []backupColumn{
		{"id", asNumber}, {"account", asText}, {"job_id", asText}, {"ran_at", asTime}, {"bytes", asNumber},
		{"status", asText}, {"team", asText}, {"origin", asNumber}, {"recorded_at", asTime},
	}},
	{name: "spare_blocks", orderBy: "pool, hour, digest", columns: []backupColumn{
		{"pool", asText}, {"hour", asTime}, {"digest", asBytes}, {"packed", asBlock}, {"repeated_by", asText},
	}},
	{name: "spare_scans", readFrom: "published_spare_scans", orderBy: "account, job_id, origin", columns: []backupColumn{
		{"account", asText}, {"job_id", asText}, {"ran_at", asTime}, {"bytes", asNumber}, {"status", asText},
		{"team", asText}, {"origin", asNumber}, {"recorded_at", asTime},
	}},
	{name: "jobs", readFrom: "published_jobs", orderBy: "pool, starts, job_id", columns: []backupColumn{
		{"pool", asText}, {"starts", asNumber}, {"job_id", asText}, {"ends", asNumber}, {"running", asFlag},
		{"millicu", asNumber}, {"queue", asText}, {"team", asText}, {"user_name", asText}, {"labels", asText},
		{"import", asNumber},
	}},
	{name: "spare_jobs", orderBy: "pool, hour, digest", columns: []backupColumn{
		{"pool", asText}, {"hour", asNumber}, {"digest", asBytes}, {"packed", asSpareJobs}, {"imports", asText},
	}},
	{name: "job_coverage", orderBy: "pool, ends, starts, import", columns: []backupColumn{
		{"pool", asText}, {"starts", asNumber}, {"ends", asNumber}, {"import", asNumber},
	}},
	{name: "job_bounds", orderBy: "pool", columns: []backupColumn{
		{"pool", asText}, {"starts", asNumber}, {"ends", asNumber},
	}},
	{name: "long_steps", orderBy: "pool", columns: []backupColumn{
		{"pool", asText}, {"longest_seconds", asNumber}, {"stands_until", asTime},
	}},
	{name: "imports", orderBy: "number", columns: []backupColumn{
		{"number", asNumber}, {"origin", asNumber}, {"recorded_at", asTime}, {"file", asText}, {"author", asText},
		{"value_count", asNumber}, {"extent", asBytes},
	}},
	{name: "retractions", orderBy: "number", columns: []backupColumn{
		{"number", asNumber}, {"origin", asNumber}, {"recorded_at", asTime}, {"author", asText},
		{"value_count", asNumber}, {"import", asNumber}, {"pool", asText}, {"queue", asText}, {"source", asText},
		{"starts", asTime}, {"ends", asTime}, {"last_import", asNumber},
	}},
	{name: "manual_lines", orderBy: "id", columns: []backupColumn{
		{"id", asNumber}, {"account", asText}, {"month", asText}, {"amount", asText}, {"team", asText},
		{"reason", asText}, {"author", asText}, {"added_at", asTime},
	}},
	{name: "invoice_gaps", orderBy: "after_number, next_number", columns: []backupColumn{
		{"after_number", asNumber}, {"next_number", asNumber}, {"recorded_at", asTime}, {"author", asText},
	}},
	{name: "invoices", orderBy: "number", columns: []backupColumn{
		{"number", asNumber}, {"account", asText}, {"month", asText}, {"starts", asTime}, {"ends", asTime},
		{"name", asText}, {"timezone", asText}, {"currency", asText}, {"subtotal", asText}, {"tax", asText},
		{"total", asText}, {"line_count", asNumber}, {"closed_at", asTime}, {"closed_by", asText},
		{"document", asDocument}, {"detail", asDocument},
	}},
	{name: "invoice_lines", orderBy: "number, line", columns: []backupColumn{
		{"number", asNumber}, {"line", asNumber}, {"pool", asText}, {"kind", asText}, {"quantity", asText},
		{"unit_price", asText}, {"amount", asText}, {"tax_percent", asText}, {"for_month", asText},
		{"reason", asText},
	}},
	{name: "adjustment_causes", orderBy: "id", columns: []backupColumn{
		{"id", asNumber}, {"account", asText}, {"month", asText}, {"pool", asText}, {"facts", asText},
		{"origin", asText}, {"starts", asTime}, {"ends", asTime}, {"value_count", asNumber},
	}},
	{name: "exported", orderBy: "number", columns: []backupColumn{
		{"number", asNumber}, {"ticket", asText}, {"exported_at", asTime},
	}},
	{name: "speakers", orderBy: "source, pool", columns: []backupColumn{
		{"source", asText}, {"pool", asText}, {"state", asText},
	}},
	{name: "driven", orderBy: "pool", columns: []backupColumn{
		{"pool", asText}, {"version", asNumber}, {"state", asText},
	}},
	{name: "resizes", orderBy: "id", columns: []backupColumn{
		{"id", asText}, {"pool", asText}, {"asked_at", asTime}, {"from_cu", asNumber}, {"to_cu", asNumber},
		{"why", asText}, {"change", asText}, {"result", asText},
	}},
	{name: "feeds", orderBy: "source, kind", columns: []backupColumn{
		{"source", asText}, {"kind", asNumber}, {"name", asText}, {"position", asNumber},
		{"due_after_seconds", asNumber}, {"fetch_from", asTime}, {"last_success", asTime}, {"error", asText},
		{"warning", asText}, {"dropped", asNumber}, {"doubled", asNumber},
	}},
	{name: "suspended_tokens", orderBy: "sha256", merged: true, columns: []backupColumn{
		{"sha256", asBytes}, {"suspended_at", asTime},
	}},
	{name: "tokens", orderBy: "created_at, sha256", merged: true, columns: []backupColumn{
		{"sha256", asBytes}, {"name_key", asText}, {"name", asText}, {"role", asText}, {"author", asText},
		{"created_at", asTime}, {"revoked_at", asTime}, {"scope", asText},
	}},
}
