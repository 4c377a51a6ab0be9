package compiler

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/bdsl-lang/bdsl/lang"
)

// This file lays a folder's packs, which come before its own files so that those can fill them in.

// PackChanged is the code of the error about a pack whose files are not those of its pin.
const PackChanged = "pack-changed"

type laidPack struct {
	Pin
	public map[string]bool
}

func (c *compiler) readPacks(folder Sources) Lock {
	lock, err := folder.Lock()
	if err != nil {
		_ = c.report(lang.Errorf(lang.Span{}, "bad-lock", "%v", err))
	}
	for _, name := range lock.Names() {
		by, files, pin := author{folder.Layer, name}, folder.PackFiles(name), lock[name]
		if ContentHash(files) != pin.Content {
			_ = c.report(lang.Errorf(lang.Span{}, PackChanged, "%s does not match %s; keep your changes in a file outside it, and restore it with bdsl pack update %s",
				filepath.Join(folder.Dir, PacksFolder, name), LockFile, name))
		}
		if c.laidBelow(by, pin) {
			continue
		}
		var parsed []*lang.File
		for _, file := range slices.Sorted(maps.Keys(files)) {
			if isBDSL(file) {
				parsed = append(parsed, c.parse(folder, PackPrefix(name)+file, by))
			}
		}
		c.packs[by] = &laidPack{pin, publicNames(parsed)}
		for _, file := range parsed {
			c.gather(file.Forms, by)
		}
	}
	return lock
}

// laidBelow reports whether an earlier layer has the same pack. A second copy would undo what that layer has filled in.
func (c *compiler) laidBelow(by author, pin Pin) bool {
	for other, laid := range c.packs {
		if other.pack == by.pack && laid.URL == pin.URL && laid.Path == pin.Path && !c.untrusted(by.layer) {
			if laid.Content != pin.Content {
				c.warn(lang.Span{}, "pack-version", "the %s layer has another version of the pack %s, which serves in place of the %s layer's", other.layer, by.pack, by.layer)
			}
			return true
		}
	}
	return false
}

// keptInPack lays a pack's helper where only the pack sees it, and refuses what no pack may hold. It reports whether d was either.
func (c *compiler) keptInPack(d *definition) bool {
	if d.is("classifier") || d.is("judge") {
		_ = c.report(lang.Errorf(d.Place, "pack-outbound", "a pack may not have a %s, which sends calls to an outside service", d.form.Name))
		return true
	}
	if !d.is("define") && !d.is("fragment") || d.deliberate || c.packs[d.author()].public[d.Name] {
		return false
	}
	key := privateName{d.author(), qualifiedName{ValueSpace, d.Name}}
	if earlier := c.private[key]; earlier != nil {
		_ = c.report(duplicate(d, earlier))
	} else {
		d.private, c.private[key], c.definitions = true, d, append(c.definitions, d)
	}
	return true
}

// fillsPack reports whether d extends a table of one of its own layer's packs.
func (c *compiler) fillsPack(d *definition) bool {
	table := c.find(ValueSpace, d.Name, d.Place)
	return d.is("extend") && table != nil && table.Layer == d.Layer && table.introducedBy().pack != ""
}

// packHelperUse explains a name that means nothing where it stands, if it is a pack's helper.
func (c *compiler) packHelperUse(name string, at lang.Span) error {
	for _, d := range c.definitions {
		if d.private && d.Pack != "" && d.author() != c.authorAt(at) && d.form.Space == ValueSpace && CELName(d.Name) == CELName(name) && at.File != nil {
			return lang.Errorf(at, "pack-private", "%s is private to the pack %s", d.Name, d.Pack)
		}
	}
	return nil
}
