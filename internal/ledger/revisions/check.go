package revisions

import (
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/scheduler"
)

// check applies the rules that depend on what the ledger holds.
func (p *proposal) check() error {
	invoiced := map[catalog.Key]catalog.Account{}
	for _, summary := range p.closed {
		invoiced[summary.Account.Name.Key] = summary.Account
	}
	for _, key := range p.History.Accounts() {
		if err := p.checkAccountStays(key, invoiced); err != nil {
			return err
		}
	}
	rules := catalog.Succession{
		AllowRemove: p.request.AllowRemove,
		SamePrices:  p.request.SamePrices,
		Invoiced:    invoiced,
		ActualCU:    p.actualCU,
	}
	// The request's own file comes first, since its lines are those that the user has at hand.
	for _, d := range slices.Backward(p.drafts) {
		if err := p.checkSuccession(rules, d); err != nil {
			return err
		}
	}
	if err := p.checkInvoicedAccounts(invoiced); err != nil {
		return err
	}
	if !p.carries() {
		if err := rules.CheckOverruledCurrencies(p.after, p.drafts[0].Catalog); err != nil {
			return err
		}
	}
	return rules.CheckAccountCurrencies(p.History, p.after)
}

func (p *proposal) checkSuccession(rules catalog.Succession, d draft) error {
	problems, err := rules.Check(p.History, p.after, d.Revision)
	if err != nil {
		return err
	}
	if len(problems) > 0 && p.carries() && p.History.At(d.At) != nil {
		problems, err = p.withoutAccepted(rules, problems, d.At)
		if err != nil {
			return err
		}
	}
	refused := d.document.Refuse(problems)
	if refused != nil && d.document != p.request.Document {
		return notCarried(p.Tx, d.At, refused)
	}
	return refused
}

// carries reports whether the drafts are stored revisions with a change carried to them.
func (p *proposal) carries() bool { return p.request.Carry && p.History.After(p.span.From) != nil }

// withoutAccepted drops the problems that the revision in force at a time has without the carried change, such as the
// removal of a pool. Those were allowed when it was stored.
func (p *proposal) withoutAccepted(
	rules catalog.Succession, problems []catalog.Problem, at civil.Instant,
) ([]catalog.Problem, error) {
	unchanged := catalog.Revision{At: at, Catalog: p.History.At(at).Catalog}
	accepted, err := rules.Check(p.History, p.History.With(unchanged), unchanged)
	return slices.DeleteFunc(problems, func(problem catalog.Problem) bool {
		return slices.ContainsFunc(accepted, func(old catalog.Problem) bool { return old.Message == problem.Message })
	}), err
}

func (p *proposal) actualCU(pool *catalog.Timeline, t civil.Instant) (catalog.MilliCU, error) {
	step := p.Plan(pool).StepAt(t)
	if step == nil {
		return 0, nil
	}
	measured, err := p.Facts(pool).Measure(pool, civil.Span{From: t, To: t + 1})
	if err != nil {
		return 0, err
	}
	cu, _ := scheduler.ActualCU(step, measured.Readings, t)
	return cu, nil
}

// checkInvoicedAccounts catches a revision that drops such an account, and so brings back an earlier currency or zone.
func (p *proposal) checkInvoicedAccounts(invoiced map[catalog.Key]catalog.Account) error {
	for _, key := range p.after.Accounts() {
		was, hasInvoice := invoiced[key]
		now := p.after.Account(key, civil.Never)
		if hasInvoice && (was.Currency != now.Currency || was.Zone != now.Zone) {
			return refusal.Invalid.Errorf("account %s has a closed invoice in %s and %s, "+
				"but would fall back to an earlier revision's currency %s and timezone %s; keep it listed",
				catalog.Quote(now.Name.Text), was.Currency, was.Zone, now.Currency, now.Zone)
		}
	}
	return nil
}

// checkAccountStays keeps a revision from erasing an account that has more than pools on record,
// and from giving its manual lines another value.
func (p *proposal) checkAccountStays(key catalog.Key, invoiced map[catalog.Key]catalog.Account) error {
	was := p.History.Account(key, civil.Never)
	_, notFound := p.after.FindAccount(string(key))
	erased := notFound != nil
	if !erased && p.after.Account(key, civil.Never).Currency == was.Currency {
		return nil
	}
	firstScan, err := p.Store.FirstScan(key)
	if err != nil {
		return err
	}
	_, hasManualLines, err := p.Store.FirstManualMonth(key)
	if err != nil {
		return err
	}
	_, hasInvoice := invoiced[key]
	name := catalog.Quote(was.Name.Text)
	if erased && (hasInvoice || firstScan != civil.Never || hasManualLines) {
		return refusal.Invalid.Errorf("account %s has invoices, scans or manual lines, "+
			"so the only revision that lists it cannot be replaced by one that does not", name)
	}
	if hasManualLines {
		return refusal.Invalid.Errorf(
			"account %s has manual lines in %s, so its currency cannot change; add a new account instead", name, was.Currency)
	}
	return nil
}

// replacesConsoleEdits reports whether a log's last revision came from elsewhere, and became the newest catalog.
func replacesConsoleEdits(log catalog.Log) bool {
	last := log[len(log)-1]
	return last.Via != catalog.ViaConsole && log.At(civil.Never).Number == last.Number
}

// discardedEdits lists what the console has changed since the last revision from elsewhere, and this one does not.
func (p *proposal) discardedEdits() []string {
	last := p.drafts[len(p.drafts)-1]
	firstEdit := len(p.Log)
	for firstEdit > 0 && !replacesConsoleEdits(p.Log[:firstEdit]) {
		firstEdit--
	}
	if firstEdit == len(p.Log) || last.At < p.Log.At(civil.Never).At {
		return nil
	}
	beforeEdits := slices.Clone(p.Revisions[:firstEdit])
	for i := range beforeEdits {
		beforeEdits[i].Catalog = p.after.WithCurrentNames(beforeEdits[i].Catalog)
	}
	unedited := catalog.NewHistory(beforeEdits...)
	changesBy := func(c *catalog.Catalog) []string {
		next := catalog.Revision{At: last.At, Catalog: p.after.WithCurrentNames(c)}
		var texts []string
		for _, change := range catalog.Changes(unedited, unedited.With(next), next) {
			texts = append(texts, editsIn(change)...)
		}
		return texts
	}
	edits := changesBy(p.History.At(civil.Never).Catalog)
	kept := changesBy(last.Catalog)
	return slices.DeleteFunc(edits, func(edit string) bool { return slices.Contains(kept, edit) })
}

// editsIn words a change. That of a new pool only sums it up, so its settings and parts are worded too.
func editsIn(change catalog.Change) []string {
	edits := []string{change.Subject + ": " + change.What}
	if !change.IsNewPool {
		return edits
	}
	for _, setting := range change.Settings {
		key := strings.TrimSpace(setting.Key + " " + setting.Qualifier)
		edits = append(edits, change.Subject+": "+key+" "+setting.Value)
	}
	for _, part := range change.Parts() {
		edits = append(edits, editsIn(part)...)
	}
	return edits
}
