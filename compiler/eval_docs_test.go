package compiler

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestExpressionsPage(t *testing.T) {
	page, err := os.ReadFile("../docs/expressions.md")
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```bdsl\r?\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		require.Contains(t, block[1], "; =>")
		source := ""
		for line := range strings.Lines(block[1]) {
			source += line
			_, want, ok := strings.Cut(strings.TrimSpace(line), "; => ")
			if !ok {
				continue
			}
			if number, err := strconv.ParseFloat(want, 64); err == nil {
				assert.InDelta(t, number, scriptValue(t, source), 1e-7, line)
				continue
			}
			got, err := RunScript("expressions.md", []byte(source), ScriptOptions{})
			require.NoError(t, err)
			assert.Equal(t, want, got, line)
		}
	}
	for _, word := range LibraryNames() {
		assert.Regexp(t, "`\\(?"+regexp.QuoteMeta(word.Name)+"[ )`]", string(page))
		assert.Contains(t, word.Usage, word.Name)
		assert.Regexp(t, `^[^;]+\.$`, strings.ReplaceAll(word.Doc, "; ", " "), word.Name)
	}
}
