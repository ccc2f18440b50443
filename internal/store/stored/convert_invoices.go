package stored

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/invoice"
)

var storedKinds = map[rating.Kind]lineKind{
	rating.Subscription: subscriptionLine,
	rating.OnDemand:     onDemandLine,
	rating.Elastic:      elasticLine,
	rating.ScaleIn:      scaleInLine,
	rating.Scan:         scanLine,
	rating.Adjustment:   adjustmentLine,
	rating.Manual:       manualLine,
	rating.Prepaid:      prepaidLine,
	rating.Package:      packageLine,
	rating.Discount:     discountLine,
	rating.Fee:          feeLine,
	rating.Usage:        usageLine,
}

func (l *loader) kind(wanted lineKind) rating.Kind {
	for kind, stored := range storedKinds {
		if stored == wanted {
			return kind
		}
	}
	l.fail("a line has the unknown kind %q", wanted)
	return 0
}

func storeLine(ln invoice.Line) line {
	return line{
		PoolUnit:   string(ln.PoolUnit),
		Pool:       storeName(ln.Pool),
		Item:       storeItem(ln.Item),
		Kind:       storedKinds[ln.Kind],
		Quantity:   ln.Quantity,
		UnitPrice:  storeDecimal(ln.UnitPrice),
		Amount:     ln.Amount.Minor,
		TaxPercent: storeDecimal(ln.TaxPercent),
		Adjusts:    convertOptional(ln.Adjusts, storeAdjustment),
		Manual:     convertOptional(ln.Manual, storeManualNote),
	}
}

func (l *loader) line(ln line) invoice.Line {
	return invoice.Line{
		PoolUnit:   catalog.Unit(ln.PoolUnit),
		Pool:       loadName(ln.Pool),
		Item:       l.item(ln.Item),
		Kind:       l.kind(ln.Kind),
		Quantity:   ln.Quantity,
		UnitPrice:  loadDecimal(ln.UnitPrice),
		Amount:     l.amount(ln.Amount),
		TaxPercent: loadDecimal(ln.TaxPercent),
		Adjusts:    convertOptional(ln.Adjusts, l.adjustment),
		Manual:     convertOptional(ln.Manual, loadManualNote),
	}
}

func storeAdjustment(a invoice.Adjusts) adjustment {
	return adjustment{
		Month:   a.Month.String(),
		Rerated: a.Rerated.Minor,
		Billed:  a.Billed.Minor,
		Effects: convertAll(a.Effects, storeQueueCharge),
		Changes: convertOptional(a.Changes, storeChanges),
		Reason:  a.Reason,
	}
}

func (l *loader) adjustment(a adjustment) invoice.Adjusts {
	return invoice.Adjusts{
		Month:   l.month(a.Month),
		Rerated: l.amount(a.Rerated),
		Billed:  l.amount(a.Billed),
		Effects: convertAll(a.Effects, l.queueCharge),
		Changes: convertOptional(a.Changes, l.changes),
		Reason:  a.Reason,
	}
}

func storeManualNote(n invoice.ManualNote) manualNote {
	return manualNote{Reason: n.Reason, Author: n.Author, Team: storeName(n.Team), AddedAt: unixSeconds(n.Added)}
}

func loadManualNote(n manualNote) invoice.ManualNote {
	return invoice.ManualNote{Reason: n.Reason, Author: n.Author, Team: loadName(n.Team), Added: civil.Instant(n.AddedAt)}
}

func storeTax(t invoice.Tax) tax {
	return tax{Percent: storeDecimal(t.Percent), Base: t.Base.Minor, Amount: t.Amount.Minor}
}

func (l *loader) tax(t tax) invoice.Tax {
	return invoice.Tax{Percent: loadDecimal(t.Percent), Base: l.amount(t.Base), Amount: l.amount(t.Amount)}
}

