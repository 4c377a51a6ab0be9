package compiler

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSuggestionsTakeLinearWork(t *testing.T) {
	for _, form := range []string{"(define value-%[1]d %s)", "(define value-%[1]d `%s`)", "(belief value-%[1]d :features (%s))"} {
		candidates := func(count int) (total int) {
			var source strings.Builder
			for i := range count {
				fmt.Fprintf(&source, form+"\n(feature kind-%[1]d (cases (any else)))\n", i, fmt.Sprint("missing", i))
			}
			fmt.Fprintf(&source, form, count, Hole)
			found := Analyze(Sources{Files: map[string][]byte{"p.bdsl": []byte(source.String())}}, Options{}).Diagnostics
			require.Len(t, found, count+1, "every fault is reported")
			assert.Greater(t, len(found[count].Candidates()), count, "an editor is offered every name, however many faults come first")
			for _, d := range found {
				total += len(d.Candidates())
			}
			return total
		}
		assert.Less(t, candidates(1200), 4*candidates(300), form)
	}
}
