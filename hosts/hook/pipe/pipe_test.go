package pipe

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestThePipeWaitsForNothingAfterOS(t *testing.T) {
	needs := func(packages ...string) []string {
		list := exec.Command("go", append([]string{"list", "-deps"}, packages...)...)
		list.Env = append(list.Environ(), "GOOS=linux")
		output, err := list.Output()
		require.NoError(t, err)
		return strings.Fields(string(output))
	}
	early := needs("os", "strconv")
	assert.Empty(t, slices.DeleteFunc(needs("."), func(path string) bool {
		return slices.Contains(early, path) || strings.HasPrefix(path, "github.com/bdsl-lang/bdsl/")
	}))
}
