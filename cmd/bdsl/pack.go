package main

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/compiler/pack"
	"github.com/bdsl-lang/bdsl/internal/page"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

type packCmd struct {
	List   packListCmd   `cmd:"" default:"withargs" help:"List the packs in each layer, and the shipped ones."`
	Add    packAddCmd    `cmd:"" help:"Copy a shipped pack, or one in a git repository, into a layer."`
	Update packUpdateCmd `cmd:"" help:"Show what newer versions would decide otherwise, and then take them."`
	Remove packRemoveCmd `cmd:"" help:"Take a pack out of a layer."`
}

func (packCmd) Help() string { return "Example:\n\n  bdsl pack add protected-branches" }

type packListCmd struct {
	policyFlag
	JSON bool `help:"Print the result as JSON."`
}

func (packListCmd) Help() string { return "Example:\n\n  bdsl pack list" }

type listedPack struct {
	Name  string `json:"name"`
	Layer string `json:"layer,omitempty"` // "" for a shipped one that is not added
	About string `json:"about,omitempty"`
	*compiler.Pin
	Changed bool `json:"changed,omitempty"`
}

func (c *packListCmd) Run() error {
	layers := load.New(c.Policy, "")
	var listed []listedPack
	var p page.Page
	p.Section("Added")
	for _, folder := range []load.Folder{layers.Managed, layers.User, {Dir: projectHere(layers), Layer: policy.Project}} {
		reading := folder.Read()
		sources := compiler.Sources{Dir: folder.Dir, Files: reading.Files}
		lock, err := sources.Lock()
		if err = cmp.Or(reading.Err, err); err != nil {
			return err
		}
		for _, name := range lock.Names() {
			added := listedPack{Name: name, Layer: folder.Layer.String(), Pin: new(lock[name]), Changed: edited(sources, lock, name)}
			listed = append(listed, added)
			p.Row(name, added.Layer, added.String(), map[bool]string{true: "does not match the lock"}[added.Changed])
		}
	}
	p.Section("Shipped, and not added")
	for _, name := range pack.Shipped() {
		if !slices.ContainsFunc(listed, func(added listedPack) bool { return added.Name == name }) {
			listed = append(listed, listedPack{Name: name, About: pack.About(name)})
			p.Row(name, pack.About(name))
		}
	}
	return show(listed, p.String, c.JSON)
}

func edited(folder compiler.Sources, lock compiler.Lock, name string) bool {
	return compiler.ContentHash(folder.PackFiles(name)) != lock[name].Content
}

type packAddCmd struct {
	packFlags
	Sources []string `arg:"" name:"pack" help:"A shipped pack's name, or a git repository's https or ssh URL or path."`
	Ref     string   `help:"The branch, tag or commit to take; by default the repository's HEAD."`
	Path    string   `placeholder:"DIR" help:"The pack's folder within the repository."`
	Name    string   `help:"What to call it; by default its folder's or its repository's name."`
}

func (packAddCmd) Help() string {
	return `Examples:

    bdsl pack add protected-branches stay-inside
    bdsl pack add --project https://git.example.org/policy.git --ref v2 --path payments`
}

func (c *packAddCmd) Run() error {
	change, err := c.open()
	if err != nil {
		return err
	}
	for _, source := range c.Sources {
		name, pin, err := c.source(source)
		if err != nil {
			return err
		}
		if _, added := change.lock[name]; added {
			return fmt.Errorf("%s already has a pack %s; see bdsl pack update, or give this one a --name", change.before.Dir, name)
		} else if dir := filepath.Join(change.before.Dir, compiler.PacksFolder, name); !missing(dir) {
			return fmt.Errorf("%s is in the way", dir)
		}
		if err := change.get(name, pin); err != nil {
			return err
		}
	}
	if err := change.verify(); err != nil {
		return err
	}
	if err := change.compare(); err != nil {
		return err
	}
	return change.save("Added")
}

func (c *packAddCmd) source(source string) (name string, pin compiler.Pin, err error) {
	isShipped := !strings.ContainsAny(source, `/\:.`)
	if c.Ref+c.Path+c.Name != "" && (isShipped || len(c.Sources) > 1) {
		return "", pin, usageError("--ref, --path and --name go with one git repository")
	} else if isShipped {
		return source, pin, nil
	}
	pin = compiler.Pin{URL: source, Ref: c.Ref}
	if within := path.Clean(c.Path); within != "." {
		pin.Path = within
	}
	if !missing(source) && !strings.Contains(source, ":") {
		pin.URL, err = filepath.Abs(source)
	}
	last := path.Base(strings.NewReplacer(`\`, "/", ":", "/").Replace(cmp.Or(pin.Path, pin.URL)))
	name = cmp.Or(c.Name, strings.ToLower(strings.TrimSuffix(last, ".git")))
	if bad := compiler.CheckPackName(name); bad != nil {
		return "", pin, usageError(bad.Error() + "; give it a --name")
	}
	return name, pin, err
}

type packUpdateCmd struct {
	packFlags
	Names []string `arg:"" optional:"" name:"pack" help:"By default, all of the layer's."`
	Ref   string   `help:"Move one pack to this branch, tag or commit."`
	Yes   bool     `short:"y" help:"Apply without asking."`
}

func (packUpdateCmd) Help() string {
	return `Without a terminal or --yes it shows the difference, changes nothing, and exits 1.

Examples:

    bdsl pack update
    bdsl pack update payments --ref v3 --project`
}

func (c *packUpdateCmd) Run() error {
	change, err := c.open(c.Names...)
	if err != nil {
		return err
	} else if c.Ref != "" && (len(c.Names) != 1 || change.lock[c.Names[0]].URL == "") {
		return usageError("--ref goes with the name of one pack from a git repository")
	}
	for _, name := range change.lock.Names() {
		pin := change.lock[name]
		if pin.Ref = cmp.Or(c.Ref, pin.Ref); len(c.Names) == 0 || slices.Contains(c.Names, name) {
			if err := change.get(name, pin); err != nil {
				return err
			}
		}
	}
	change.packs = slices.DeleteFunc(change.packs, func(p *pack.Pack) bool {
		old := change.lock[p.Name]
		return p.Content == old.Content && p.Ref == old.Ref && !edited(change.before, change.lock, p.Name)
	})
	if len(change.packs) == 0 {
		fmt.Println("Nothing to update.")
		return nil
	}
	if err := change.verify(); err != nil {
		return err
	}
	for _, p := range change.packs {
		fmt.Println(safetext.Line(fmt.Sprintf("%s: %v -> %v", p.Name, change.lock[p.Name], p.Pin)))
	}
	change.warnOfEdits()
	if err := change.compare(); err != nil {
		return err
	} else if err := confirm("Update", c.Yes); err != nil {
		return err
	}
	return change.save("Updated")
}

type packRemoveCmd struct {
	packFlags
	Names []string `arg:"" name:"pack" help:"Its name, as bdsl pack list gives it."`
	Yes   bool     `short:"y" help:"Do not ask, even if its files have been edited."`
}

func (packRemoveCmd) Help() string { return "Example:\n\n  bdsl pack remove stay-inside" }

func (c *packRemoveCmd) Run() error {
	change, err := c.open(c.Names...)
	if err != nil {
		return err
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(c.Names))) {
		change.packs = append(change.packs, &pack.Pack{Name: name, Pin: change.lock[name]})
	}
	if err := change.verify(); err != nil {
		return err
	} else if err := confirm("Remove", !change.warnOfEdits() || c.Yes); err != nil {
		return err
	}
	return change.save("Removed")
}
