package shell

import (
	"path"
	"slices"
	"strings"
)

// A Threat is a path or glob whose contents a command destroys.
type Threat struct {
	// Path keeps a slash at its end, and any "..", which decide whether a link is followed.
	Path       string
	Deletes    bool   // with all that it holds; otherwise it is given other contents
	Source     string // what is copied or moved to it, or into it if it is a folder
	Unless     string // there is no threat if this is a folder
	Unresolved bool
}

// A move is something that the script has given another name, or linked to.
type move struct {
	from   Threat // only its path is used
	to     string
	folder bool // to is plainly one
	link   bool
}

// Threats returns what c deletes or replaces whole, under the names that it had before the script began.
func (c *Command) Threats() []Threat {
	threats := c.threats
	for i, m := range slices.Backward(c.moves) {
		var before []Threat
		for _, t := range threats {
			// What has surely been moved away is out of its reach.
			if m.link || i < c.unsure || !Within(path.Clean(t.Path), path.Clean(m.from.Path)) {
				before = append(before, t)
			}
			before = m.trace(t, before)
		}
		if threats = before; len(threats) > maxPaths {
			return []Threat{{Path: threats[0].Path, Deletes: true, Unresolved: true}}
		}
	}
	return threats
}

// Moved returns the paths that the script has moved before c.
func (c *Command) Moved() (paths []string) {
	for _, m := range c.moves {
		if !m.link {
			paths = append(paths, m.from.Path)
		}
	}
	return paths
}

// trace appends what a threat amounts to before the move. Only the disk knows whether a target is a folder.
func (m move) trace(t Threat, threats []Threat) []Threat {
	targets, landings := []string{t.Path}, []string{m.to + "/" + path.Base(m.from.Path)}
	if t.Source != "" {
		targets = append(targets, t.Path+"/"+path.Base(t.Source))
	}
	if !m.folder {
		landings = append(landings, m.to)
	}
	for _, target := range targets {
		for _, landing := range landings {
			rest, holds, ok := overlap(target, landing)
			if !ok || holds && !t.Deletes || m.link && t.Deletes && rest == "" && (holds || !strings.HasSuffix(t.Path, "/")) {
				continue
			}
			traced := Threat{Path: path.Join(m.from.Path, rest), Deletes: t.Deletes, Unresolved: m.from.Unresolved || t.Unresolved}
			if landing == m.to && rest == "" && !t.Deletes {
				traced.Unless = m.to
			}
			if !slices.Contains(threats, traced) {
				threats = append(threats, traced)
			}
		}
	}
	return threats
}

// overlap reports whether two globs may name the same file, or one a folder that holds the other.
// It returns what the first has beyond the second, and whether the first holds the second.
func overlap(first, second string) (rest string, holds, ok bool) {
	a, b := strings.Split(path.Clean(first), "/"), strings.Split(path.Clean(second), "/")
	for i := range min(len(a), len(b)) {
		if a[i] == "**" || b[i] == "**" {
			return "", true, true
		}
		matches, _ := path.Match(a[i], b[i])
		matched, _ := path.Match(b[i], a[i])
		if a[i] != b[i] && !matches && !matched && (!isGlob(a[i]) || !isGlob(b[i])) {
			return "", false, false
		}
	}
	return path.Join(a[min(len(a), len(b)):]...), len(a) < len(b), true
}

// threat returns a word as the path of a threat.
func (w *walker) threat(name word, dir string) Threat {
	t := Threat{Path: Resolve(name.text, dir, w.home)}
	if (strings.Contains(name.text, "/../") || strings.HasSuffix(name.text, "/") || strings.HasSuffix(name.text, "/.")) && name.text != "/" {
		first, rest, _ := strings.Cut(name.text, "/")
		if t.Path = Resolve(first, dir, w.home) + "/" + rest; first == "" {
			t.Path = name.text
		}
	}
	t.Path = strings.ReplaceAll(t.Path, "**/"+placeholder, "**/*")
	t.Unresolved = name.unknown && (strings.Contains(t.Path, "$") || strings.Contains(t.Path, placeholder)) ||
		!path.IsAbs(t.Path) && !hasDrive(t.Path) || strings.Contains(dir, "$") && Within(t.Path, dir)
	return t
}

func (w *walker) threaten(c *Command, name word, dir string, deletes bool) {
	if t := w.threat(name, dir); name.text != "" && name.text != "-" && !isStandardStream(t.Path) && !w.stopped {
		if t.Deletes = deletes; strings.HasSuffix(t.Path, "/*") && (w.dotglob || c.usual == "find" || slices.Contains(c.Via, "find")) {
			t.Path += "*" // so that it matches hidden files
		}
		c.threats = append(c.threats, t)
		if rest, below := strings.CutPrefix(t.Path, w.dir); w.mayStray && below && !t.Unresolved && path.IsAbs(w.fallback) &&
			t.Path != w.threat(name, w.fallback).Path && (rest == "" || rest[0] == '/') {
			c.threats = append(c.threats, Threat{Path: w.fallback + rest, Deletes: deletes, Unless: w.dir})
		}
	}
}

// land notes that the sources among a command's arguments take the place of whatever is at target.
func (w *walker) land(c *Command, target argument, arguments []argument) {
	t := w.threat(target.word, c.Dir)
	folder := strings.HasSuffix(t.Path, "/") || target.slot != ""
	for _, a := range arguments {
		if a.role == roleDownload || a.role == roleReplace || a.role == roleFrom && remoteHost(a.text) != "" {
			w.threaten(c, target.word, c.Dir, false)
			w.threaten(c, word{text: target.text + "/" + lastName(a), unknown: target.unknown}, c.Dir, false)
			continue
		}
		if a.slot != "" || a.role != roleRead && a.role != roleMove && a.role != roleFrom || !w.spend(stepCost) {
			continue
		}
		source := w.threat(a.word, c.Dir)
		if a.role == roleMove || c.usual == "ln" {
			w.moves = append(w.moves, move{source, path.Clean(t.Path), folder, a.role != roleMove})
			if w.operator == "||" || len(c.options) > 0 { // it may be skipped, or decline to overwrite
				w.unsure = len(w.moves)
			}
		}
		if t.Source = source.Path; !isStandardStream(t.Path) {
			c.threats = append(c.threats, t)
		} else if a.role == roleMove {
			w.threaten(c, a.word, c.Dir, true)
		}
	}
}

// follow notes the operator before the next command. After any but &&, an earlier move or cd may have failed.
func (w *walker) follow(operator string) {
	if w.operator = operator; operator != "&&" {
		w.unsure = len(w.moves)
	}
	switch operator {
	case "||": // the script deals with the failure, as in cd a || exit
		w.fallback = ""
	case ";":
		w.mayStray = true
	}
}
