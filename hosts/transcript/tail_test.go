package transcript

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLastLinesAreTheEndSplitAndReversed(t *testing.T) {
	path, random := filepath.Join(t.TempDir(), "transcript"), rand.New(rand.NewPCG(1, 1))
	for range 200 {
		lines := make([]string, random.IntN(12))
		for i := range lines {
			lines[i] = strings.Repeat(string(rune('a'+i)), []int{0, 1, 4095, 4096, random.IntN(20_000)}[random.IntN(5)])
		}
		text, size := strings.Join(lines, "\n"), random.IntN(60_000)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		var got []string
		for line := range LastLines(path, int64(size)) {
			got = append(got, string(line))
		}
		slices.Reverse(got)
		require.Equal(t, strings.Split(text[max(0, len(text)-size):], "\n"), got)
	}
}
