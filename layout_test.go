package bdsl_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A package may import only those in its own folder and in the folders before it. "." is the root package.
var layout = []string{"internal", "bdsl", "lang", "stdlib", "runtime", "compiler", "store", "inspect", "hosts", "daemon", "lsp", ".", "cmd", "bench"}

func TestImportsGoOneWay(t *testing.T) {
	const module = "github.com/bdsl-lang/bdsl"
	rank := func(dir string) int {
		top, _, _ := strings.Cut(filepath.ToSlash(filepath.Clean(dir)), "/")
		require.Contains(t, layout, top, "a new folder needs its place in the layout, and in docs/architecture.md")
		return slices.Index(layout, top)
	}
	checked := 0
	require.NoError(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == "testdata" || len(path) > 1 && entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if below, ours := strings.CutPrefix(imported, module); ours {
				checked++
				assert.LessOrEqual(t, rank("."+below), rank(filepath.Dir(path)), "%s imports %s", path, imported)
			}
		}
		return err
	}))
	assert.NotZero(t, checked)
}
