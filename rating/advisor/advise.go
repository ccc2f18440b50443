package advisor

import (
	"errors"

	"poolmeter/rating"
)

// ErrNoAdvice is the refusal when nothing at all can be advised.
var ErrNoAdvice = errors.New("there is nothing to advise on")

// Advise reviews the pools of a request. The searches are not built yet.
func Advise(*rating.Records, Request) ([]*Advice, error) { return nil, ErrNoAdvice }
