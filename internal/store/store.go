// Package store is the database, and nothing else. The rules of what is written when are in package ledger.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	schema "poolmeter/sql"
)

// Store is an open database.
type Store struct {
	db      *sql.DB
	queries map[string]string
	// writing lets this process's writers queue up in order, instead of polling for the database's lock.
	writing chan struct{}

	// Created is true if opening the database made it.
	Created bool
	// OnBusy, if set, is called when a write starts to wait for another process.
	OnBusy func()
}

func newStore(db *sql.DB) (*Store, error) {
	queries, err := schema.Queries()
	return &Store{db: db, queries: queries, writing: make(chan struct{}, 1)}, err
}

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// Read runs fn on a consistent snapshot. It never waits for a writer.
func (s *Store) Read(ctx context.Context, fn func(*Tx) error) error {
	tx, err := s.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return fmt.Errorf("reading the database: %w", err)
	}
	return s.run(ctx, tx, fn)
}

// Write runs fn as the only writer, and makes its work durable unless it fails. It waits out other writers.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) error {
	select {
	case s.writing <- struct{}{}:
		defer func() { <-s.writing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	tx, err := s.db.BeginTx(ctx, nil)
	if isBusy(err) && s.OnBusy != nil {
		s.OnBusy()
	}
	for isBusy(err) {
		time.Sleep(10 * time.Millisecond)
		tx, err = s.db.BeginTx(ctx, nil)
	}
	if err != nil {
		return fmt.Errorf("writing to the database: %w", err)
	}
	return s.run(ctx, tx, fn)
}

func (s *Store) run(ctx context.Context, tx *sql.Tx, fn func(*Tx) error) error {
	defer func() { _ = tx.Rollback() }() // After a commit it does nothing.
	if err := fn(&Tx{ctx: ctx, tx: tx, queries: s.queries, prepared: map[string]*sql.Stmt{}}); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return fmt.Errorf("committing to the database: %w", errors.Join(err, ctx.Err()))
	}
	return nil
}
