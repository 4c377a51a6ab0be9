package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A gap is a session's lost event. It is marked by an empty file, which even a full disk has room for.
// A session whose records wait in memory is marked as owed, and that becomes a gap if their process ends first.
const (
	gapPrefix  = "gap-"
	owedPrefix = "owed-"
)

func (s *Store) dir() string { return filepath.Dir(s.path) }

// nameOf makes any session's id a file's name.
func nameOf(session string) string {
	sum := sha256.Sum256([]byte(session))
	return hex.EncodeToString(sum[:12])
}

func marker(dir, prefix, session string) string { return filepath.Join(dir, prefix+nameOf(session)) }

// MarkGap notes that an event of a session was not recorded. It needs no [Claim]. Where it fails, so does [Markable].
func MarkGap(dir, session string) { _ = os.WriteFile(marker(dir, gapPrefix, session), nil, 0o600) }

// HasGap reports whether an event of a session was not recorded.
func HasGap(dir, session string) bool { return mayExist(marker(dir, gapPrefix, session)) }

// Markable reports whether a gap could have been marked in dir. If not, any session may have one.
func Markable(dir string) bool {
	probe, err := os.CreateTemp(dir, ".probe")
	return err == nil && probe.Close() == nil && os.Remove(probe.Name()) == nil
}

func closeGap(dir, session string) { _ = os.Remove(marker(dir, gapPrefix, session)) }

func markOwed(dir, session string) { _ = os.WriteFile(marker(dir, owedPrefix, session), nil, 0o600) }

// settleOwed ends every debt: as paid, or else as a gap.
func settleOwed(dir string, paid bool) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name, owed := strings.CutPrefix(entry.Name(), owedPrefix); owed && paid {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		} else if owed {
			_ = os.Rename(filepath.Join(dir, entry.Name()), filepath.Join(dir, gapPrefix+name))
		}
	}
}

// mayExist takes a marker that cannot be looked for to be there.
func mayExist(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
