package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/atomicfile"
)

// Save makes the disk hold the folder that [With] gave for these packs, or else leaves it as it was.
// Between its steps the packs do not match the lock, so a daemon keeps its last good policy.
func Save(folder compiler.Sources, packs []*Pack) (err error) {
	home := filepath.Join(folder.Dir, compiler.PacksFolder)
	for _, p := range packs {
		if err := holdsOnlyPolicy(filepath.Join(home, p.Name)); err != nil {
			return err
		}
	}
	if err := makeFolder(home); err != nil {
		return err
	}
	defer os.Remove(home) // if it is empty
	staged, err := os.MkdirTemp(home, ".staged-")
	if err != nil {
		return err
	}
	var moved [][2]string
	defer func() {
		var stuck error
		for _, move := range slices.Backward(moved) {
			if err != nil {
				stuck = errors.Join(stuck, os.Rename(move[1], move[0]))
			}
		}
		if err = errors.Join(err, stuck); stuck == nil { // or else the old files are still in there
			_ = os.RemoveAll(staged)
		}
	}()
	for _, p := range packs {
		if err := p.write(filepath.Join(staged, p.Name)); err != nil {
			return err
		}
	}
	for _, p := range packs {
		inPlace, fresh := filepath.Join(home, p.Name), filepath.Join(staged, p.Name)
		for _, move := range [][2]string{{inPlace, fresh + ".old"}, {fresh, inPlace}} {
			if err := os.Rename(move[0], move[1]); err == nil {
				moved = append(moved, move)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	lock := filepath.Join(folder.Dir, compiler.LockFile)
	if text, has := folder.Files[compiler.LockFile]; has {
		return atomicfile.Write(lock, text, 0o644)
	}
	return os.Remove(lock)
}

// holdsOnlyPolicy refuses a pack's folder that has files of which the lock knows nothing, since they would go with it unseen.
func holdsOnlyPolicy(dir string) error {
	return filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || file == dir || entry.IsDir() || compiler.IsSource(entry.Name()) || entry.Name() == ".DS_Store":
			return err
		}
		return fmt.Errorf("%q is not the pack's, and would be lost; move it first", file)
	})
}

func (p *Pack) write(dir string) error {
	for name, text := range p.Files {
		file := filepath.Join(dir, filepath.FromSlash(name))
		if _, err := os.Lstat(file); err == nil { // the disk takes two of its names for one
			return &fs.PathError{Op: "write", Path: name, Err: fs.ErrExist}
		}
		if err := errors.Join(makeFolder(filepath.Dir(file)), atomicfile.Write(file, text, 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// makeFolder disregards the umask, under which an administrator's packs could be unreadable to those whom they govern.
func makeFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	return errors.Join(makeFolder(filepath.Dir(dir)), os.Mkdir(dir, 0o755), os.Chmod(dir, 0o755)) //nolint:gosec // policy is no secret
}
