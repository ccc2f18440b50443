package store

import (
	"crypto/sha256"

	"poolmeter/catalog/civil"
)

// FormKey identifies a page of a form, or a post.
type FormKey [sha256.Size]byte

// FormPage is what is kept of one page of a form.
type FormPage struct {
	// Typed is what was last posted from the page, encoded as a query.
	Typed string
	// Status and HTML are set if the page answered a post.
	Status int
	HTML   []byte
}

// FormOutcome is where a post led that made its change.
type FormOutcome struct{ NextPage, Notice string }

// SaveFormTyped stores what was posted from a page, and drops the pages that have expired.
func (t *Tx) SaveFormTyped(page FormKey, typed string, now, expires civil.Instant) error {
	if err := t.exec("DeleteExpiredFormPages", now); err != nil {
		return err
	}
	return t.exec("SaveFormTyped", page[:], typed, expires)
}

// AddFormAnswer stores a page that answers a post.
func (t *Tx) AddFormAnswer(page FormKey, status int, html []byte, expires civil.Instant) error {
	return t.exec("AddFormAnswer", page[:], status, html, expires)
}

// FindFormPage returns the zero value if nothing is kept of a page.
func (t *Tx) FindFormPage(page FormKey, now civil.Instant) (FormPage, error) {
	read := func(scan scanner, p *FormPage) error { return scan(&p.Typed, &p.Status, &p.HTML) }
	found, _, err := first(t, "FindFormPage", read, page[:], now)
	return found, err
}

// ClaimFormPost notes that a post is being carried out. It reports false if an equal one is, or was.
func (t *Tx) ClaimFormPost(post FormKey, now, expires civil.Instant) (claimed bool, err error) {
	if err := t.exec("DeleteExpiredFormPosts", now); err != nil {
		return false, err
	}
	count, err := t.count("ClaimFormPost", post[:], expires)
	return count > 0, err
}

// FindFormOutcome returns the zero value unless a post has made its change.
func (t *Tx) FindFormOutcome(post FormKey) (FormOutcome, error) {
	read := func(scan scanner, o *FormOutcome) error { return scan(&o.NextPage, &o.Notice) }
	outcome, _, err := first(t, "FindFormPost", read, post[:])
	return outcome, err
}

// SettleFormPost stores the outcome of a claimed post.
func (t *Tx) SettleFormPost(post FormKey, outcome FormOutcome, expires civil.Instant) error {
	return t.exec("SettleFormPost", post[:], outcome.NextPage, outcome.Notice, expires)
}

// DeleteFormPost gives up a claim.
func (t *Tx) DeleteFormPost(post FormKey) error { return t.exec("DeleteFormPost", post[:]) }
