package advisor

import (
	"cmp"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/refusal"
)

// Writable reports whether the piece changes the catalog.
func (p *Piece) Writable() bool { return p.edit != nil }

// Piece returns the advice on a topic, or nil.
func (a *Advice) Piece(topic Topic) *Piece {
	switch {
	case topic == OnSubscription && a.Subscription != nil:
		return &a.Subscription.Piece
	case topic == OnSchedules && a.Schedules != nil:
		return &a.Schedules.Piece
	case topic == OnPolicies && a.Policies != nil:
		return &a.Policies.Piece
	case topic == OnPackage && a.Package != nil:
		return &a.Package.Piece
	}
	return nil
}

// Reshaping returns the advice on schedules or on policies, whichever sizes the pool. It may be nil.
func (a *Advice) Reshaping() *Reshaping { return cmp.Or(a.Schedules, a.Policies) }

// Recommended returns the pool's one recommendation, which may be to keep what it has. It is nil without any advice.
func (a *Advice) Recommended() *Piece {
	reshaping := a.Reshaping()
	switch {
	case reshaping != nil && (!reshaping.Keep || !reshaping.CurrentHolds):
		// It chooses the subscription too. And where use does not fit, no saving comes before that.
		return &reshaping.Piece
	case a.Subscription != nil && a.Subscription.Writable():
		return &a.Subscription.Piece
	case a.Package != nil && !a.Package.Keep:
		return &a.Package.Piece
	case reshaping != nil:
		return &reshaping.Piece
	}
	return cmp.Or(a.Piece(OnSubscription), a.Piece(OnPackage))
}

// marked returns an edit that also notes in the catalog that the pool follows advice, and what that promised.
func (s *study) marked(edit func(*yamlfile.Editor), coverPercent catalog.Decimal) func(*yamlfile.Editor) {
	fields := []yamlfile.Field{{Key: "usage_until", Value: yamlfile.Literal(s.newest.Zone.Date(s.span.To - 1).String())}}
	if coverPercent > 0 {
		fields = append(fields, yamlfile.Field{Key: "cover", Value: yamlfile.Literal(coverPercent.String())})
	}
	return func(editor *yamlfile.Editor) {
		edit(editor)
		editor.Set(s.poolLocation().Key("advised"), yamlfile.Fields(fields...))
	}
}

// Catalog returns the newest catalog with some pieces followed, at most one for each pool.
// It refuses a result that would not be a valid catalog at Now.
func (r *Review) Catalog(pieces ...*Piece) (string, error) {
	if !slices.ContainsFunc(pieces, (*Piece).Writable) {
		return r.BaseYAML, nil
	}
	editor := yamlfile.Edit(r.BaseYAML)
	for _, piece := range pieces {
		if piece.Writable() {
			piece.edit(editor)
		}
	}
	text, err := editor.Text()
	if err != nil {
		return "", err
	}
	document, err := yamlfile.Read("the advised catalog", strings.NewReader(text))
	if err != nil {
		return "", err
	}
	if _, err := document.Check(r.Now, r.Currencies); err != nil {
		return "", refusal.Invalid.Errorf("the advice does not suit the pool as it is now: %w", err)
	}
	return text, nil
}
