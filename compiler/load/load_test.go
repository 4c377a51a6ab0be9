package load

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOneLayersFallbackExcusesNoOthersFault(t *testing.T) {
	t.Parallel()
	const takesATable = `(define private-keys (list "**/*.jwk"))`
	s := New(t.TempDir(), t.TempDir())
	s.Managed.Dir, s.Managed.LastGood = t.TempDir(), Files{"a.bdsl": []byte(`(define history-rewrites (list "hg strip"))`)}
	managed := Reading{Files: Files{"a.bdsl": []byte("(")}}

	_, status := s.Load(managed, Reading{Files: Files{"a.bdsl": []byte(blocking("launch"))}})
	require.Equal(t, FromLastGood, status.Managed.Serving)
	assert.Equal(t, FromFolder, status.Serving)

	_, status = s.Load(managed, Reading{Files: Files{"a.bdsl": []byte(takesATable)}})
	assert.Equal(t, FromLastGood, status.Serving)
	assert.Contains(t, status.Error, "private-keys")
}

func TestAFileThatWasAlwaysBlankIsNotReportedAsEmptied(t *testing.T) {
	files := Files{"a.bdsl": []byte("\n")}
	_, filled := (&Folder{LastGood: files}).fillEmpty(files)
	assert.Empty(t, filled)
}
