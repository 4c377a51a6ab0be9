// Package pack gets packs, from the binary or from git, and copies them into a policy folder.
// Only commands use it: to the daemon a pack is files like any others.
package pack

import (
	"context"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	shipped "github.com/bdsl-lang/bdsl/bdsl"
	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// A Pack is policy files, and where they came from.
type Pack struct {
	Name string
	compiler.Pin
	Files map[string][]byte
}

// Shipped returns the names of the packs in the binary.
func Shipped() (names []string) {
	entries, _ := shipped.Packs.ReadDir(compiler.PacksFolder) // embedded files cannot fail to be read
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// About returns what a shipped pack is for, which is the first line of its main file.
func About(name string) string {
	text, _ := shipped.Packs.ReadFile(compiler.PackPrefix(name) + name + ".bdsl")
	line, _, _ := strings.Cut(string(text), "\n")
	return strings.TrimLeft(line, "; ")
}

// Get returns what the source of a pin holds today. Without a terminal, git may not prompt.
func Get(ctx context.Context, name string, from compiler.Pin, terminal bool) (p *Pack, err error) {
	p = &Pack{Name: name, Pin: from}
	if from.URL == "" {
		err = p.unpack()
	} else {
		err = p.fetch(ctx, terminal)
	}
	p.Content = compiler.ContentHash(p.Files)
	return p, err
}

func (p *Pack) unpack() error {
	names, _ := fs.Glob(shipped.Packs, compiler.PackPrefix(p.Name)+"*.bdsl")
	if names == nil || compiler.CheckPackName(p.Name) != nil {
		return lang.Errorf(lang.Span{}, "unknown-pack", "no pack %q is shipped", p.Name).Suggest(p.Name, Shipped())
	}
	p.Files = map[string][]byte{}
	for _, name := range names {
		p.Files[path.Base(name)], _ = shipped.Packs.ReadFile(name)
	}
	return nil
}

// With returns a folder as it would be with these packs in place of any of their names. One with no files is removed.
func With(folder compiler.Sources, packs ...*Pack) (compiler.Sources, error) {
	lock, err := folder.Lock()
	if err != nil {
		return folder, err
	}
	files := map[string][]byte{}
	maps.Copy(files, folder.Files)
	for _, p := range packs {
		maps.DeleteFunc(files, func(name string, _ []byte) bool { return lock.PackOf(name) == p.Name })
		delete(lock, p.Name)
		for name, text := range p.Files {
			files[compiler.PackPrefix(p.Name)+name], lock[p.Name] = text, p.Pin
		}
	}
	text, err := json.MarshalIndent(lock, "", "  ")
	if files[compiler.LockFile] = append(text, '\n'); len(lock) == 0 {
		delete(files, compiler.LockFile)
	}
	folder.Files = files
	return folder, err
}

// Test runs the tests of one of a folder's packs, and returns how many there are and those that fail. They see the pack alone
// over the shipped policy, so that filling it in cannot break them. If it does not compile so, each error counts as one.
func Test(folder compiler.Sources, name string) (tests int, failures lang.Diagnostics) {
	files := folder.PackFiles(name)
	alone, _ := With(compiler.Sources{Dir: folder.Dir}, &Pack{name, compiler.Pin{Content: compiler.ContentHash(files)}, files}) // it has no lock to misread
	p, found := compiler.Compile(alone, compiler.Options{TestsOf: name})
	if p == nil {
		return len(found), found
	}
	return len(p.Tests), engine.RunTests(p)
}

// Settings returns the names of the pack's dials and public values.
func (p *Pack) Settings() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		file, _ := lang.Parse(name, p.Files[name])
		for _, form := range file.Forms {
			if form.Head() == "dial" && len(form.Items) > 1 {
				names = append(names, form.Items[1].Text)
			} else if form.Head() == "public" {
				for _, public := range form.Items[1:] {
					names = append(names, public.Text)
				}
			}
		}
	}
	return names
}
