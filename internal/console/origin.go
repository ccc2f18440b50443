package console

import (
	"net/url"
	"slices"
)

// originParameter has the address from which a form was opened.
const originParameter = "opened_from"

func (v *visit) noteOrigin() {
	referrer, err := url.Parse(v.request.Referer())
	if err == nil && referrer.Host == v.request.Host && !referrer.Query().Has(ticketParameter) {
		v.query.Set(originParameter, referrer.RequestURI())
	}
}

// backTo returns a link with the page number, search and date that it had when the form was opened from there.
func (v *visit) backTo(link string) string {
	target, err := url.Parse(link)
	if err != nil {
		return link
	}
	origin, err := url.Parse(v.query.Get(originParameter))
	if err != nil || origin.Path != target.Path {
		return link
	}
	query := origin.Query()
	for key, values := range target.Query() {
		if !slices.Equal(query[key], values) {
			return link
		}
	}
	target.RawQuery = query.Encode()
	return target.String()
}
