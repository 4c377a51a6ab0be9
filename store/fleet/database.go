package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// The lock is for members that start together, whose CREATEs would otherwise collide.
const schema = `
SELECT pg_advisory_xact_lock(hashtext('bdsl_members'));
CREATE TABLE IF NOT EXISTS bdsl_members (
	id        text PRIMARY KEY,
	name      text NOT NULL,
	withdrawn boolean NOT NULL DEFAULT false,
	changed   timestamptz NOT NULL DEFAULT now(),
	digest    text NOT NULL,
	tallies   text NOT NULL CHECK (octet_length(tallies) <= 64 * 1024 * 1024)
)`

const undefinedTable = "42P01"

// A Database is a fleet's PostgreSQL. It connects when it is used, and is for one goroutine.
type Database struct {
	config *pgx.ConnConfig
	conn   *pgx.Conn
}

// A Member is a daemon that has joined a fleet.
type Member struct {
	ID        string    `json:"id"`
	Name      string    `json:"name,omitempty"`
	Withdrawn bool      `json:"withdrawn,omitempty"`
	Changed   time.Time `json:"changed"`
	digest    string
}

// Open checks the form of url.
func Open(url string) (*Database, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// Not pgx's message, which may quote the password.
		return nil, errors.New("the fleet's address is not a usable PostgreSQL URL, such as postgres://USER@HOST/DATABASE")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // no prepared statements, which a connection pooler would lose
	return &Database{config: config}, nil
}

// Close drops the connection. The next use makes another.
func (d *Database) Close() {
	if d.conn != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = d.conn.Close(ctx)
		d.conn = nil
	}
}

// Members lists the members by id. It creates the table if there is none.
func (d *Database) Members(ctx context.Context) (members []Member, err error) {
	if d.conn == nil {
		if d.conn, err = pgx.ConnectConfig(ctx, d.config); err != nil {
			return nil, err
		}
	}
	rows, _ := d.conn.Query(ctx, `SELECT id, name, withdrawn, changed, digest FROM bdsl_members ORDER BY id`)
	members, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (m Member, err error) {
		err = row.Scan(&m.ID, &m.Name, &m.Withdrawn, &m.Changed, &m.digest)
		return m, err
	})
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == undefinedTable {
		_, err = d.conn.Exec(ctx, schema)
	}
	return members, err
}

// SetWithdrawn erases a member's counts and keeps it from sharing, or lets it share again.
// The member is given by its id, or by a name that no other has.
func (d *Database) SetWithdrawn(ctx context.Context, member string, withdrawn bool) error {
	members, err := d.Members(ctx)
	if err != nil {
		return err
	}
	var ids []string
	for _, m := range members {
		if m.ID == member || m.Name == member && member != "" {
			ids = append(ids, m.ID)
		}
	}
	switch {
	case len(ids) == 0:
		return fmt.Errorf("the fleet has no member %q", member)
	case len(ids) > 1:
		return fmt.Errorf("%d members are called %q; give one's id", len(ids), member)
	}
	_, err = d.conn.Exec(ctx, `UPDATE bdsl_members SET withdrawn = $2, digest = '', tallies = '[]', changed = now() WHERE id = $1 AND withdrawn != $2`, ids[0], withdrawn)
	return err
}

func (d *Database) put(ctx context.Context, id, name string, tallies []byte) error {
	_, err := d.conn.Exec(ctx, `INSERT INTO bdsl_members AS m (id, name, digest, tallies) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET name = $2, digest = $3, tallies = $4, changed = now() WHERE NOT m.withdrawn`, id, name, digest(tallies), string(tallies))
	return err
}

func (d *Database) get(ctx context.Context, id string) (tallies []byte, digest string, err error) {
	err = d.conn.QueryRow(ctx, `SELECT tallies, digest FROM bdsl_members WHERE id = $1`, id).Scan(&tallies, &digest)
	return tallies, digest, err
}
