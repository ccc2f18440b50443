package console

import (
	"net/http"
	"strings"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/refusal"
	"poolmeter/rating/invoice"
)

// maxTeamsToConfirm keeps the button in reach. The teams that are left out are checked too.
const maxTeamsToConfirm = 25

// closePage asks before an invoice is closed.
type closePage struct {
	invoiceFrame
	Teams      []teamToConfirm
	MoreTeams  int
	OpenMonths []monthLink
	Doubts     []string
	// Forced is whether the box was ticked that closes the month early.
	Forced  bool
	Refusal string
}

type teamToConfirm struct {
	teamRow
	// ShownBefore is the amount on the page that was posted, if it differs.
	ShownBefore string
}

// Field is the name under which the team's amount is posted back.
func (t teamToConfirm) Field() string { return "team:" + string(t.Team.Key) }

func (v *visit) closeMonth() error {
	draft, err := v.askedInvoice(billing.InvoiceQuery{})
	if err != nil {
		return err
	}
	back := invoiceLink(draft, "/invoice")
	if draft.Closed() {
		return v.redirect(back)
	}
	if !v.isPost() {
		return v.askToClose(draft, nil)
	}
	refused := v.issue(draft)
	if refused == nil {
		return v.finish(back, "The invoice is closed.")
	}
	if isServerFault(refused) {
		return refused
	}
	// The draft may have changed while it was being closed.
	draft, err = v.askedInvoice(billing.InvoiceQuery{})
	if err != nil {
		return err
	}
	return v.askToClose(draft, refused)
}

func (v *visit) issue(draft *invoice.Invoice) error {
	issued, closedBefore, err := billing.Close(v.ctx, v.Ledger, billing.CloseRequest{
		Month:       draft.Month,
		Account:     draft.Account.Name.Text,
		Author:      v.caller.Author(),
		Force:       v.request.PostForm.Has("force"),
		Fingerprint: new(v.posted("shown")),
	})
	if err != nil {
		return err
	}
	if len(issued) == 0 && len(closedBefore) == 0 {
		return refusal.Invalid.Errorf("an invoice with no line is not issued")
	}
	return nil
}

func (v *visit) askToClose(draft *invoice.Invoice, refused error) error {
	p := closePage{invoiceFrame: v.invoiceFrame(draft), Forced: v.request.PostForm.Has("force")}
	p.Title = "Close " + monthName(draft.Month)
	p.Teams = v.teamsToConfirm(draft)
	p.MoreTeams = len(draft.Teams) - len(p.Teams)

	open, err := billing.OpenMonthsBefore(v.ctx, v.Ledger, draft)
	if err != nil {
		return err
	}
	for _, month := range open {
		p.OpenMonths = append(p.OpenMonths, p.linkToMonth(month))
	}
	doubts, err := billing.Doubts(v.ctx, v.Ledger, draft.Month, draft.Account.Name.Text)
	if err != nil {
		return err
	}
	for _, doubt := range doubts {
		p.Doubts = append(p.Doubts, doubt.Message)
	}
	status := http.StatusOK
	if refused != nil {
		status, p.Refusal = v.explain(refused)
	}
	return v.show(status, "close", p)
}

func (v *visit) teamsToConfirm(draft *invoice.Invoice) []teamToConfirm {
	rows := teamRows(draft)
	teams := make([]teamToConfirm, min(len(rows), maxTeamsToConfirm))
	for i := range teams {
		teams[i].teamRow = rows[i]
		shown := strings.TrimSpace(v.request.PostForm.Get(teams[i].Field()))
		if shown != amount(rows[i].Amount) {
			teams[i].ShownBefore = shown
		}
	}
	return teams
}

// monthLink leads to another month's invoice of the same account.
type monthLink struct {
	Month civil.Month
	Link  string
}

func (p invoiceFrame) linkToMonth(month civil.Month) monthLink {
	link := href("/invoice", "account", p.Invoice.Account.Name.Text, "month", month.String())
	return monthLink{Month: month, Link: link}
}
