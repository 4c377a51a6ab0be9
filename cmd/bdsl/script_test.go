package main

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in scripts")

// scriptCommands are the commands that scripts have besides testscript's own.
var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){}

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"bdsl": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       *update,
		Cmds:                scriptCommands,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("BDSL_DIR", filepath.SplitList(env.Getenv("PATH"))[0])
			repository, err := filepath.Abs("../..")
			env.Setenv("REPO", repository)
			if err != nil {
				return err
			}
			return os.MkdirAll(home, 0o700)
		},
	})
}
