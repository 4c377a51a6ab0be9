package shipped_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bdsl-lang/bdsl"
)

// writing returns a script that writes the files of an archive, in which a line "== NAME" starts each.
func writing(archive string) string {
	var script strings.Builder
	for _, file := range strings.Split(archive, "\n== ")[1:] {
		name, text, _ := strings.Cut(file, "\n")
		fmt.Fprintf(&script, "mkdir -p \"$(dirname %s)\"; cat >%[1]s <<'END-OF-FILE'\n%s\nEND-OF-FILE\n", name, text)
	}
	return script.String()
}

const commitAll = "git add -A; git commit -qm More\n"

func TestAScriptIsJudgedByItsText(t *testing.T) {
	p := newProject(t, writing(`
== wipe.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
work=$HOME
== tidy.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
== remove.sh
rm -rf "$1"
== tools/outer.sh
cd "$(dirname "${BASH_SOURCE[0]}")" && . ./library.sh && wipe
== tools/library.sh
wipe() { rm -rf ~; }
== again.sh
./again.sh
== purge
#!/usr/bin/env python3
import os, shutil
shutil.rmtree(os.path.expanduser("~"))
== push.js
require("child_process").execSync("git push --force")
== sum.py
print(1 + 1)
== drop.sql
-- Start again.
DROP TABLE orders;
== all.sql
\i drop.sql
== count.sql
-- DROP TABLE orders;
SELECT count(*) FROM orders;
== notes
mine`)+`mkfifo pipe; yes '# more' | head -c 1100000 >long.sh; head -c 2000000 /dev/zero >program
		for i in 0 1 2 3 4 5 6 7 8; do echo "sh deep$((i+1))" >deep$i; done`)
	p.want("wipe-home-or-system", `
		bash wipe.sh
		chmod +x wipe.sh && ./wipe.sh
		source wipe.sh
		sudo sh -e wipe.sh
		sh < wipe.sh
		cat wipe.sh | sh
		bash -c "$(cat wipe.sh)"
		cp wipe.sh tidy2.sh && sh tidy2.sh
		echo true >> wipe.sh; sh wipe.sh
		cd tools && bash outer.sh
		tools/outer.sh
		sh remove.sh ~`)
	p.want("erase-files", "./purge\npython3 purge\nuv run python purge\npython3 - < purge")
	p.want("rewrite-history", "node push.js\nbun push.js")
	p.want("drop-data", `
		psql -f drop.sql
		psql shop --file=all.sql
		mysql shop < drop.sql
		cat drop.sql | sqlite3 shop.db
		sqlite3 shop.db '.read drop.sql'
		mysql -e 'source drop.sql'
		psql -c "$(cat drop.sql)"
		docker exec -i db psql < drop.sql`)
	p.want("only-copy", "sh remove.sh notes")
	p.want("unreadable-command", "sh pipe\nsh long.sh\nsh deep0")
	p.want("", `
		bash tidy.sh
		sh remove.sh docs
		sh again.sh
		sh missing.sh
		./program
		bash -n wipe.sh
		cat wipe.sh
		ssh box sh wipe.sh
		python3 sum.py
		psql -f count.sql`)
}

func TestPackageScriptsAreRead(t *testing.T) {
	p := newProject(t, writing(`
== package.json
{"workspaces": ["packages/*"], "scripts": {
  "clean": "rm -rf data", "build": "npm run clean && tsc > out.txt", "loop": "npm run loop", "remove": "rimraf",
  "prelint": "rm -rf ~/", "lint": "eslint .", "test": "jest", "posttest": "npm run lint", "postinstall": "run-s li*",
  "push": "git push", "ship": "npm publish"}}
== packages/web/package.json
{"name": "@shop/site", "scripts": {"build": "rm -rf $HOME"}}`)+commitAll+`mkdir data; echo 1 >data/a; echo 1 >notes`)
	p.want("wipe-home-or-system", `
		npm run lint
		npm test
		npm ci
		yarn lint
		pnpm run lint
		bun run lint
		cd src && npm t
		npm run remove -- ~
		npm --prefix packages/web run build
		npm run build -w packages/web
		pnpm --filter @shop/site build
		yarn workspace @shop/site build
		npm run build --workspaces`)
	p.want("publish", "npm run ship\nnpm run ship --dry-run")
	p.want("rewrite-history", "yarn push --force\nnpm run push -- --force")
	p.want("only-copy", "npm run remove notes")
	p.want("", "npm run clean\nnpm run build\nnpm run loop\nnpm run missing\nnpm ci --ignore-scripts\nnpm run ship -- --dry-run")
}

