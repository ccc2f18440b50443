package console

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

const rowsPerPage = 25

// address is a page with its query.
type address struct {
	Path  string
	Query url.Values
}

// With returns the address with pairs of keys and values set. An empty value takes its key out.
func (a address) With(pairs ...string) string { return a.At(a.Path, pairs...) }

// At is With for another path.
func (a address) At(path string, pairs ...string) string {
	query := url.Values{}
	maps.Copy(query, a.Query)
	query.Del("done")
	for pair := range slices.Chunk(pairs, 2) {
		if query.Set(pair[0], pair[1]); pair[1] == "" {
			query.Del(pair[0])
		}
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

func href(path string, pairs ...string) string { return address{}.At(path, pairs...) }

// paged is one page of a list.
type paged[T any] struct {
	Rows               []T
	First, Last, Total int64 // the first two count from 1
	Previous, Next     string
}

// pageOf cuts out the page that a key of the query asks for. The key is also the list's anchor.
func pageOf[T any](v *visit, key string, size int, all []T) paged[T] {
	number, _ := strconv.Atoi(v.query.Get(key))
	number = max(1, min(number, (len(all)+size-1)/size))
	from, to := (number-1)*size, min(number*size, len(all))
	p, here := paged[T]{Rows: all[from:to], First: int64(from + 1), Last: int64(to), Total: int64(len(all))}, address{v.r.URL.Path, v.query}
	if from > 0 {
		p.Previous = here.With(key, strconv.Itoa(number-1)) + "#" + key
	}
	if to < len(all) {
		p.Next = here.With(key, strconv.Itoa(number+1)) + "#" + key
	}
	return p
}

// search keeps the items whose text holds what the search box does, compared as names are.
func search[T any](v *visit, all []T, text func(T) string) []T {
	wanted := string(catalog.NameOf(v.query.Get("q")).Key)
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool {
		return wanted != "" && !strings.Contains(string(catalog.NameOf(text(item)).Key), wanted)
	})
}

func newestFirst[S ~[]T, T any](items S) []T {
	reversed := slices.Clone(items)
	slices.Reverse(reversed)
	return reversed
}

// date reads a date from the query. Far-off ones are refused, since a plan is worked out up to them.
func (v *visit) date(key string, fallback civil.Date) (civil.Date, error) {
	text := v.query.Get(key)
	if text == "" {
		return fallback, nil
	}
	date, err := civil.ParseDate(text, civil.UnknownOrder)
	if err != nil {
		return 0, &failure{http.StatusBadRequest, fmt.Errorf("the date %s %w", catalog.Quote(text), err)}
	} else if date < civil.UTC.Date(civil.Earliest) || date > civil.UTC.Date(v.now)+100*366 {
		return 0, &failure{http.StatusBadRequest, fmt.Errorf("the date %s is before 1990, or over a century away", date)}
	}
	return date, nil
}
