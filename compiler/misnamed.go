package compiler

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"sync"
)

// misnamed matches a slip in an extension, and what editors and downloads add to one. Backups are meant not to be read.
var misnamed = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(.+?\.)(?:(bsdl|bdls|dbsl|bdsll|bds|bdl)|(bdsl|json)(?:\.(?:txt|text|rtf|lisp|scm|json)|\.| +| \(\d+\)| copy))$`)
})

// The adapters' settings lie beside the policy, and are lost to a slip in the same way.
const settingsFile = "hosts.json"

var misnamedSettings = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^hosts?\.(?:json[c5]?|jsn|josn|ya?ml|toml)$`) })

// NotLoaded is the code of the warning about a file that has a [MeantName].
const NotLoaded = "not-loaded"

// MeantName returns the name that a file which is not read was probably meant to have, or "".
func MeantName(name string) string {
	if base := path.Base(name); base != settingsFile && misnamedSettings().MatchString(base) {
		return settingsFile
	}
	parts := misnamed().FindStringSubmatch(path.Base(name))
	if parts == nil || IsSource(name) {
		return ""
	}
	meant := parts[1] + cmp.Or(strings.ToLower(parts[3]), "bdsl")
	if IsSource(meant) || meant == settingsFile {
		return meant
	}
	return ""
}
