package main

import (
	"context"
	"net"
	"slices"

	"poolmeter/catalog/civil"
	"poolmeter/internal/console"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/upkeep"
	"poolmeter/internal/store"
)

const howToGetAToken = "poolmeter token create NAME --role admin"

// tellHowToSignIn helps whoever starts a daemon that nobody could sign in to.
func (a *app) tellHowToSignIn(ctx context.Context, s *service, c *config) error {
	tokens, err := auth.Tokens(ctx, s.ledger)
	if err != nil || c.signOn != nil || slices.ContainsFunc(tokens, canSignIn) {
		return err
	}
	unused, err := upkeep.Unused(ctx, s.ledger)
	if err != nil {
		return err
	}
	// The link makes an admin. So for a ledger with data it goes only to a terminal, and never to a log.
	mayPrintLink := unused || (len(tokens) == 0 && isTerminal(a.stderr))
	if !mayPrintLink || !isLoopback(s.listener.Addr()) {
		s.log.Info("nobody can sign in to the console; to get a token, run on this database: " + howToGetAToken)
		return nil
	}
	link, err := auth.CreateFirstLink(ctx, s.ledger, loginName())
	if err != nil {
		return err
	}
	a.tell("This ledger has no token yet. Open the console with this link, which signs in once, within an hour:\n")
	a.tell("  %s://%s%s\n", s.scheme(), s.listener.Addr(), console.SignInPath(link))
	a.tell("For a sign-in that lasts, run on this database: %s\n", howToGetAToken)
	return nil
}

func canSignIn(token store.Token) bool {
	return token.Role != auth.Ingest && token.Revoked == civil.Never && token.Suspended == civil.Never
}

func isLoopback(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}
