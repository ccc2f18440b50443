package console

import (
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger/status"
)

// alert is a condition as the overview shows it. Its link may be empty.
type alert struct{ Tone, Text, Link string }

var severityTones = map[fleet.Severity]string{fleet.Critical: "bad", fleet.Warning: "warn", fleet.Info: "plain"}

// alerts lists what needs attention, the worst first.
func (v *visit) alerts(current *fleet.Status) ([]alert, error) {
	if !current.DaemonAtWork() {
		// The monitor leaves it to the daemon to go through the costs.
		reviewed, err := status.Current(v.ctx, v.Ledger)
		if err != nil {
			return nil, err
		}
		current = reviewed
	}
	var alerts []alert
	for _, condition := range current.Conditions {
		tone := severityTones[condition.Severity()]
		link := subjectLink(condition.Subject)
		if team := condition.BudgetedTeam(); team.Key != "" {
			link = teamLink(team.Text)
		}
		alerts = append(alerts, alert{Tone: tone, Text: condition.Message, Link: link})
	}
	return alerts, nil
}

// subjectLink leads to a subject's pool, or else to its account's invoices.
func subjectLink(subject fleet.Subject) string {
	switch {
	case subject.Pool.Key != "":
		return href("/pool", "pool", subject.Pool.Text)
	case subject.Account.Key != "":
		return href("/invoices", "q", subject.Account.Text)
	}
	return ""
}
