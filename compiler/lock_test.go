package compiler

import (
	"encoding/json"
	"path"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func lockOf(text string) (Lock, error) {
	return Sources{Files: map[string][]byte{LockFile: []byte(text)}}.Lock()
}

func TestADamagedLockSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "it is empty",
		"null":                    "it holds only null",
		"{\n<<<<<<< HEAD\n}":      "line 2 is not JSON: it marks a merge conflict",
		`{"a": {"sha256": "`:      "it ends before all its brackets and quotes are closed",
		`{"a": 3}`:                "there is a JSON number in place of an object in braces",
		`{"a": {"ref": 3}}`:       "ref cannot be a JSON number",
		"{\"a\": {},\n\"a\": {}}": `line 2 gives "a" a second time`,
	} {
		_, err := lockOf(text)
		assert.ErrorContains(t, err, "packs.lock is damaged ("+want+"); restore it", text)
	}
}

func FuzzLock(f *testing.F) {
	f.Add(`{"a-b": {"url": "https://example.org/a.git", "ref": "main", "path": "p", "commit": "12", "sha256": "34", "later": 1}, "c": {}}`)
	f.Add("\ufeff" + `{"../a": null}`)
	f.Fuzz(func(t *testing.T, text string) {
		lock, err := lockOf(text)
		if err != nil {
			require.NotRegexp(t, `Go (value|struct)`, err.Error())
			return
		}
		for _, name := range lock.Names() {
			require.True(t, filepath.IsLocal(name) && path.Base(name) == name && name != ".", name)
			require.Equal(t, name, lock.PackOf(PackPrefix(name)+"a.bdsl"))
		}
		written, err := json.Marshal(lock)
		require.NoError(t, err)
		again, err := lockOf(string(written))
		require.NoError(t, err)
		require.Equal(t, lock, again)
	})
}
