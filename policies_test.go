package bdsl_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl"
	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// Every example, and the shipped policy's own tests, as bdsl check and bdsl test see them.
func TestPolicyFolders(t *testing.T) {
	folders, err := filepath.Glob("examples/*")
	require.NoError(t, err)
	for _, dir := range append(folders, "bdsl/tests") {
		if files, _ := filepath.Glob(dir + "/*.bdsl"); files == nil {
			continue
		}
		t.Run(dir, func(t *testing.T) {
			t.Parallel()
			sources, err := compiler.ReadFolder(dir)
			require.NoError(t, err)
			p, found := compiler.Compile(sources, compiler.Options{})
			require.Empty(t, found.String())
			assert.NotEmpty(t, p.Tests)
			assert.Empty(t, engine.RunTests(p).String())
			assert.Empty(t, engine.CheckRules(p).String())
			traps := engine.CheckDials(p)
			assert.Equal(t, strings.HasSuffix(dir, "-trap"), traps.Failed(), traps.String())
		})
	}
}

func TestReloadKeepsThePolicyInForceOnError(t *testing.T) {
	dir := t.TempDir()
	e, err := bdsl.Load(dir)
	require.NoError(t, err)
	reload := func(text string) (string, error) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "p.bdsl"), []byte(text), 0o600))
		err := e.Reload()
		reply, _ := e.Handle(&bdsl.Event{Type: "call", Session: "s", Tool: "paint"})
		return reply.Action, err
	}

	action, err := reload("(rule no-paint :then block :when `call.tool == 'paint'`)")
	require.NoError(t, err)
	assert.Equal(t, bdsl.Block, action)

	action, err = reload("(rule no-paint :then ask :when `call.tol == 'paint'`)")
	require.ErrorContains(t, err, `did you mean "call.tool"`)
	assert.Equal(t, bdsl.Block, action)

	action, err = reload(`(test "wrong" (call "paint") (want block))`)
	require.ErrorContains(t, err, "want block, got proceed")
	assert.Equal(t, bdsl.Block, action)
}

func TestInputsNeedNotBeDecodedJSON(t *testing.T) {
	e, err := bdsl.Load("")
	require.NoError(t, err)
	for _, input := range []any{
		map[string]string{"command": "git push --force"},
		json.RawMessage(`{"command": "git push --force"}`),
		func() {},
	} {
		reply, err := e.Handle(&bdsl.Event{Type: "call", Session: "s", Tool: "Bash", Input: input})
		require.NoError(t, err)
		assert.Equal(t, bdsl.Ask, reply.Action, "%T", input)
	}
}

func TestPersonalFolderCannotLoosenTheCompanys(t *testing.T) {
	managed, err := compiler.ReadFolder("examples/company/managed")
	require.NoError(t, err)
	managed.Layer = policy.Managed
	personal, err := compiler.ReadFolder("examples/company/personal")
	require.NoError(t, err)
	personal.Below = &managed
	p, found := compiler.Compile(personal, compiler.Options{})
	require.NotNil(t, p, found.String())
	assert.NotEmpty(t, p.Tests)
	assert.Empty(t, engine.RunTests(p).String())

	// The same attempts do work on rules that do not bind.
	managed.Layer, personal.Layer = policy.User, policy.Project
	p, found = compiler.Compile(personal, compiler.Options{})
	require.NotNil(t, p, found.String())
	assert.Equal(t, len(p.Tests)-1, len(engine.RunTests(p)), "all fail but the one that tightens")
}