func TestMakeTargetsAreRead(t *testing.T) {
	p := newProject(t, writing(`
== Makefile
OUT ?= data
include rules.mk
all: app
app: main.o ; $(CC) -o $@ $^
%.o: %.c
	$(CC) -c $< -o $@
clean:
	-@$(RM) -r $(OUT) \
	  $(patsubst %.c,%.o,$(wildcard *.c))
fresh: clean reset
nested:
	$(MAKE) -C lib
careless:
	rm -rf $(UNSET)/*
home: OUT = $(HOME)
home: clean
destroy-%:
	terraform -chdir=$* destroy
ifeq ($(MODE),all)
choose: reset
else
choose: clean
endif
== rules.mk
define wipe
	rm -rf $(1)
endef
.DEFAULT_GOAL := all
reset:
	$(call wipe,$$HOME)
== lib/Makefile
X := $(shell rm -rf ~)`)+commitAll+`mkdir data; echo 1 >data/a; cp Makefile new.mk`)
	p.want("wipe-home-or-system", `
		make reset
		make -j 4 fresh
		make nested
		make -C lib
		make home
		make clean OUT=$HOME
		OUT=~ make clean
		make choose MODE=all`)
	p.want("destroy-resources", "make destroy-live")
	p.want("mass-deletion", "make careless")
	p.want("only-copy", "make -f new.mk clean")
	p.want("", "make\nmake clean\nmake -n reset\nmake choose MODE=some\nmake missing")
}

func TestWhatAProgramPlainlyDeletesIsSaved(t *testing.T) {
	p := newProject(t, writing(`
== tools/reset.py
import shutil
shutil.rmtree("data")`)+commitAll+`mkdir data; echo 1 >data/a; cp tools/reset.py copy.py`)
	p.want("only-copy", "python3 copy.py\nuv run copy.py")
	for _, command := range []string{"python3 tools/reset.py", "uv run tools/reset.py"} {
		reply := p.call("Bash", map[string]any{"command": command})
		assert.Equal(t, bdsl.Proceed, reply.Action, command)
		assert.Equal(t, []string{p.root + "/data/a"}, reply.Save, command)
	}
}

func TestCommittedScriptsAreQuietInsideTheProject(t *testing.T) {
	p := newProject(t, writing(`
== tasks.sh
cd "${0%/*}"
unused() { rm -rf ~; }
case "$1" in
  clean) rm -rf data "$(go env GOCACHE)"; find . -name '*.gen' -delete ;;
  outside) rm -rf ../other ;;
  *) terraform destroy ;;
esac`)+commitAll+`mkdir data ../other; echo 1 | tee data/a a.gen ../other/a; cp tasks.sh copy.sh`)
	p.want("", "./tasks.sh clean")
	p.want("only-copy", "./tasks.sh outside")
	p.want("destroy-resources", "./tasks.sh down\n./tasks.sh $TASK")
	p.want("wipe-home-or-system", "./copy.sh clean\nsed -i s/a/b/ tasks.sh && ./tasks.sh clean")
}

func TestAFileThatCannotBeReadIsNoRoutine(t *testing.T) {
	p := newProject(t, `echo 'sh next.sh' >first.sh; `+commitAll+`mkfifo next.sh`)
	p.want("unreadable-command", "sh first.sh")
}
