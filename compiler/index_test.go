package compiler

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Rename writes over these places, so each must be its name and nothing else.
func TestMentionsSpellTheirNames(t *testing.T) {
	analysis := Analyze(Sources{}, Options{})
	count := 0
	for _, file := range analysis.Files {
		for _, mention := range analysis.Mentions(file) {
			assert.Equal(t, CELName(mention.Name), CELName(mention.Source()), mention.String())
			count++
		}
	}
	require.Greater(t, count, len(analysis.Definitions))
}
