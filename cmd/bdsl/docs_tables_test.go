package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The tables' examples become the tests of a policy.
func TestTablesInDocs(t *testing.T) {
	t.Parallel()
	var policy strings.Builder
	tests := 0
	want := func(prompt, commands, reply string) {
		for _, command := range codeSpan.FindAllStringSubmatch(strings.ReplaceAll(commands, `\|`, "|"), -1) {
			tests++
			fmt.Fprintf(&policy, "(test \"%d\" (user `%q`) (call \"Bash\" `{'command': %q}`) (want %s))\n", tests, prompt, command[1], reply)
		}
	}

	var described, shipped []string
	for _, row := range tableOf(t, "rules.md", "| File | Rule |") {
		described = append(described, row[1])
		want("", row[4], row[2]+" :rule "+strings.Trim(row[1], "`"))
	}
	for _, row := range tableOf(t, "names.md", "| Name | Verdict |") {
		shipped = append(shipped, row[0])
	}
	assert.ElementsMatch(t, shipped, described)
	for _, row := range tableOf(t, "rules.md", "| Command | Verdict |") {
		want("", row[0], row[1])
	}
	for _, row := range tableOf(t, "consent.md", "| You say | Call |") {
		if !strings.Contains(row[0], "to the question") { // an answer is no prompt
			for prompt := range strings.SplitSeq(row[0], " / ") {
				want(prompt, row[1], map[string]string{"excused": "proceed", "asks": "ask"}[row[2]])
			}
		}
	}

	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tables.bdsl"), []byte(policy.String()), 0o600))
	output, err := exec.Command("bdsl", "test", dir).CombinedOutput()
	assert.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), fmt.Sprint(tests, " passed"))
}

// tableOf returns the cells below a header that starts so.
func tableOf(t *testing.T, name, header string) (rows [][]string) {
	pages := manual(t)
	page := pages[slices.IndexFunc(pages, func(p manualPage) bool { return filepath.Base(p.path) == name })]
	_, table, found := strings.Cut(page.text, header)
	require.True(t, found, "%s has no %s", name, header)
	table, _, _ = strings.Cut(table, "\n\n")
	for _, line := range strings.Split(strings.TrimSpace(table), "\n")[2:] {
		var cells []string
		for cell := range strings.SplitSeq(line[1:], " |") {
			cells = append(cells, strings.TrimSpace(cell))
		}
		rows = append(rows, cells)
	}
	return rows
}
