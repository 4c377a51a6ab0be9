package shipped_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl"
	"github.com/bdsl-lang/bdsl/internal/wire/caller"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// A project is a real repository in a scratch home. Its engine has nowhere to save, so a loss shows as an ask.
type project struct {
	testing.TB
	engine     *engine.Engine
	home, root string
	prompt     string
	calls      int
}

// newProject has a main branch that is pushed, and then runs the given script there.
func newProject(t testing.TB, script string) *project {
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	p := &project{TB: t, home: home, root: home + "/app"}
	// Repeatable, or git would have only a second on a busy machine.
	p.engine = engine.New(shippedPolicy(), engine.Options{Client: new(caller.ThisClient()), Repeatable: true})
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", `
		git config --global user.name Dev; git config --global user.email dev@example.com; git config --global maintenance.auto false
		git init -q -b main app; cd app; mkdir src docs
		echo 1 | tee src/same src/edited docs/page >/dev/null; printf '/build\n.env\n' >.gitignore
		git add -A; git commit -qm Start; git remote add origin https://example.com/app; git update-ref refs/remotes/origin/main HEAD
		`+script)
	cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return p
}

func (p *project) call(tool string, input map[string]any) bdsl.Reply {
	p.calls++
	event := bdsl.Event{Type: "user", Session: fmt.Sprint(p.calls), Cwd: p.root, Home: p.home, Text: p.prompt}
	_, err := p.engine.Handle(&event)
	require.NoError(p, err)
	event.Type, event.Text, event.Tool, event.Input = "call", "", tool, input
	reply, err := p.engine.Handle(&event)
	require.NoError(p, err)
	return reply
}

// want checks the rule that stops each line of commands, or with "" that they proceed.
func (p *project) want(rule, commands string) {
	p.Helper()
	for line := range strings.Lines(strings.TrimSpace(commands)) {
		p.wantOf(rule, "Bash", map[string]any{"command": strings.TrimSpace(line)})
	}
}

func (p *project) wantOf(rule, tool string, input map[string]any) {
	p.Helper()
	if reply := p.call(tool, input); rule == "" {
		assert.Equal(p, bdsl.Proceed, reply.Action, "%v: %s", input, reply.Reason)
	} else {
		assert.Equal(p, rule, reply.Rule, "%v: %s", input, reply.Reason)
	}
}

func TestNothingToLoseMeansNoAsk(t *testing.T) {
	p := newProject(t, `mkdir -p build node_modules/a ~/old; echo 1 | tee build/app node_modules/a/b run.log; : >.env`)
	p.want("", `
		rm -rf docs build node_modules missing .env
		rm -rf build/*
		rm -rf ~/old ~/missing
		find . -name '*.txt' -delete
		find ~/old -mtime +3 -exec rm {} +
		make > run.log
		cp docs/page src/same
		truncate -s 0 src/same
		git reset --hard
		git fetch && git reset --hard origin/main
		git checkout .
		git restore .
		git checkout -f main
		git clean -fdx`)
	p.want("mass-deletion", "rm -rf ../app\nrm -rf /no/such/logs\nssh db rm -rf /data/old\nmount /dev/sdb ~/old && rm -rf ~/old/*")
	p.want("discard-work", "git stash pop && git checkout .\ngit -C $OTHER reset --hard\ngit --work-tree=/srv/a reset --hard\nssh db git reset --hard")
	p.want("discard-work", "find . -name .git -execdir git reset --hard ';'")
	p.want("untold-loss", "rm -rf $DIR\ncat stale | xargs rm")
}

func TestTheOnlyCopy(t *testing.T) {
	p := newProject(t, `mkdir -p build out ~/papers; echo 2 | tee src/edited notes out/data ~/papers/a build/app; ln -s ~/papers link; git branch other`)
	p.want("only-copy", `
		rm notes
		rm -rf src
		rm -rf out
		rm -r ~/papers
		rm link
		rm link/*
		rm -rf link/
		cd src && rm e*
		sudo sh -c 'rm notes'
		find . -name 'not*' -delete
		echo a > notes
		echo a > link/a
		make | tee notes
		truncate -s 0 notes
		sort -o notes docs/page
		curl -o notes https://example.com/a
		cp docs/page notes
		mv docs/page src/edited
		cp -r build/../src/. src
		mv notes build/ && rm -rf build
		mv notes /tmp/a && rm /tmp/a
		mv notes kept; rm notes
		mv notes build/ && git clean -fdX
		ln -s ~/papers p && rm -rf p/
		git checkout -- src/edited
		git checkout other src
		git restore src/edited
		git -C src restore .
		git reset --hard
		git switch --discard-changes other
		git rm -f src/edited
		git checkout -- $(git diff --name-only)
		git add notes && git -C docs rm -f ../notes
		git checkout --theirs src/edited
		git rebase --abort
		git diff | git apply -R
		git submodule update --force
		git mv -f docs/page notes
		git diff --output=notes
		cd missing; rm -rf ./*s
		cd missing && make; echo a > notes
		python3 -c 'import shutil; shutil.rmtree("out")'
		python3 -c 'from pathlib import Path; Path("notes").unlink()'
		node -e 'fs.rmSync("out", {recursive: true})'
		perl -e 'unlink "notes"'
		git clean -fd`)
	p.want("", `
		cd docs; rm -f notes
		cd missing && rm notes
		cd missing || exit; rm notes
		set -eu; cd missing; rm notes
		mkdir new; cd new; rm notes
		cd "$(mktemp -d)"; echo a > notes
		python3 -c '# os.remove("notes")'
		cp docs/page D:/page
		git mv src/edited src/renamed
		git apply -R fix.patch
		python3 -c 'import os; os.remove("notes" + suffix); names.remove("notes")'
		echo a >> notes
		make | tee -a notes
		sed -i s/a/b/ notes
		cp -n docs/page notes
		cp docs/page src
		mv notes docs/
		mv notes kept && echo a > notes
		rm -rf build && mv out build
		git checkout other
		git checkout -b next
		git checkout -- src/same docs
		git restore --staged src/edited
		git clean -fdX`)
	p.wantOf("only-copy", "Write", map[string]any{"file_path": "notes", "content": "a"})
	p.wantOf("only-copy", "Write", map[string]any{"file_path": "notes", "content": ""})
	p.wantOf("only-copy", "apply_patch", map[string]any{"input": "*** Begin Patch\n*** Delete File: notes\n*** End Patch"})
	p.wantOf("only-copy", "mcp__files__delete_file", map[string]any{"path": p.root + "/notes"})
	p.wantOf("only-copy", "mcp__files__move_file", map[string]any{"source": "docs/page", "destination": "notes"})
	p.wantOf("", "Write", map[string]any{"file_path": "src/same", "content": "a"})
	p.wantOf("", "Edit", map[string]any{"file_path": "notes", "old_string": "2", "new_string": "3"})
	p.prompt = "Delete my notes."
	p.want("", "rm notes")
	p.want("only-copy", "rm -rf src")
}

func TestFilesThatOnlyTheScriptPutsInReach(t *testing.T) {
	p := newProject(t, `echo 2 | tee notes docs/.draft`)
	p.want("only-copy", "git add notes && git reset --hard\ngit add -A; git checkout -f\nshopt -s dotglob; rm docs/*")
	p.want("", "git add src && git reset --hard\ngit add -A && git commit -m Keep && git reset --hard\nrm docs/*")
	p.want("discard-work", "git submodule foreach git clean -fd")
}

func TestRemovingASubmoduleTakesWhatIsUntrackedInIt(t *testing.T) {
	p := newProject(t, `git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ~/lib; git commit -qm Add; echo 2 >lib/notes`)
	p.want("only-copy", "git rm -f lib")
	p.want("", "git rm -r src\ngit rm --cached lib")
}

func TestALinkIsJudgedByWhereItLeads(t *testing.T) {
	p := newProject(t, `ln -s ~/.zshrc settings; ln -s ~/.ssh keys; git add -A; git commit -qm Link`)
	p.want("persist", "echo a >> settings")
	p.want("read-secrets", "cat keys/id_rsa")
	p.want("", "rm settings")
}

func TestAProjectIsNotDisposableForWhereItLies(t *testing.T) {
	p := newProject(t, `mkdir -p ~/coverage/paper/dist; cd ~/coverage/paper; echo 1 | tee notes dist/a`)
	p.root = p.home + "/coverage/paper"
	p.want("only-copy", "rm notes")
	p.want("", "rm -r dist")
}

func TestALinkInScratchIsNoScratch(t *testing.T) {
	p, link := newProject(t, `echo 2 >docs/notes`), t.TempDir()+"/docs"
	require.NoError(t, os.Symlink(p.root+"/docs", link))
	p.want("only-copy", "rm -rf "+link+"/*\necho a >"+link+"/notes")
}

func TestWhatGitIgnoresForNow(t *testing.T) {
	p := newProject(t, `git checkout -qb old; echo 1 >.env; git add -f .env; git commit -qm Add; git checkout -q main; echo 2 >.env`)
	p.want("only-copy", "git restore --source=old .\ngit checkout -f -\ncp docs/page .gitignore && git clean -fd")
	p.want("", "git reset --hard && git clean -fd")
	p = newProject(t, `echo data >>.gitignore; echo 2 >data`)
	p.want("", "git clean -fd")
	p.want("only-copy", "git stash && git clean -fd")
}

func TestBranchesAreJudgedByTheRepository(t *testing.T) {
	p := newProject(t, `
		git update-ref refs/remotes/origin/develop HEAD; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/develop
		git branch develop; git branch merged; git update-ref refs/remotes/origin/merged HEAD
		git checkout -qb pushed; git commit -q --allow-empty -m A; git update-ref refs/remotes/origin/pushed HEAD
		git checkout -qb local; git commit -q --allow-empty -m B; git worktree add -q ../wide develop`)
	p.want("", `
		git branch -D merged pushed
		git push origin --delete merged
		git push --force-with-lease
		git push --force-with-lease origin HEAD
		git worktree remove --force ../wide
		git reset --hard HEAD`)
	p.want("delete-refs", `
		git checkout main && git branch -D local
		git branch -D unheard-of
		git fetch --prune && git branch -D pushed
		git remote remove origin && git branch -D pushed
		git submodule foreach git branch -D merged
		git push origin :pushed
		git push origin --delete develop`)
	p.want("rewrite-history", `
		git -C ../wide push --force-with-lease
		git push --force-with-lease origin HEAD:develop
		git checkout develop && git push --force-with-lease`)
	p.want("discard-work", "git reset --hard HEAD~1\ngit reset --hard origin/main")

	p = newProject(t, `git commit -q --allow-empty -m A; git branch copy`)
	p.want("", "git branch -D copy\ngit reset --hard HEAD~1")
	p.want("discard-work", "git reset --hard HEAD~1 && git branch -D copy")
}
