package store

import (
	"encoding/json"
	"fmt"

	"poolmeter/internal/access"
)

// encodeScope returns the text of a column, which is empty for the whole ledger.
func encodeScope(scope access.Scope) (string, error) {
	if scope.IsAll() {
		return "", nil
	}
	text, err := json.Marshal(scope.Names())
	return string(text), err
}

// decodeScope fails on anything that it cannot read, since the empty scope allows the most.
func decodeScope(text string) (access.Scope, error) {
	if text == "" {
		return access.Scope{}, nil
	}
	var names access.Names
	if err := json.Unmarshal([]byte(text), &names); err != nil {
		return access.Scope{}, fmt.Errorf("a stored scope cannot be read: %w", err)
	}
	scope, err := access.ParseScope(names.Teams, names.Accounts, names.Pools)
	if err != nil || scope.IsAll() {
		return access.Scope{}, fmt.Errorf("the stored scope %.100q is not valid", text)
	}
	return scope, nil
}
