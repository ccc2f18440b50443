package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/access"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/store"
)

func (a *app) token() *cobra.Command {
	return parent("token", "Manage the tokens that the daemon accepts",
		a.tokenCreate(), a.tokenList(), a.tokenRevoke(), a.tokenResume())
}

func (a *app) tokenCreate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "create NAME --role ROLE",
		Short: "Create a token",
		Long: "Prints a new token alone on standard output. Only its hash is stored, so it cannot be shown again.\n" +
			"Without --team, --account or --pool, it holds for the whole ledger.",
		Example: "  poolmeter token create prometheus --role read > prometheus.token\n" +
			"  poolmeter token create bi-lead --role read --team bi\n" +
			"  poolmeter token create etl-collector --role ingest --pool etl",
		Args: cobra.ExactArgs(1),
	}
	role := newChoiceFlag(cmd, "role", "what the token may do", auth.Read, auth.Ingest, auth.Admin)
	require(cmd, "role")
	teams := cmd.Flags().StringArray("team", nil, "with the role read: a `team` whose costs it sees; may be repeated")
	accounts := cmd.Flags().StringArray("account", nil, "an `account` that it reads or writes to; may be repeated")
	pools := cmd.Flags().StringArray("pool", nil, "with the role ingest: a `pool` that it writes to; may be repeated")
	return a.viewing(a.signed(cmd), func(cmd *cobra.Command, args []string) (report.View, error) {
		name, err := catalog.ParseName(args[0])
		if err != nil {
			return nil, fmt.Errorf("the name %s %w", catalog.Quote(args[0]), err)
		}
		scope, err := access.ParseScope(*teams, *accounts, *pools)
		if err != nil {
			return nil, err
		}
		if err := scope.Check(role.value); err != nil {
			return nil, err
		}
		l, err := a.create(cmd.Context())
		if err != nil {
			return nil, err
		}
		if err := billing.CheckScope(cmd.Context(), l, scope); err != nil {
			return nil, err
		}
		secret, err := auth.CreateScopedToken(cmd.Context(), l, name, role.value, scope, a.author)
		if err != nil {
			return nil, err
		}
		return newToken{Name: name.Text, Role: role.value, Names: scope.Names(), Token: secret}, nil
	})
}

type newToken struct {
	Name string    `json:"name"`
	Role auth.Role `json:"role"`
	access.Names
	Token string `json:"token"`
}

func (t newToken) Text() string { return t.Token + "\n" }

func (a *app) tokenList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the tokens, without their secrets"}
	return a.viewing(cmd, func(cmd *cobra.Command, _ []string) (report.View, error) {
		l, history, err := a.openCatalog(cmd.Context())
		if err != nil {
			return nil, err
		}
		tokens, err := auth.Tokens(cmd.Context(), l)
		if err != nil {
			return nil, err
		}
		return newTokenList(tokens, history.Zone()), nil
	})
}

type listedToken struct {
	Name string    `json:"name"`
	Role auth.Role `json:"role"`
	access.Names
	Author    string      `json:"author"`
	Created   report.Time `json:"created"`
	Revoked   report.Time `json:"revoked"`
	Suspended report.Time `json:"suspended"`

	scope access.Scope
}

type tokenList []listedToken

func newTokenList(tokens []store.Token, zone *civil.Zone) tokenList {
	list := tokenList{}
	for _, token := range tokens {
		list = append(list, listedToken{
			Name:      token.Name,
			Role:      token.Role,
			Names:     token.Scope.Names(),
			scope:     token.Scope,
			Author:    token.Author,
			Created:   report.Time{At: token.Created, Zone: zone},
			Revoked:   report.Time{At: token.Revoked, Zone: zone},
			Suspended: report.Time{At: token.Suspended, Zone: zone},
		})
	}
	return list
}

func (list tokenList) Text() string {
	if len(list) == 0 {
		return "There are no tokens; token create makes one.\n"
	}
	var rows [][]string
	for _, t := range list {
		rows = append(rows, []string{
			t.Name, string(t.Role), t.scope.String(), t.Author,
			t.Created.String(), t.Revoked.String(), t.Suspended.String(),
		})
	}
	createdHeader := fmt.Sprintf("Created (%s)", list[0].Created.Zone)
	var page report.Page
	page.Table([]string{"Name", "Role", "Limited to", "By", createdHeader, "Revoked", "Suspended"}, rows)
	return page.String()
}

func (a *app) tokenRevoke() *cobra.Command {
	return &cobra.Command{
		Use:   "revoke NAME",
		Short: "Revoke a token, in running daemons too",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			l, err := a.open(cmd.Context())
			if err != nil {
				return err
			}
			if err := auth.RevokeToken(cmd.Context(), l, args[0]); err != nil {
				return err
			}
			a.tell("Revoked the token %s.", catalog.Quote(args[0]))
			return nil
		},
	}
}

func (a *app) tokenResume() *cobra.Command {
	return &cobra.Command{
		Use:   "resume NAME",
		Short: "Let a token that a restore has suspended work again",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			l, err := a.open(cmd.Context())
			if err != nil {
				return err
			}
			if err := auth.ResumeToken(cmd.Context(), l, args[0]); err != nil {
				return err
			}
			a.tell("The token %s works again.", catalog.Quote(args[0]))
			return nil
		},
	}
}
