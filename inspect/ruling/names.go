package ruling

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A ruling's rule is named VERB-WORDS-HASH, with this after it unless it is limited to a project.
const everywhere = "-everywhere"

// verbOf returns the verb of the ruling that a rule is named as, or "".
func verbOf(rule string) string {
	if named := regexp.MustCompile(`^(allow|deny)-.*[0-9a-f]{6}(` + everywhere + `)?$`).FindStringSubmatch(rule); named != nil {
		return named[1]
	}
	return ""
}

// Folder holds the rulings, within a policy folder.
const Folder = "rulings/"

func fileOf(rule string) string { return Folder + rule + ".bdsl" }

func ruleIn(file string) string {
	return strings.TrimSuffix(path.Base(filepath.ToSlash(file)), ".bdsl")
}

// christen names a draft after what it is about. Equal conditions get equal names, unless the user has made that one theirs.
func (j *job) christen(d *draft) *draft {
	about := j.record.Event.Tool
	if commands, _ := j.culprits(); len(commands) > 0 {
		about = cmp.Or(commands[0].String(), about)
	}
	words := regexp.MustCompile(`[a-z0-9]{1,16}`).FindAllString(strings.ToLower(about), 3)
	start, end := strings.Join(append([]string{j.Verb}, words...), "-")+"-", fingerprint(d.condition())
	if j.Everywhere {
		end += everywhere
	}
	d.name = start + end
	for n := 2; j.before.uses(d.name) && !j.before.holds(d.name, j.Verb); n++ {
		d.name = start + strconv.Itoa(n) + "-" + end
	}
	return d
}

// fingerprint returns the HASH of a condition, however its lines are indented or ended.
func fingerprint(condition string) string {
	sum := sha256.New()
	for line := range strings.Lines(condition) {
		_, _ = fmt.Fprintln(sum, strings.TrimSpace(line))
	}
	return fmt.Sprintf("%.3x", sum.Sum(nil))
}

func (f *folder) uses(rule string) bool {
	return f.sources.Files[fileOf(rule)] != nil || policy.Find(f.Policy.Rules, rule) != nil
}

// holds reports whether a rule is one of the folder's rulings, as it was written. One that the user has added to,
// remarked on or given another condition or reason is theirs, and is neither replaced nor removed.
func (f *folder) holds(rule, verb string) bool {
	file, _ := lang.Parse("", f.sources.Files[fileOf(rule)])
	if verbOf(rule) != verb || len(file.Forms) == 0 || len(file.Forms) > 2 || len(file.Comments) > 1 {
		return false
	}
	when, unless, reason := option(file.Forms[0], "when"), option(file.Forms[0], "unless"), option(file.Forms[0], "reason")
	return when != nil && strings.HasSuffix(strings.TrimSuffix(rule, everywhere), fingerprint(when[1].Text)) &&
		reason != nil && reason[1].Text == reasonFor(verb) && (unless == nil || unless[1].Text == suspect)
}

// option returns a form's keyword and its value, or nil.
func option(form *lang.Node, keyword string) []*lang.Node {
	at := slices.IndexFunc(form.Items, func(n *lang.Node) bool { return n.Keyword && n.Text == keyword })
	if at < 0 || at+1 == len(form.Items) {
		return nil
	}
	return form.Items[at : at+2]
}
