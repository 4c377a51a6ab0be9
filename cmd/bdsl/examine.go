package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// folderArgs are the arguments of the commands that examine a policy folder.
type folderArgs struct {
	policyFlag
	stateFlag
	JSON  bool   `help:"Print the result as JSON."`
	Layer string `enum:",managed,user,project" default:"" placeholder:"LAYER" help:"Take the folder for a managed, a user or a trusted project folder; by default, for what it is."`
	Dir   string `arg:"" optional:"" help:"The policy folder; by default --policy, and that of the project here."`
}

// folders reads those that are to be examined, each over the layers below it.
func (a *folderArgs) folders(layers *load.Stack) ([]compiler.Sources, error) {
	dir := cmp.Or(a.Dir, a.Policy)
	if missing(dir) && (a.Dir != "" || dir != dirs.Policy()) {
		return nil, fmt.Errorf("there is no folder %s", dir)
	}
	layer, stated := map[string]policy.Layer{"managed": policy.Managed, "user": policy.User, "project": policy.Project}[a.Layer]
	if !stated {
		layer = layers.LayerOf(dir)
	}
	sources, err := layers.Sources(dir, layer)
	sources.Untrusted = sources.Untrusted && !stated
	project := projectHere(layers)
	if a.Dir != "" {
		project = filepath.Join(a.Dir, load.ProjectFolder)
	}
	if err != nil || stated || layer != policy.User || project == "" || missing(project) || layers.LayerOf(project) != policy.Project {
		return []compiler.Sources{sources}, err
	}
	above, err := layers.Sources(project, policy.Project)
	if a.Dir != "" && len(sources.Files) == 0 { // it is the repository that was named
		return []compiler.Sources{above}, err
	}
	return []compiler.Sources{sources, above}, err
}

// projectHere returns the project folder that governs the working directory, or "".
func projectHere(layers *load.Stack) string {
	here, _ := os.Getwd() // no folder governs one that is gone
	return layers.FolderAt(here)
}

// examine compiles each folder, gives a sound policy to inspect, and reports what either found.
// inspect may add to the JSON result.
func (a *folderArgs) examine(inspect func(compiler.Sources, *policy.Policy, map[string]any) (lang.Diagnostics, string)) error {
	layers := load.New(a.Policy, a.State)
	folders, err := a.folders(layers)
	if err != nil {
		return err
	}
	found, result := lang.Diagnostics{}, map[string]any{"policy": ""}
	var summaries []string
	for _, sources := range folders {
		analysis := layers.Examine(sources)
		for _, d := range analysis.Diagnostics {
			// A folder that sets out to weaken a managed rule still serves, but does not do what it says.
			d.Warning = d.Warning && d.Code != compiler.Managed
			if !slices.ContainsFunc(found, func(seen *lang.Diagnostic) bool { return seen.Error() == d.Error() }) {
				found = append(found, d)
			}
		}
		if sources.Layer != policy.User {
			result["layer"] = sources.Layer.String()
		}
		if found.Failed() {
			break
		}
		more, summary := inspect(sources, analysis.Policy, result)
		if result["policy"], found = analysis.Policy.Hash, append(found, more...); summary != "" {
			first, _, _ := strings.Cut(summary, "\n")
			summaries = append(summaries, first+layerRemark(sources)+summary[len(first):])
		}
	}
	if a.JSON {
		result["ok"], result["diagnostics"] = !found.Failed(), found
		err = printJSON(result)
	} else if printDiagnostics(found); summaries != nil {
		fmt.Println(strings.Join(summaries, "\n"))
	}
	if found.Failed() {
		return exitCode(1)
	}
	return err
}

func layerRemark(sources compiler.Sources) string {
	switch {
	case sources.Layer == policy.User:
		return ""
	case sources.Untrusted:
		return " (project layer, untrusted)"
	}
	return fmt.Sprintf(" (%s layer)", sources.Layer)
}
