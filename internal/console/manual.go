package console

import (
	"net/http"
	"net/url"
	"strconv"

	"poolmeter/catalog"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/refusal"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
)

// manualPage is the form for a credit or a charge, or its review.
type manualPage struct {
	invoiceFrame
	Kind                 invoice.ManualKind
	Amount, Reason, Team *field
	// AsksIfNewTeam shows the box whose state is NewTeam.
	AsksIfNewTeam, NewTeam bool
	Refusal                string
	Review                 *billing.ManualReview
}

// Fields are in the order of the form.
func (p *manualPage) Fields() fields { return fields{p.Reason, p.Amount, p.Team} }

// LineAmount is the reviewed amount, with its sign on the invoice.
func (p *manualPage) LineAmount() money.Amount {
	return money.Round(p.Review.Entry.Amount, p.Invoice.Account.Currency)
}

// offersManualLines reports whether to link to the form.
func (v *visit) offersManualLines(inv *invoice.Invoice) bool {
	hasBegun := inv.Account.Zone.Month(inv.Month).From <= v.now
	return v.caller.May(auth.AddManualLines) && hasBegun && !inv.Closed()
}

// addManualLine takes a credit or a charge through its steps: fill in, review, add.
func addManualLine(kind invoice.ManualKind) handler {
	return func(v *visit) error {
		draft, err := v.askedInvoice(billing.InvoiceQuery{})
		if err != nil {
			return err
		}
		p := v.manualPage(draft, kind, v.typedValues())
		if !v.isPost() || v.posted("step") == "edit" {
			p.Reason.Focus = true
			return v.show(http.StatusOK, "manual", p)
		}
		return v.reviewOrAdd(p)
	}
}

func (v *visit) manualPage(draft *invoice.Invoice, kind invoice.ManualKind, typed url.Values) *manualPage {
	p := &manualPage{
		invoiceFrame: v.invoiceFrame(draft),
		Kind:         kind,
		Reason:       &field{Key: "reason", Label: "Reason", Kind: textField, Hint: "The invoice shows this text."},
		Amount: &field{
			Key: "amount", Label: "Amount", Unit: draft.Account.Currency.Code, Kind: numberField,
			Hint: "Above zero, and before tax.",
		},
		Team:    &field{Key: "team", Label: "Team", Kind: textField, Optional: true, Hint: "Whose chargeback it goes to."},
		NewTeam: typed.Has("new_team"),
	}
	p.Title = "Add a " + string(kind)
	p.AsksIfNewTeam = p.NewTeam
	for _, input := range p.Fields() {
		input.read(typed)
	}
	return p
}

func (v *visit) reviewOrAdd(p *manualPage) error {
	amount, err := p.Kind.ParseTypedAmount(p.Amount.Value, p.Invoice.Account.Currency)
	if err != nil {
		p.Amount.Problems = []string{err.Error()}
		p.Amount.Focus = true
		return v.show(http.StatusUnprocessableEntity, "manual", p)
	}
	note := invoice.ManualNote{Reason: p.Reason.Value, Author: v.caller.Author(), Team: catalog.NameOf(p.Team.Value)}
	request := billing.ManualRequest{
		Account: p.Invoice.Account.Name.Text,
		Month:   p.Invoice.Month,
		Entry:   invoice.ManualEntry{Amount: amount, ManualNote: note},
		NewTeam: p.NewTeam,
	}
	review, err := billing.ReviewManual(v.ctx, v.Ledger, request)
	if err != nil {
		return v.refuseManual(p, err)
	}
	if v.posted("step") != "apply" {
		p.Review = review
		return v.show(http.StatusOK, "manual", p)
	}
	// If the same line has come since the review, the user has not been warned of it.
	if v.posted("shown") != strconv.Itoa(review.EqualLines) {
		p.Review = review
		return v.show(http.StatusConflict, "manual", p)
	}
	if _, err := billing.AddManual(v.ctx, v.Ledger, request); err != nil {
		return v.refuseManual(p, err)
	}
	return v.finish(p.Link("/invoice"), "The "+string(p.Kind)+" is added.")
}

func (v *visit) refuseManual(p *manualPage, err error) error {
	if isServerFault(err) {
		return err
	}
	status, message := v.explain(err)
	refused, _ := refusal.As(err)
	for _, remedy := range refused.Remedies {
		if remedy.Option == refusal.NewTeam {
			p.AsksIfNewTeam = true
			p.Team.Problems = []string{message}
			p.Team.Focus = true
			return v.show(status, "manual", p)
		}
	}
	p.Refusal = message
	return v.show(status, "manual", p)
}
