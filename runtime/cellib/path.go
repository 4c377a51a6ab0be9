package cellib

import (
	"strings"
	"unicode"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

func pathFunctions() []Function {
	text := types.StringType
	return []Function{
		{
			Name: "resolve", Doc: "The clean paths that names have, given the working and home directories. No link is followed.",
			Params: []*types.Type{StringsType, text, text}, Result: StringsType, Elementwise: true,
			Call: eachText(func(name string, args []ref.Val) string {
				return shell.Resolve(strings.TrimPrefix(name, "file://"), String(args[1]), String(args[2]))
			}),
		},
		{
			Name: "abbreviate", Doc: "The paths, with ~ for the given home directory and for those under /home and /Users.",
			Params: []*types.Type{StringsType, text}, Result: StringsType, Elementwise: true,
			Call: eachText(func(file string, args []ref.Val) string { return shell.Abbreviate(file, String(args[1])) }),
		},
		{
			Name: "hosts_of", Doc: "The hosts in URLs and in addresses such as user@host:path.",
			Params: []*types.Type{StringsType}, Result: StringsType, Elementwise: true,
			Call: eachText(func(address string, _ []ref.Val) string { return shell.Host(address) }),
		},
		{
			Name: "patched_files", Doc: "The files that patches change.",
			Params: []*types.Type{StringsType}, Result: StringsType, Elementwise: true,
			Call: func(args ...ref.Val) ref.Val { return Strings(shell.PatchedFiles(strings.Join(texts(args[0]), "\n"))) },
		},
		{
			Name: "within", Doc: "Whether the path is the given folder or lies below it. Nothing is within ''.", Method: true,
			Params: []*types.Type{text, text}, Result: types.BoolType,
			Call: func(args ...ref.Val) ref.Val { return types.Bool(shell.Within(String(args[0]), String(args[1]))) },
		},
		{
			Name: "within", Doc: "The paths that are within the given folder.", Method: true,
			Params: []*types.Type{StringsType, text}, Result: StringsType, Elementwise: true,
			Call: func(args ...ref.Val) ref.Val {
				return keepTexts(args[0], func(file string) bool { return shell.Within(file, String(args[1])) })
			},
		},
		pathTest("is", "Whether the path, as it is written, matches a table of globs.", (*shell.Globs).Match),
		pathTest("may_be", "Whether it matches, or may once the shell has expanded it.", (*shell.Globs).MayMatch),
		pathFilter("matching", "The paths that match a table of globs, or may once the shell has expanded them.", (*shell.Globs).MayMatch),
		pathFilter("except", "The paths that do not match it as they are written.",
			func(globs *shell.Globs, file string) bool { return !globs.Match(file) }),
		{
			Name: "name_parts", Doc: "The words of a name in lower case: both getUser and get_user give get and user.",
			Params: []*types.Type{text}, Result: StringsType,
			Call: func(args ...ref.Val) ref.Val { return Strings(nameParts(String(args[0]))) },
		},
	}
}

func pathTest(name, doc string, test func(*shell.Globs, string) bool) Function {
	return Function{
		Name: name, Doc: doc, Method: true, Params: []*types.Type{types.StringType, StringsType}, Result: types.BoolType,
		Prepare: func(table ref.Val) (Prepared, error) {
			globs, err := shell.NewGlobs(texts(table))
			return Prepared{Call: func(args ...ref.Val) ref.Val { return types.Bool(test(globs, String(args[0]))) }}, err
		},
	}
}

func pathFilter(name, doc string, keep func(*shell.Globs, string) bool) Function {
	return Function{
		Name: name, Doc: doc, Method: true, Params: []*types.Type{StringsType, StringsType}, Result: StringsType, Elementwise: true,
		Prepare: func(table ref.Val) (Prepared, error) {
			globs, err := shell.NewGlobs(texts(table))
			return Prepared{Call: func(args ...ref.Val) ref.Val {
				return keepTexts(args[0], func(file string) bool { return keep(globs, file) })
			}}, err
		},
	}
}

func keepTexts(list ref.Val, keep func(string) bool) ref.Val {
	all := texts(list)
	if len(all) == 0 {
		return list
	}
	return Strings(filter(all, keep))
}

// eachText maps the list in the first argument, and drops what becomes empty.
func eachText(f func(s string, args []ref.Val) string) func(...ref.Val) ref.Val {
	return func(args ...ref.Val) ref.Val {
		all := texts(args[0])
		if len(all) == 0 {
			return args[0]
		}
		mapped := make([]string, 0, len(all))
		for _, s := range all {
			if s = f(s, args); s != "" {
				mapped = append(mapped, s)
			}
		}
		return Strings(mapped)
	}
}

func nameParts(name string) (parts []string) {
	for field := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		start, afterLower := 0, false
		for i, r := range field {
			if afterLower && unicode.IsUpper(r) {
				parts, start = append(parts, strings.ToLower(field[start:i])), i
			}
			afterLower = unicode.IsLower(r)
		}
		parts = append(parts, strings.ToLower(field[start:]))
	}
	return parts
}
