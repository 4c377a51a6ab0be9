package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/reach"
)

// Claim makes this process the one writer of dir, until release is called or it ends. If another is, the
// error is [reach.ErrLocked].
func Claim(dir string) (release func(), err error) {
	if err := makePrivate(dir); err != nil {
		return nil, err
	}
	if release, err = reach.Lock(filepath.Join(dir, reach.LockFile), false); err != nil {
		return nil, err
	}
	// A daemon that was killed has left these, and would seem to be the one that holds the folder.
	_ = os.Remove(filepath.Join(dir, reach.AddressFile))
	_ = os.Remove(filepath.Join(dir, reach.SocketFile))
	settleOwed(dir, false)
	return release, nil
}

// Token returns the secret that clients show to the daemon. It is made once, and lasts until its file is removed.
func Token(dir string) (string, error) { return secret(dir, reach.TokenFile) }

// Key returns the key that taint is hashed with. Clients know the token, so it is not the token,
// and it is outside the database, so that a copy of that gives no way to test guesses.
func Key(dir string) ([]byte, error) {
	key, err := secret(dir, "key")
	return []byte(key), err
}

func secret(dir, name string) (string, error) {
	path := filepath.Join(dir, name)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createSecret(path); err == nil || errors.Is(err, fs.ErrExist) {
			data, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return "", err
	}
	tighten(path, 0o600)
	text := strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))
	if text == "" {
		return "", fmt.Errorf("%s is empty: remove it, and a new one will be made", path)
	}
	return text, nil
}

// createSecret links a finished file into place, so that of several processes one wins and all read the same.
func createSecret(path string) error {
	if err := makePrivate(filepath.Dir(path)); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".secret.*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.WriteString(rand.Text())
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Link(temp.Name(), path)
}

func makePrivate(dir string) error {
	err := os.MkdirAll(dir, 0o700)
	tighten(dir, 0o700)
	return err
}

// createPrivate makes the database's file, whose mode SQLite copies to the files beside it.
func createPrivate(path string) error {
	// Never open one that exists: closing it would drop every lock that this process has on it.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		return file.Close()
	}
	for _, suffix := range []string{"", "-wal", "-shm"} {
		tighten(path+suffix, 0o600)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// tighten takes away others' access, where it can: a volume may be read-only or somebody else's,
// and a sticky folder such as /tmp is shared on purpose.
func tighten(path string, allowed fs.FileMode) {
	if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeSticky == 0 && info.Mode().Perm()&^allowed != 0 {
		_ = os.Chmod(path, info.Mode().Perm()&allowed)
	}
}
