package store

import (
	"database/sql"
)

// Rows are read a page at a time. A reader that paused in mid-query would keep the log from starting over.
const rowsPerPage = 256

// collect reads all that a query returned.
func collect[T any](rows *sql.Rows, err error, scan func(*sql.Rows) (T, error)) ([]T, error) {
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return all, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}

// yieldPage reports whether another page is wanted, and may exist.
func yieldPage[T any](page []T, err error, yield func(*T, error) bool) bool {
	for i := range page {
		if !yield(&page[i], nil) {
			return false
		}
	}
	if err != nil {
		yield(nil, err)
	}
	return err == nil && len(page) == rowsPerPage
}
