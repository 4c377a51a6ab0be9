package load

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/atomicfile"
)

// Trusted is the project folders that the user has trusted, each with the contents that it had then.
// They are plain files in the state folder, so that trusting needs neither the daemon nor the store.
type Trusted struct{ StateDir string }

// Has reports whether a folder is trusted with exactly these files.
func (t Trusted) Has(dir string, files Files) bool {
	recorded, err := os.ReadFile(t.file(dir))
	return t.StateDir != "" && err == nil && string(recorded) == entry(dir, files)
}

// Add trusts a folder with these files, in place of any that it was trusted with before.
func (t Trusted) Add(dir string, files Files) error {
	if err := os.MkdirAll(filepath.Dir(t.file(dir)), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(t.file(dir), []byte(entry(dir, files)), 0o600)
}

// Remove ends the trust in a folder, if there is any.
func (t Trusted) Remove(dir string) error {
	if err := os.Remove(t.file(dir)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (t Trusted) file(dir string) string {
	return filepath.Join(t.StateDir, "trusted", fmt.Sprintf("%x", sha256.Sum256([]byte(realPath(dir)))))
}

func entry(dir string, files Files) string { return digest(files) + " " + realPath(dir) + "\n" }

// realPath resolves the links on the way to a folder, but not the folder itself, which is the repository's to choose.
func realPath(dir string) string {
	dir, _ = filepath.Abs(dir)
	if parent, err := filepath.EvalSymlinks(filepath.Dir(dir)); err == nil {
		return filepath.Join(parent, filepath.Base(dir))
	}
	return dir
}

func digest(files Files) string {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_, _ = fmt.Fprintf(sum, "%q %d\n%s", name, len(files[name]), files[name])
	}
	return hex.EncodeToString(sum.Sum(nil))
}
