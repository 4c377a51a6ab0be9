package watch

import (
	"fmt"
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWritesNewFilesAndSubfolders(t *testing.T) {
	f := newFolder(t)
	f.write("policy/a.bdsl", "1")
	f.watch("policy", func() {
		f.next("[a.bdsl:1]")
		f.write("policy/a.bdsl", "2")
		f.next("[a.bdsl:2]")
		f.write("policy/notes.txt", "not policy")
		f.write("policy/x/y/b.bdsl", "3")
		f.next("[a.bdsl:2 x/y/b.bdsl:3]")
		f.write("policy/x/y/b.bdsl", "4")
		f.next("[a.bdsl:2 x/y/b.bdsl:4]")
		f.rename("policy/x", "policy/z")
		f.next("[a.bdsl:2 z/y/b.bdsl:4]")
		f.write("policy/z/y/b.bdsl", "5")
		f.next("[a.bdsl:2 z/y/b.bdsl:5]")
		f.remove("policy/a.bdsl")
		f.after(quiet + vanishing - 1)
		f.after(1, "[z/y/b.bdsl:5]")
	})
}

func TestSavesByRename(t *testing.T) {
	f := newFolder(t)
	f.write("policy/a.bdsl", "1")
	f.watch("policy", func() {
		f.next("[a.bdsl:1]")
		for _, version := range []string{"2", "3"} {
			f.rename("policy/a.bdsl", "policy/a.bdsl~")
			f.after(vanishing - 1)
			f.write("policy/a.bdsl", version)
			f.remove("policy/a.bdsl~")
			f.next("[a.bdsl:" + version + "]")
		}
		f.write("policy/.a.tmp", "4")
		f.rename("policy/.a.tmp", "policy/a.bdsl")
		f.next("[a.bdsl:4]")
	})
}

func TestHalfAFileIsNotLoaded(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells that a file is open for writing")
	}
	f := newFolder(t)
	f.write("policy/a.bdsl", "1")
	f.watch("policy", func() {
		f.next("[a.bdsl:1]")
		file, err := os.Create(f.path("policy/a.bdsl"))
		require.NoError(f, err)
		for _, part := range []string{"one ", "whole"} {
			_, err = file.WriteString(part)
			require.NoError(f, err)
			f.after(writing / 3)
		}
		require.NoError(f, file.Close())
		f.next("[a.bdsl:one whole]")

		file, err = os.Create(f.path("policy/a.bdsl"))
		require.NoError(f, err)
		defer file.Close()
		_, err = file.WriteString("never closed")
		require.NoError(f, err)
		f.after(writing)
		f.next("[a.bdsl:never closed]")
	})
}

func TestARunOfEventsPutsOffAReadingOnlySoLong(t *testing.T) {
	f := newFolder(t)
	f.write("policy/a.bdsl", "1")
	f.watch("policy", func() {
		f.next("[a.bdsl:1]")
		for range longest/(quiet/2) - 1 {
			f.write("policy/a.bdsl", "2")
			f.after(quiet / 2)
		}
		f.write("policy/a.bdsl", "3")
		f.after(quiet/2, "[a.bdsl:3]")
	})
}

func TestAConfigMapSwap(t *testing.T) {
	f := newFolder(t)
	f.write("policy/..v1/a.bdsl", "1")
	f.link("policy/..data", "..v1")
	f.link("policy/a.bdsl", "..data/a.bdsl")
	f.watch("policy", func() {
		f.next("[a.bdsl:1]")
		for version := 2; version <= 3; version++ {
			f.write(fmt.Sprintf("policy/..v%d/a.bdsl", version), fmt.Sprint(version))
			f.link("policy/..data", fmt.Sprint("..v", version))
			f.remove(fmt.Sprint("policy/..v", version-1))
			f.next(fmt.Sprintf("[a.bdsl:%d]", version))
		}
	})
}

func TestLinks(t *testing.T) {
	f := newFolder(t)
	f.write("one/policy/a.bdsl", "1")
	f.write("two/policy/a.bdsl", "3")
	f.write("dotfiles/text", "5")
	f.link("current", "one")
	f.link("policy", f.path("current/policy"))
	f.watch("policy", func() {
		f.next("[a.bdsl:1]")
		f.write("one/policy/a.bdsl", "2")
		f.next("[a.bdsl:2]")
		f.link("current", "two")
		f.next("[a.bdsl:3]")
		f.write("two/policy/a.bdsl", "4")
		f.next("[a.bdsl:4]")
		f.link("two/policy/a.bdsl", "../../dotfiles/text")
		f.next("[a.bdsl:5]")
		f.write("dotfiles/text", "6")
		f.next("[a.bdsl:6]")
	})
}

func TestAFolderThatAppearsAndIsReplaced(t *testing.T) {
	f := newFolder(t)
	f.watch("config/bdsl", func() {
		f.next("[]")
		f.write("config/bdsl/a.bdsl", "1")
		f.next("[a.bdsl:1]")
		f.write("new/a.bdsl", "2")
		f.rename("config/bdsl", "old")
		f.rename("new", "config/bdsl")
		f.next("[a.bdsl:2]")
		f.write("config/bdsl/a.bdsl", "3")
		f.next("[a.bdsl:3]")
		f.remove("config")
		f.write("config/bdsl/a.bdsl", "4")
		f.next("[a.bdsl:4]")
		f.write("config/bdsl/a.bdsl", "5")
		f.next("[a.bdsl:5]")
		f.remove("config")
		f.after(quiet+vanishing, "[]")
	})
}
