package store

import (
	"encoding/json"

	"poolmeter/internal/fleet"
)

// The names of the documents that a review leaves.
const (
	figuresDocument  = "figures"
	countersDocument = "counters"
)

// Figures are empty before the first review.
func (t *Tx) Figures() (fleet.Figures, error) {
	return reviewDocument[fleet.Figures](t, figuresDocument)
}

// CostCounters are empty before the first review.
func (t *Tx) CostCounters() (fleet.CostCounters, error) {
	return reviewDocument[fleet.CostCounters](t, countersDocument)
}

// PutFigures replaces what the last review left.
func (t *Tx) PutFigures(figures fleet.Figures, counters fleet.CostCounters) error {
	if err := putReviewDocument(t, figuresDocument, figures); err != nil {
		return err
	}
	return putReviewDocument(t, countersDocument, counters)
}

func reviewDocument[T any](t *Tx, name string) (T, error) {
	var document T
	text, found, err := value[string](t, "ReviewDocument", name)
	if !found {
		return document, err
	}
	err = json.Unmarshal([]byte(text), &document)
	return document, err
}

func putReviewDocument[T any](t *Tx, name string, document T) error {
	text, err := json.Marshal(document)
	if err != nil {
		return err
	}
	return t.exec("PutReviewDocument", name, string(text))
}
