package shell

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPatterns(t *testing.T) {
	for _, test := range []struct{ pattern, matches, misses string }{
		{"git push --force|-f !-n", "git push -uf; git -C a push b --force", "git push; git stash push -f; git push -fn; git push -F; git push -- -f"},
		{"aws s3 rm", "aws --profile p s3 rm a; aws s3 RM", "aws s3 ls rm; aws s3"},
		{"az ... delete-*", "az a b delete-all", "az a undelete-all"},
		{"* -X|--request=delete", "http -XDELETE; http -X delete; a --request=DELETE", "http -X GET delete"},
		{"git branch .", "git branch -a", "git branch topic"},
		{"npm pub[lish]", "npm pub; npm publi; npm.cmd publish", "npm pu; npm public"},
		{"git log [-pv --all|--no-* -json|-m]", "git log -pv -3 --no-a; git log -json -m -- -x", "git log -px; git log --al; git log -mp; git -v a log"},
		{"mkfs*|python !help", "mkfs.ext4 a; python3.12", "mkfs help; pythonic"},
	} {
		table, err := NewPatterns([]string{test.pattern})
		require.NoError(t, err)
		for script := range strings.SplitSeq(test.matches, ";") {
			assert.True(t, table.Match(Parse(script, "", "")[0]), "%s: %s", test.pattern, script)
		}
		for script := range strings.SplitSeq(test.misses, ";") {
			assert.False(t, table.Match(Parse(script, "", "")[0]), "%s: %s", test.pattern, script)
		}
	}
	for _, bad := range []string{"", "-f", "git a||b", "ls [-a] b", "ls [-a b]"} {
		_, err := NewPatterns([]string{bad})
		assert.Error(t, err, bad)
	}
}

func TestGlobs(t *testing.T) {
	table, err := NewGlobs([]string{"/", "/etc/**", "~/.ssh/id_*", "**/.env{,.*}", "**/key", "$state/**", "!**/*.{pub,example}"})
	require.NoError(t, err)
	for file := range strings.FieldsSeq("/ /* /etc /ETC/a/b /e?c ~/.ssh/id_rsa .env /a/.env.local a/.en* a/k*") {
		assert.True(t, table.MayMatch(file), file)
	}
	for file := range strings.FieldsSeq("/a /a/etc /etcetera ~/.ssh/id_rsa.pub .env.example a.env a/* /**/a * */*") {
		assert.False(t, table.MayMatch(file), file)
	}
	assert.False(t, table.Match("/e*"))
	for file, want := range map[string]bool{"/a/KEY": true, "/a/\u212aey": true, "/é/.ENV": true, "/a/kay": false, "~/.SSH/ID_A.PUB": false} {
		assert.Equal(t, want, table.Match(file), file)
	}
}

func TestPaths(t *testing.T) {
	assert.Equal(t, "/b", Resolve("../b", "/a", ""))
	assert.Equal(t, "../b", Resolve("../b/", "", ""))
	assert.Equal(t, "~/b", Resolve("~/a/../b", "/a", ""))
	assert.Equal(t, "/home", Resolve("~/..", "/a", ""))
	assert.Equal(t, "/home/ann/b", Resolve("~ann/b", "/a", "/h"))
	assert.Equal(t, "C:/a/b/c", Resolve(`b\c`, `C:\a`, ""))
	for file, want := range map[string]string{
		"/h/a": "~/a", "/home/ann": "~", "/Users/ann/a": "~/a", "/root/a": "~/a", "C:/Users/ann/a": "~/a", "/home": "/home", "/hh": "/hh",
	} {
		assert.Equal(t, want, Abbreviate(file, "/h"))
	}
	for address, want := range map[string]string{
		"https://a:b@Example.org:1/c@d": "example.org", "[::1]:80": "::1", "git@db:a/b": "db", "db/a": "db", ":80": "localhost",
	} {
		assert.Equal(t, want, Host(address))
	}
}
