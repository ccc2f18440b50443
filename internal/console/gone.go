package console

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/ledger/revisions"
)

// This file keeps what was typed when someone else moves or deletes the item that is being edited.

// formOrSuccessor builds a form. If its item is gone, it builds the form that adds one, with what was typed.
func (e *catalogEdit) formOrSuccessor(build func() (*form, error)) (*form, error) {
	f, err := build()
	missing, ok := errors.AsType[*failure](err)
	if !ok || missing.parameter == "" || len(e.typedFields()) == 0 {
		return f, err
	}
	name := e.query.Get(missing.parameter)
	e.query.Del(missing.parameter)
	successor, successorErr := build()
	if successorErr != nil {
		e.query.Set(missing.parameter, name)
		return nil, err
	}
	successor.goneName = name
	successor.Gone = fmt.Sprintf("Someone has deleted or renamed %s.", catalog.Quote(name))
	return successor, nil
}

// typedAnew turns what was typed into an item's form into the values of the form that adds it again.
func (f *form) typedAnew(typed url.Values) url.Values {
	anew := maps.Clone(typed)
	for _, input := range f.Inputs() {
		switch {
		case anew.Has(wasPrefix + input.Key):
			anew.Del(wasPrefix + input.Key)
		case input.Key == "name":
			anew.Set(input.Key, f.goneName)
		default:
			anew.Set(input.Key, input.Was)
		}
	}
	return anew
}

// typedField is one field of a form that can no longer be shown.
type typedField struct{ Label, Value string }

// typedFields returns the fields that hold something, by the labels that were posted with them.
func (v *visit) typedFields() []typedField {
	typed := v.typedValues()
	var filled []typedField
	for _, labelled := range typed["labelled"] {
		key, label, _ := strings.Cut(labelled, " ")
		if value := strings.Join(typed[key], ", "); value != "" {
			filled = append(filled, typedField{Label: label, Value: value})
		}
	}
	return filled
}

// movedPolicy returns the index of the policy that had a label when the form was opened, and has another since, or -1.
func (e *poolEdit) movedPolicy(queue *catalog.Queue, label string) (int, error) {
	base, _ := strconv.ParseInt(e.typedValues().Get("base"), 10, 64) // What is no number is no revision.
	if base < 1 || base >= int64(len(e.log)) {
		return -1, nil
	}
	before, err := e.policyLabelsIn(base, queue.Name.Key)
	if err != nil {
		return -1, err
	}
	i := slices.Index(before, label)
	if i < 0 || len(before) != len(queue.Policies) || slices.Contains(before, queue.Policies[i].Label()) {
		return -1, nil
	}
	return i, nil
}

func (e *poolEdit) policyLabelsIn(revision int64, queueKey catalog.Key) ([]string, error) {
	text, err := revisions.YAML(e.ctx, e.Ledger, revision)
	if err != nil {
		return nil, err
	}
	document, err := readCatalog(text)
	if err != nil {
		return nil, err
	}
	earlier, err := document.Decode(yamlfile.CurrentDefaults(e.history.Currencies()))
	if err != nil {
		return nil, err
	}
	var labels []string
	for _, pool := range earlier.Pools {
		if queue := pool.Queue(queueKey); pool.Name.Key == e.pool.Name.Key && queue != nil {
			for _, policy := range queue.Policies {
				labels = append(labels, policy.Label())
			}
		}
	}
	return labels, nil
}
