package ruling

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler"
)

func TestSavingLosesNoEditMadeMeanwhile(t *testing.T) {
	dir := t.TempDir()
	with := func(text string) *folder {
		return &folder{sources: compiler.Sources{Dir: dir, Files: map[string][]byte{"my.bdsl": []byte(text)}}}
	}
	file := filepath.Join(dir, "my.bdsl")
	require.NoError(t, os.WriteFile(file, []byte("(define a 1) ; edited"), 0o600))

	_, err := with("(define a 2)").save(with("(define a 1)"))
	require.ErrorContains(t, err, "edited meanwhile")
	text, _ := os.ReadFile(file)
	assert.Equal(t, "(define a 1) ; edited", string(text))
}
