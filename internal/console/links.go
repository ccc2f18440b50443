package console

import (
	"maps"
	"net/url"
	"slices"
)

// address is a page with its query.
type address struct {
	Path  string
	Query url.Values
}

// With returns the address with pairs of keys and values set. An empty value takes its key out.
func (a address) With(pairs ...string) string {
	query := url.Values{}
	maps.Copy(query, a.Query)
	query.Del(keptParameter)
	for pair := range slices.Chunk(pairs, 2) {
		key := pair[0]
		value := pair[1]
		if value == "" {
			query.Del(key)
		} else {
			query.Set(key, value)
		}
	}
	link := url.URL{Path: a.Path, RawQuery: query.Encode()}
	return link.String()
}

// href returns a link to a path, with pairs of keys and values as its query.
func href(path string, pairs ...string) string { return address{Path: path}.With(pairs...) }
