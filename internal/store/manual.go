package store

import (
	"math/big"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
)

// ManualLines returns those of an account's month, in the order added.
func (t *Tx) ManualLines(account catalog.Key, month civil.Month) ([]invoice.ManualEntry, error) {
	return query(t, "ManualLines", func(scan scanner, entry *invoice.ManualEntry) error {
		var amount, team string
		if err := scan(&amount, &team, &entry.Reason, &entry.Author, &entry.Added); err != nil {
			return err
		}
		entry.Team = catalog.NameOf(team)
		entry.Amount = new(big.Rat)
		return entry.Amount.UnmarshalText([]byte(amount))
	}, account, month.String())
}

// FirstManualMonth returns the first month in which an account has a manual line.
func (t *Tx) FirstManualMonth(account catalog.Key) (month civil.Month, found bool, err error) {
	return first(t, "FirstManualMonth", scanMonth, account)
}

// TeamsOfScansAndManualLines returns the teams that an account has in either.
func (t *Tx) TeamsOfScansAndManualLines(account catalog.Key) ([]catalog.Name, error) {
	return query(t, "TeamsOfScansAndManualLines", func(scan scanner, team *catalog.Name) error {
		var text string
		err := scan(&text)
		*team = catalog.NameOf(text)
		return err
	}, account)
}

// AddManualLine stores a manual line.
func (t *Tx) AddManualLine(account catalog.Key, month civil.Month, amount money.Amount, note invoice.ManualNote) error {
	t.NoteAccountChange(account, civil.Always)
	return t.exec("AddManualLine", account, month.String(), amount.String(),
		note.Team.Text, note.Reason, note.Author, note.Added)
}
