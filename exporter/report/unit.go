package report

import (
	"strings"

	"poolmeter/catalog"
	"poolmeter/rating/costs"
)

// This file names the unit of pools that count something else than CUs.

// countOf prints a size, such as "16 GPUs".
func countOf(size catalog.CU, unit catalog.Unit) string {
	if size == 1 {
		return "1 " + unit.String()
	}
	return Count(size) + " " + unit.Plural()
}

// Of says whose ranges they are.
func (ranges Preview) Of(pool *catalog.Timeline) Preview {
	for i := range ranges {
		ranges[i].Unit = pool.Unit()
		ranges[i].billedByUse = pool.BilledByUse()
	}
	return ranges
}

// In gives the runs their pool's unit.
func (runs History) In(unit catalog.Unit) History {
	for i := range runs {
		runs[i].Unit = unit
	}
	return runs
}

// In gives the resizes their pool's unit.
func (resizes Resizes) In(unit catalog.Unit) Resizes {
	for i := range resizes {
		resizes[i].Unit = unit
	}
	return resizes
}

// UnitsByPool returns what each of the invoice's pools counts.
func (inv Invoice) UnitsByPool() map[string]catalog.Unit {
	units := make(map[string]catalog.Unit, len(inv.Coverage))
	for _, coverage := range inv.Coverage {
		units[coverage.Pool] = coverage.Unit
	}
	return units
}

// UseColumn words the use in the chargeback. Its heading names the unit that all pools have, or else each cell its own.
type UseColumn struct {
	Heading     string
	unitsByPool map[string]catalog.Unit
}

// UseColumn returns the column for the invoice's chargeback.
func (inv Invoice) UseColumn() UseColumn {
	var common catalog.Unit
	for i, coverage := range inv.Coverage {
		if i > 0 && coverage.Unit != common {
			return UseColumn{Heading: "Used", unitsByPool: inv.UnitsByPool()}
		}
		common = coverage.Unit
	}
	return UseColumn{Heading: "Used " + common.Hours()}
}

// Cell prints a queue's use.
func (c UseColumn) Cell(charge QueueCharge) string {
	unit, differs := c.unitsByPool[charge.Pool]
	if !differs || charge.UsedCUHours == "" {
		return Grouped(charge.UsedCUHours)
	}
	return Grouped(charge.UsedCUHours) + " " + unit.Hours()
}

// unitsInRow names all that a row's use adds up, such as "GPU + core".
func unitsInRow(row costs.Row) string {
	return strings.Join(mapList(row.UsedByUnit().Units(), catalog.Unit.String), " + ")
}

// hoursByUnit is nil for a row whose use is all in CUs.
func hoursByUnit(row costs.Row) map[string]string {
	if len(row.NotInCUs) == 0 {
		return nil
	}
	hours := map[string]string{}
	for unit, used := range row.UsedByUnit() {
		hours[unit.String()] = cuHours(used)
	}
	return hours
}

// CostUseHeading names the unit of a result's use, unless it has several.
// CostUseHeading heads the column of use in a result with some units.
func CostUseHeading(units []catalog.Unit) string {
	switch len(units) {
	case 0:
		return "Used " + catalog.Unit("").Hours()
	case 1:
		return "Used " + units[0].Hours()
	}
	return "Used"
}

// CostUseCell adds no two units up. It names them if the result has several.
func CostUseCell(row costs.Row, unitsOfResult []catalog.Unit) string {
	byUnit := row.UsedByUnit()
	var parts []string
	for _, unit := range byUnit.Units() {
		part := Grouped(byUnit[unit].CUHours().FloatString(2))
		if len(unitsOfResult) > 1 {
			part += " " + unit.Hours()
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}
