package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type manualPage struct{ path, text string }

var (
	fenced   = regexp.MustCompile("(?ms)^```([\\w ]*)\n(.*?)^```")
	codeSpan = regexp.MustCompile("`([^`]+)`")
)

func manual(t *testing.T) (pages []manualPage) {
	paths, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	for _, path := range append(paths, "../../README.md", "../../CHANGELOG.md") {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		pages = append(pages, manualPage{path, strings.ReplaceAll(string(text), "\r\n", "\n")})
	}
	return pages
}

func (p manualPage) find(pattern *regexp.Regexp) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(fenced.ReplaceAllString(p.text, ""), -1) {
		found = append(found, match[1])
	}
	return found
}

func TestLinksInDocs(t *testing.T) {
	heading, link, unspelt := regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`\]\(([^):]+)\)`), regexp.MustCompile(`[^\w -]`)
	var anchors []string
	for _, page := range manual(t) {
		for _, title := range page.find(heading) {
			anchors = append(anchors, filepath.Clean(page.path)+"#"+strings.ReplaceAll(unspelt.ReplaceAllString(strings.ToLower(title), ""), " ", "-"))
		}
	}
	for _, page := range manual(t) {
		for _, target := range page.find(link) {
			if strings.HasPrefix(target, "#") {
				target = filepath.Base(page.path) + target
			}
			path := filepath.Join(filepath.Dir(page.path), target)
			_, err := os.Stat(path)
			assert.True(t, err == nil || slices.Contains(anchors, path), "%s links to %s", page.path, target)
		}
	}
}

func TestCommandsInDocs(t *testing.T) {
	root := kong.Must(&struct{}{}, append(commands(), kong.Vars{"policy": "", "state": ""})...).Model.Node
	flag := regexp.MustCompile(`^\[?--(?:no-)?([a-z-]+)`)
	for _, page := range manual(t) {
		for _, span := range page.find(codeSpan) {
			words := strings.Fields(span)
			if len(words) < 2 || words[0] != "bdsl" {
				continue
			}
			command := root
			for _, word := range words[1:] {
				if i := slices.IndexFunc(command.Children, func(child *kong.Node) bool { return child.Name == word }); i >= 0 {
					command = command.Children[i]
				} else if name := flag.FindStringSubmatch(word); name != nil {
					known := func(f *kong.Flag) bool { return strings.TrimPrefix(f.Name, "no-") == name[1] }
					assert.True(t, slices.ContainsFunc(slices.Concat(command.AllFlags(false)...), known), "%s: %s has no %s", page.path, span, word)
				}
			}
			assert.True(t, command != root, "%s: %s is no command", page.path, span)
		}
	}
}

// A name in code type must be in the code, outside its comments, or in one of the page's own examples.
func TestNamesInDocs(t *testing.T) {
	word, comment := regexp.MustCompile(`\w+(?:-\w+)*`), regexp.MustCompile(`(?m)^\s*(?://|;).*`)
	known := map[string]bool{"pricing": true, "changeme": true} // a setting of credence-pi's, and a password
	require.NoError(t, filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		known[entry.Name()] = true
		if entry.IsDir() && slices.Contains([]string{".git", ".tools", "node_modules"}, entry.Name()) {
			return fs.SkipDir
		}
		if entry.IsDir() || !slices.Contains([]string{".go", ".bdsl", ".js", ".ts", ".mk", ".txtar"}, filepath.Ext(path)) {
			return nil
		}
		text, err := os.ReadFile(path)
		for _, name := range word.FindAllString(comment.ReplaceAllString(string(text), ""), -1) {
			known[name], known[strings.ReplaceAll(name, "-", "_")] = true, true // as CEL spells it
		}
		return err
	}))
	name := regexp.MustCompile(`^[:(]?([a-z]+(?:[-_][a-z]+)*)\)?$`)
	for _, page := range manual(t) {
		if filepath.Base(page.path) == "CHANGELOG.md" { // it also names what is gone
			continue
		}
		examples := word.FindAllString(strings.Join(fenced.FindAllString(page.text, -1), "\n"), -1)
		for _, span := range page.find(codeSpan) {
			if match := name.FindStringSubmatch(span); match != nil {
				assert.True(t, known[match[1]] || slices.Contains(examples, match[1]), "%s names %s", page.path, span)
			}
		}
	}
}
