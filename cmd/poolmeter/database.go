package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"poolmeter/catalog"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
	"poolmeter/scheduler"
)

const defaultDatabase = "poolmeter.db"

func (a *app) location() string { return cmp.Or(a.db, os.Getenv("POOLMETER_DB"), defaultDatabase) }

// open opens a database that exists.
func (a *app) open(ctx context.Context) (*ledger.Ledger, error) {
	l, err := a.adopt(store.Open(ctx, a.location(), false))
	if errors.Is(err, store.ErrNoDatabase) {
		return nil, fmt.Errorf("%w; apply creates one, and --db or POOLMETER_DB names another", err)
	}
	return l, err
}

// create opens the database, and makes it first if need be.
func (a *app) create(ctx context.Context) (*ledger.Ledger, error) {
	l, err := a.adopt(store.Open(ctx, a.location(), true))
	if err == nil && a.store.Created {
		a.tell("Created the database %s.", a.location())
	}
	return l, err
}

func (a *app) adopt(s *store.Store, err error) (*ledger.Ledger, error) {
	if err != nil {
		return nil, err
	}
	s.OnBusy = sync.OnceFunc(func() { a.tell("Waiting for another process that is writing to the database.") })
	a.store = s
	return ledger.New(s, a.clock), nil
}

func (a *app) close() error {
	if a.store == nil {
		return nil
	}
	s := a.store
	a.store = nil
	return s.Close()
}

// openPlan opens the database and finds a pool in it.
func (a *app) openPlan(ctx context.Context, pool string) (*ledger.Ledger, scheduler.Plan, error) {
	l, err := a.open(ctx)
	if err != nil {
		return nil, scheduler.Plan{}, err
	}
	plan, err := l.Plan(ctx, pool)
	return l, plan, err
}

// openCatalog opens the database and reads the catalog's history.
func (a *app) openCatalog(ctx context.Context) (*ledger.Ledger, *catalog.History, error) {
	l, err := a.open(ctx)
	if err != nil {
		return nil, nil, err
	}
	history, err := l.Catalog(ctx)
	return l, history, err
}