func storeQueueCharge(c invoice.QueueCharge) queueCharge {
	return queueCharge{
		Pool:               storeName(c.Pool),
		Queue:              storeName(c.Queue),
		UsedMilliCUSeconds: int64(c.Used),
		Amount:             c.Amount.Minor,
		Teams:              convertAll(c.Teams, storeTeamCharge),
	}
}

func (l *loader) queueCharge(c queueCharge) invoice.QueueCharge {
	return invoice.QueueCharge{
		Pool:   loadName(c.Pool),
		Queue:  loadName(c.Queue),
		Used:   rating.MilliCUSeconds(c.UsedMilliCUSeconds),
		Amount: l.amount(c.Amount),
		Teams:  convertAll(c.Teams, l.teamCharge),
	}
}

func storeTeamCharge(c invoice.TeamCharge) teamCharge {
	return teamCharge{Team: storeName(c.Team), Amount: c.Amount.Minor}
}

func (l *loader) teamCharge(c teamCharge) invoice.TeamCharge {
	return invoice.TeamCharge{Team: loadName(c.Team), Amount: l.amount(c.Amount)}
}

func storeCoverage(c invoice.PoolCoverage) poolCoverage {
	return poolCoverage{
		Unit:                   string(c.Unit),
		Pool:                   storeName(c.Pool),
		Minutes:                c.Minutes,
		MissingMinutes:         c.MissingMinutes,
		AssumedMinutes:         c.AssumedMinutes,
		AboveRangeMinutes:      c.AboveRangeMinutes,
		UnbilledMilliCUSeconds: int64(c.Unbilled),
	}
}

func loadCoverage(c poolCoverage) invoice.PoolCoverage {
	return invoice.PoolCoverage{
		Unit: catalog.Unit(c.Unit),
		Pool: loadName(c.Pool),
		Coverage: rating.Coverage{
			Minutes: c.Minutes, MissingMinutes: c.MissingMinutes, AssumedMinutes: c.AssumedMinutes,
			AboveRangeMinutes: c.AboveRangeMinutes, Unbilled: rating.MilliCUSeconds(c.UnbilledMilliCUSeconds),
		},
	}
}

func storeLineDetail(d invoice.LineDetail) lineDetail {
	return lineDetail{
		Reasons: convertAll(d.Reasons, storeReason), Hours: convertAll(d.Hours, storeHour),
		Portions: convertAll(d.Portions, storePortion),
	}
}

func loadLineDetail(d lineDetail) invoice.LineDetail {
	return invoice.LineDetail{
		Reasons: convertAll(d.Reasons, loadReason), Hours: convertAll(d.Hours, loadHour),
		Portions: convertAll(d.Portions, loadPortion),
	}
}

func storeReason(r invoice.Reason) reason {
	return reason{
		From:      unixSeconds(r.From),
		To:        unixSeconds(r.To),
		Units:     countedUnits(r.Units),
		Assumed:   r.Assumed,
		Boosts:    r.Boosts,
		Jobs:      r.Jobs,
		RevisedAt: unixSeconds(r.Revised),
		Revision:  r.Revision,
	}
}

func loadReason(r reason) invoice.Reason {
	return invoice.Reason{
		Span:     loadSpan(r.From, r.To),
		Units:    rating.Units(r.Units),
		Assumed:  r.Assumed,
		Boosts:   r.Boosts,
		Jobs:     r.Jobs,
		Revised:  civil.Instant(r.RevisedAt),
		Revision: r.Revision,
	}
}

func storeHour(h invoice.Hour) hour {
	return hour{
		From: unixSeconds(h.From), To: unixSeconds(h.To), Units: countedUnits(h.Units), Used: countedUnits(h.Used),
		ListPrice: storeDecimal(h.ListPrice),
	}
}

func loadHour(h hour) invoice.Hour {
	return invoice.Hour{
		Span: loadSpan(h.From, h.To), Units: rating.Units(h.Units), Used: rating.Units(h.Used),
		ListPrice: loadDecimal(h.ListPrice),
	}
}
