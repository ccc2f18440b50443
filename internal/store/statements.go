package store

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/internal/fleet/notice"
)

// AwaitStatement notes that a statement is to be mailed once it is final, unless it was given up.
func (t *Tx) AwaitStatement(of notice.TeamMonth) error {
	return t.exec("AwaitStatement", of.Team.Key, of.Month.String(), of.Team.Text)
}

// AwaitedStatements returns those that are not settled, by month and team.
func (t *Tx) AwaitedStatements() ([]notice.TeamMonth, error) {
	return query(t, "AwaitedStatements", func(scan scanner, of *notice.TeamMonth) error {
		var team, month string
		if err := scan(&team, &month); err != nil {
			return err
		}
		return parseTeamMonth(team, month, of)
	})
}

func parseTeamMonth(team, month string, into *notice.TeamMonth) (err error) {
	into.Team = catalog.NameOf(team)
	into.Month, err = civil.ParseMonth(month)
	return err
}

// EndStatementWait reports whether a statement was awaited. A later close can have it awaited again.
func (t *Tx) EndStatementWait(of notice.TeamMonth) (bool, error) {
	ended, err := t.count("EndStatementWait", of.Team.Key, of.Month.String())
	return ended > 0, err
}

// GiveUpStatement ends the wait for a statement for good, and reports whether there was one.
func (t *Tx) GiveUpStatement(of notice.TeamMonth) (bool, error) {
	settled, err := t.count("GiveUpStatement", of.Team.Key, of.Month.String())
	return settled > 0, err
}

// NoteStatementMailed records that a mail server has taken a statement.
func (t *Tx) NoteStatementMailed(of notice.TeamMonth) error {
	return t.exec("NoteStatementMailed", of.Team.Key, of.Month.String())
}

// WasStatementMailed reports whether that was ever recorded.
func (t *Tx) WasStatementMailed(of notice.TeamMonth) (bool, error) {
	_, found, err := value[int64](t, "WasStatementMailed", of.Team.Key, of.Month.String())
	return found, err
}

// ReleaseStatementNotices makes a statement's notices due, and returns how many it has.
func (t *Tx) ReleaseStatementNotices(of notice.TeamMonth) (int64, error) {
	return t.count("ReleaseStatementNotices", of.Team.Key, of.Month.String())
}

// DeleteStatementNotices takes a statement out of the outbox, and returns how many notices it had.
func (t *Tx) DeleteStatementNotices(of notice.TeamMonth) (int64, error) {
	return t.count("DeleteStatementNotices", of.Team.Key, of.Month.String())
}

// UnsentStatements returns the notices of statements that are held or were rejected.
func (t *Tx) UnsentStatements() ([]fleet.UnsentStatement, error) {
	return query(t, "UnsentStatements", func(scan scanner, unsent *fleet.UnsentStatement) error {
		var team, channel string
		err := scan(&team, &unsent.Month, &channel, &unsent.Held, &unsent.Cause)
		unsent.Team = catalog.NameOf(team)
		unsent.Channel = catalog.NameOf(channel)
		return err
	})
}
