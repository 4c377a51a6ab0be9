package catalog_test

import (
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/inspect/catalog"
)

var update = flag.Bool("update", false, "rewrite the reference page")

const (
	referencePage = "../../docs/names.md"
	introduction  = "# Public names\n\n" +
		"These are the names that the shipped policy offers yours; [layers](layers.md#names) says how to use and change them.\n" +
		"`bdsl rules NAME` shows one in full. `go test ./inspect/catalog -update` writes this page from the policy's own text.\n"
)

func shipped() (*compiler.Analysis, catalog.Catalog) {
	analysis := compiler.Analyze(compiler.Sources{}, compiler.Options{})
	return analysis, catalog.Of(analysis, analysis)
}

func TestTheReferencePageIsCurrent(t *testing.T) {
	_, names := shipped()
	want := introduction + names.Markdown()
	if *update {
		require.NoError(t, os.WriteFile(referencePage, []byte(want), 0o600))
	}
	got, err := os.ReadFile(referencePage)
	require.NoError(t, err)
	assert.Equal(t, want, string(got), "run go test ./inspect/catalog -update")
}

func TestEveryNameThatIsDeclaredPublicExists(t *testing.T) {
	analysis, names := shipped()
	for _, file := range analysis.Files {
		for _, form := range file.Forms {
			if form.Head() != "public" {
				continue
			}
			for _, name := range form.Items[1:] {
				_, err := names.Named(name.Text)
				assert.NoError(t, err, name.String())
			}
		}
	}
}
