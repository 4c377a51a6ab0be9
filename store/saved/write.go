package saved

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A writer puts entries on the disk. It works inside an open folder and replaces by renaming,
// so it writes through no link, hard or symbolic, and leaves no file half written.
type writer struct {
	db     *sql.DB
	folder *os.Root
}

// enter opens a folder that is reached through no link.
func (w *writer) enter(dir string) error {
	if w.folder != nil && w.folder.Name() == dir {
		return nil
	}
	w.leave()
	if resolved, err := filepath.EvalSymlinks(dir); err != nil {
		return err
	} else if resolved != dir {
		return fmt.Errorf("%s now leads to %s", dir, resolved)
	}
	var err error
	w.folder, err = os.OpenRoot(dir)
	return err
}

func (w *writer) leave() {
	if w.folder != nil {
		_ = w.folder.Close() // nothing is buffered
		w.folder = nil
	}
}

func (w *writer) write(s step) error {
	if err := w.enter(filepath.Dir(s.Path)); err != nil {
		return err
	}
	name := filepath.Base(s.Path)
	if s.Mode.IsDir() {
		if err := w.clear(name, s); err != nil {
			return err
		}
		return w.folder.MkdirAll(name, 0o700)
	}
	temp := ".bdsl-undo-" + rand.Text()
	err := w.create(temp, s.Entry)
	if now, missing := w.folder.Lstat(name); err == nil && missing == nil && now.IsDir() {
		err = w.clear(name, s)
	}
	if err == nil {
		err = w.folder.Rename(temp, name)
	}
	if err != nil {
		_ = w.folder.Remove(temp) // if it was made
	}
	return err
}

// clear removes what is in the way, given that it was saved.
func (w *writer) clear(name string, s step) error {
	if s.inTheWay == nil {
		return nil
	}
	return w.folder.RemoveAll(name)
}

func (w *writer) create(name string, e Entry) error {
	if e.Mode.Type() == fs.ModeSymlink {
		return w.folder.Symlink(string(e.content), name)
	}
	file, err := w.folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	for hash := range slices.Chunk(e.content, hashSize) {
		chunk, err := w.chunk(hash)
		if err == nil {
			_, err = file.Write(chunk)
		}
		if err != nil {
			return errors.Join(err, file.Close())
		}
	}
	return errors.Join(file.Chmod(restorable(e.Mode)), file.Close())
}

func (w *writer) chunk(hash []byte) ([]byte, error) {
	var data []byte
	if err := w.db.QueryRow(`SELECT data FROM chunks WHERE hash = ?`, hash).Scan(&data); err != nil {
		return nil, fmt.Errorf("its saved copy cannot be read: %w", err)
	}
	chunk, err := unpacker().DecodeAll(data, nil)
	if sum := sha256.Sum256(chunk); err != nil || !bytes.Equal(sum[:], hash) {
		return nil, errors.New("its saved copy is damaged")
	}
	return chunk, nil
}

// restorable leaves out the bits that would make a program run as whoever restored it.
func restorable(mode fs.FileMode) fs.FileMode { return mode &^ (fs.ModeSetuid | fs.ModeSetgid) }
