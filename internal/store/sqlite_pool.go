package store

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// maxIdleSQLiteConnections is how many of a pool's connections stay open between transactions.
const maxIdleSQLiteConnections = 4

// sqliteConnection keeps its statements from one transaction to the next. database/sql prepares them anew for each,
// which takes SQLite longer than to run most of them.
type sqliteConnection struct {
	conn       *sql.Conn
	statements preparedStatements
}

func (c *sqliteConnection) close() error {
	var failures []error
	for _, prepared := range c.statements.byText {
		failures = append(failures, prepared.Close())
	}
	return errors.Join(append(failures, c.conn.Close())...)
}

// sqlitePool lends connections. It is safe for concurrent use.
type sqlitePool struct {
	db *sql.DB
	// maxIdle is zero for a database in memory, whose one connection db must pass from user to user.
	maxIdle int

	lock sync.Mutex
	idle []*sqliteConnection
}

func (p *sqlitePool) take(ctx context.Context) (*sqliteConnection, error) {
	if idle := p.takeIdle(); idle != nil {
		return idle, nil
	}
	conn, err := p.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	return &sqliteConnection{conn: conn, statements: preparedStatements{prepare: conn.PrepareContext}}, nil
}

func (p *sqlitePool) takeIdle() *sqliteConnection {
	p.lock.Lock()
	defer p.lock.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return nil
	}
	idle := p.idle[last]
	p.idle = p.idle[:last]
	return idle
}

// giveBack takes a connection that is in no transaction.
func (p *sqlitePool) giveBack(c *sqliteConnection) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if len(p.idle) < p.maxIdle {
		p.idle = append(p.idle, c)
		return
	}
	_ = c.close() // Its work has been committed or rolled back.
}

func (p *sqlitePool) close() error {
	p.lock.Lock()
	defer p.lock.Unlock()
	var failures []error
	for _, idle := range p.idle {
		failures = append(failures, idle.close())
	}
	p.idle = nil
	p.maxIdle = 0
	return errors.Join(append(failures, p.db.Close())...)
}
