// Package auth says who is calling, and what they may do: tokens, sign-ins to the console, and roles.
package auth

import (
	"fmt"

	"poolmeter/internal/access"
	"poolmeter/internal/store"
)

// Role says what a token may do.
type Role = access.Role

// Scope limits a caller to a part of the ledger.
type Scope = access.Scope

// ParseScope reads the names of a scope.
func ParseScope(teams, accounts, pools []string) (Scope, error) {
	return access.ParseScope(teams, accounts, pools)
}

// The roles.
const (
	Read   = access.Read
	Ingest = access.Ingest
	Admin  = access.Admin
)

// Action is something that a caller asks for. A route of the API or the console names its action, and never a role.
type Action int

// The actions.
const (
	View           Action = iota + 1 // read status, costs, invoices, metrics and the catalog, and use the console
	PushFacts                        // send samples, readings and scans
	RetractFacts                     // take an import or a time back
	UploadFiles                      // keep a file in the console, to import or reconcile it
	EditCatalog                      // store a revision
	ControlPools                     // stop a run, or resume a driver
	AddManualLines                   // add a credit or a charge
	CloseInvoices                    // number a month's invoices and freeze them
)

// Role returns the least role that may take the action.
func (a Action) Role() Role {
	switch a {
	case View:
		return Read
	case PushFacts:
		return Ingest
	default:
		return Admin
	}
}

// Principal is a caller of the API or the console. Its role says what it may do, and its scope where.
type Principal struct {
	Name  string
	Role  Role
	Scope Scope
	// Login is how a person is known to the provider of single sign-on. It is empty for a token.
	Login string
}

func principalOf(token *store.Token) *Principal {
	if token == nil {
		return nil
	}
	return &Principal{Name: token.Name, Role: token.Role, Scope: token.Scope}
}

// May reports whether the caller may take an action. An admin may do everything.
func (p *Principal) May(action Action) bool { return p.Role == action.Role() || p.Role == Admin }

// Require is May with the reason for a refusal.
func (p *Principal) Require(action Action) error {
	if p.May(action) {
		return nil
	}
	if p.Login != "" {
		return fmt.Errorf("this needs the role %s, and your groups give you %s", action.Role(), p.Role)
	}
	return fmt.Errorf("this needs a token with the role %s, not %s", action.Role(), p.Role)
}

// Author signs what the caller stores.
func (p *Principal) Author() string {
	switch p.Login {
	case "":
		return "token " + p.Name
	case p.Name:
		return p.Login
	}
	// People can often choose their names, so a name alone proves little.
	return p.Name + " (" + p.Login + ")"
}
