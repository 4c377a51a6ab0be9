package lsp

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/protocol"

	"github.com/bdsl-lang/bdsl/compiler"
)

func TestDiagnosticsCountUTF16InsideCEL(t *testing.T) {
	e := newEditor(t, nil)
	at := e.open("new.bdsl", "; é\r\n(rule r :then ask :when `'😀' == call.tol`)‸")
	assert.Equal(t, []string{"1:33-41 unknown-name"}, e.diagnostics("new.bdsl"))

	actions, err := e.CodeAction(e.ctx, &protocol.CodeActionParams{TextDocument: at.TextDocument, Range: protocol.Range{Start: at.Position, End: at.Position}})
	require.NoError(t, err)
	require.Len(t, actions, 1)
	fixed := e.edited(at.TextDocument.URI, actions[0].(*protocol.CodeAction).Edit.Changes[at.TextDocument.URI])
	assert.Contains(t, fixed, "`'😀' == call.tool`)")
	e.change("new.bdsl", fixed)
	assert.Empty(t, e.diagnostics("new.bdsl"))
}

func TestDiagnosticsCrossFiles(t *testing.T) {
	e := newEditor(t, map[string]string{"a.bdsl": "(dial stamina 3)", "b.bdsl": "(profile p (stamina 6))"})
	e.open("a.bdsl", "(dial endurance 3)")
	assert.Equal(t, []string{"0:12-19 unknown-dial"}, e.diagnostics("b.bdsl"))
	require.NoError(t, e.DidClose(e.ctx, &protocol.DidCloseTextDocumentParams{TextDocument: protocol.TextDocumentIdentifier{URI: e.uri("a.bdsl")}}))
	assert.Empty(t, e.diagnostics("b.bdsl"))
}

func TestWhatADocumentIsCompiledWith(t *testing.T) {
	e := newEditor(t, map[string]string{
		"one/a.bdsl": "(dial stamina 3)", "two/a.bdsl": "(dial stamina 3)", "configured/deep/er/a.bdsl": "(dial stamina 3)",
	})
	const setsDial = "(profile p (stamina 6))"
	for _, c := range []struct{ name, text, want string }{
		{"one/sub/b.bdsl", setsDial, ""},
		{"two/profiles/late/utility.bdsl", "(define stamna 6)", "0:8-14 unknown-dial"},
		{"configured/other/b.bdsl", setsDial, ""},
		{"three/b.bdsl", setsDial, "0:12-19 unknown-dial"},
		{"untitled:Untitled-1", setsDial, "0:12-19 unknown-dial"},
		{"scripts/good.bdsl", "(define a 1) (define a 2) (+ a 1)", ""},
		{"scripts/bad.bdsl", "(print (first (list)))", "0:7-21"},
	} {
		e.open(c.name, c.text)
		found := strings.Join(e.diagnostics(c.name), ", ")
		assert.True(t, strings.HasPrefix(found, c.want) && (found == "") == (c.want == ""), "%s: %s", c.name, found)
	}
}

func TestAFaultInTheShippedPolicyIsShownAtItsCause(t *testing.T) {
	e := newEditor(t, nil)
	e.open("a.bdsl", "\n(define call.kind 1)")
	found := e.diagnostics("a.bdsl")
	require.NotEmpty(t, found)
	assert.Contains(t, found[0], "1:8-17")
}

func TestFailingTestsAreShownOnSave(t *testing.T) {
	e := newEditor(t, nil)
	e.open("a.bdsl", "")
	at := e.change("a.bdsl", "(test \"t\" (call \"Bash\" `{'command': 'ls'}`)\n(want block))")
	assert.Empty(t, e.diagnostics("a.bdsl"))
	require.NoError(t, e.DidSave(e.ctx, &protocol.DidSaveTextDocumentParams{TextDocument: at.TextDocument}))
	found := e.diagnostics("a.bdsl")
	require.Len(t, found, 1)
	assert.Contains(t, found[0], "1:0-12")
}

func TestHover(t *testing.T) {
	e := newEditor(t, map[string]string{"definitions.bdsl": definitions})
	for text, parts := range map[string][]string{
		"(define x `dials['sta‸mina']`)":                    {"dial stamina: double", "Runs before we ask.", "| balanced (default) | 3 |", "| late-shift | 6 |"},
		"(define x `our_‸hosts`)":                           {`(list "ci.example.net")`},
		"(prior unsafe (on‸-call paged))":                   {"Values: paged, quiet"},
		"(ru‸le":                                            {"(rule NAME", "`:overrides`"},
		"(rule r :wh‸en":                                    {"The condition."},
		"(define x (vo‸i))":                                 {"(voi "},
		"(define x `call.to‸ol`)":                           {"call.tool: string"},
		"(define x `taint.flows.all(f, f.si‸nk == '')`)":    {"Flow.sink: string"},
		"(define x `call.tool.sta‸rtsWith('a')`)":           {"string.startsWith(string) -> bool"},
		"(dial ‸d 1 :doc \"![x](http://example.net) <b>\")": {`!\[x\](http://example.net) \<b\>`},
	} {
		hover, err := e.Hover(e.ctx, &protocol.HoverParams{TextDocumentPositionParams: e.open("a.bdsl", text)})
		require.NoError(t, err)
		require.NotNil(t, hover, text)
		for _, part := range parts {
			assert.Contains(t, hover.Contents.(*protocol.MarkupContent).Value, part)
		}
	}
}

func (e *editor) definition(at protocol.TextDocumentPositionParams) protocol.Location {
	found, err := e.Definition(e.ctx, &protocol.DefinitionParams{TextDocumentPositionParams: at})
	require.NoError(e.t, err)
	require.Len(e.t, found, 1)
	return found.(protocol.LocationSlice)[0]
}

func TestDefinition(t *testing.T) {
	e := newEditor(t, map[string]string{"definitions.bdsl": definitions})
	for text, want := range map[string]string{
		"(rule half\n(define x `'a' in our_h‸osts`)":   "(define ‸our-hosts",
		"(test \"t\" :profile late‸-shift (want ask))": "(profile ‸late-shift",
		"(define f (lambda (a) (let a a‸ a)))":         "(lambda (‸a)",
		"(define x harm-‸cost)":                        "(dial ‸harm-cost",
		"(define harm-‸cost 2)":                        "(dial ‸harm-cost",
		"(define harm-cost 2) (define x harm-‸cost)":   "(define ‸harm-cost",
	} {
		assert.Contains(t, e.lineAt(e.definition(e.open("a.bdsl", text))), want)
	}

	shipped := e.definition(e.open("a.bdsl", "(define x harm-‸cost)"))
	e.open(string(shipped.URI), "")
	assert.Empty(t, e.diagnostics(string(shipped.URI)))
	assert.Equal(t, shipped, e.definition(protocol.TextDocumentPositionParams{
		TextDocument: protocol.TextDocumentIdentifier{URI: shipped.URI}, Position: shipped.Range.Start,
	}))
}

const usesOfEverything = "(rule r :then ask\n" +
	"  :when `call.tool in our_hosts && 'a' in lists['our-hosts'] && profile == 'late-shift' && 'tickets' in taint.sources\n" +
	"    && taint.flows.exists(f, f.source in ['tickets']) && call.tool != 'tickets' && features['on-call'] == 'paged'`)\n" +
	"(define twice (lambda (n) (+ n n stamina)))\n" +
	"(test \"t\" :profile late-shift :dials `{'stamina': 2}` (call \"Bash\") (want :features ((on-call quiet))))\n"

func TestReferences(t *testing.T) {
	e := newEditor(t, map[string]string{"uses.bdsl": usesOfEverything})
	at := e.open("definitions.bdsl", strings.Replace(definitions, "stamina", "‸stamina", 1))
	found, err := e.References(e.ctx, &protocol.ReferenceParams{TextDocumentPositionParams: at})
	require.NoError(t, err)
	require.Len(t, found, 3)
	for i, want := range []string{"(‸stamina 6)", "n ‸stamina)", "'‸stamina': 2"} {
		assert.Contains(t, e.lineAt(found[i]), want)
	}
}

func TestRename(t *testing.T) {
	e := newEditor(t, map[string]string{"uses.bdsl": usesOfEverything})
	for _, name := range []string{"stamina", "late-shift", "our-hosts", "on-call", "tickets"} {
		at := e.open("definitions.bdsl", strings.Replace(definitions, name, "‸"+name, 1))
		edit, err := e.Rename(e.ctx, &protocol.RenameParams{TextDocumentPositionParams: at, NewName: "new-name"})
		require.NoError(t, err, name)
		want := strings.NewReplacer("!= 'tickets'", "!= 'tickets'", name, "new-name", compiler.CELName(name), "new_name")
		assert.Equal(t, want.Replace(definitions), e.edited(at.TextDocument.URI, edit.Changes[at.TextDocument.URI]))
		assert.Equal(t, want.Replace(usesOfEverything), e.edited(e.uri("uses.bdsl"), edit.Changes[e.uri("uses.bdsl")]))
	}

	at := e.open("local.bdsl", "(define f (lambda (a) (+ a‸ (let a a a))))")
	edit, err := e.Rename(e.ctx, &protocol.RenameParams{TextDocumentPositionParams: at, NewName: "b"})
	require.NoError(t, err)
	assert.Equal(t, "(define f (lambda (b) (+ b (let a b a))))", e.edited(at.TextDocument.URI, edit.Changes[at.TextDocument.URI]))
}

func TestRenameRefuses(t *testing.T) {
	e := newEditor(t, nil)
	for _, c := range []struct{ text, name, why string }{
		{"(define ‸harm-cost 1)", "x", "shipped"},
		{"(define ‸a 1)", "harm-cost", "in use"},
		{"(define ‸a 1)", "two words", "not a name"},
		{"(define ‸a 1) (define f (lambda (b) (+ a b)))", "b", "in use"},
		{"(define ‸a 1) (define b `[2].all(n, n > a)`)", "n", "in use"},
		{"(define ‸a 1) (define b `a > 0`)", "a?", "would break"},
		{"(define ‸a 1) (define b (+ a", "c", "has errors"},
		{"(define a ‸1)", "b", "no name"},
	} {
		_, err := e.Rename(e.ctx, &protocol.RenameParams{TextDocumentPositionParams: e.open("a.bdsl", c.text), NewName: c.name})
		assert.ErrorContains(t, err, c.why, c.text)
	}
}

func TestSymbols(t *testing.T) {
	e := newEditor(t, nil)
	at := e.open("a.bdsl", "(dial stamina 3)\n(rule half :then\n(test \"it works\" (call \"Bash\"))")
	outline, err := e.DocumentSymbol(e.ctx, &protocol.DocumentSymbolParams{TextDocument: at.TextDocument})
	require.NoError(t, err)
	var names []string
	for _, symbol := range outline.(protocol.DocumentSymbolSlice) {
		names = append(names, *symbol.Detail+" "+symbol.Name)
	}
	assert.Equal(t, []string{"dial stamina", "rule half", "test it works"}, names)

	found, err := e.Symbols(e.ctx, &protocol.WorkspaceSymbolParams{Query: "STAMIN"})
	require.NoError(t, err)
	assert.Len(t, found, 1)
}

func TestFormatting(t *testing.T) {
	e := newEditor(t, nil)
	for text, want := range map[string]string{"(define  a\n \"😀\")": "(define a \"😀\")\n", "(define  a": "(define  a"} {
		at := e.open("a.bdsl", text)
		edits, err := e.Formatting(e.ctx, &protocol.DocumentFormattingParams{TextDocument: at.TextDocument})
		require.NoError(t, err)
		assert.Equal(t, want, e.edited(at.TextDocument.URI, edits))
	}
}

func TestSemanticTokens(t *testing.T) {
	e := newEditor(t, nil)
	at := e.open("a.bdsl", "(rule r :reason \"😀\nb\" :when `size(call.tool) > 1`) ; c")
	tokens, err := e.SemanticTokensFull(e.ctx, &protocol.SemanticTokensParams{TextDocument: at.TextDocument})
	require.NoError(t, err)
	var found []string
	for token := range slices.Chunk(tokens.Data, 5) {
		found = append(found, fmt.Sprint(token[:3], tokenTypes[token[3]]))
	}
	assert.Equal(t, []string{
		"[0 1 4]keyword", "[0 5 1]event", "[0 2 7]property", "[0 8 3]string", "[1 0 2]string", "[0 3 5]property",
		"[0 7 4]function", "[0 5 4]variable", "[0 5 4]property", "[0 8 1]number", "[0 4 3]comment",
	}, found)
}

func TestHalfTypedFilesAreAnswered(t *testing.T) {
	e := newEditor(t, nil)
	e.open("a.bdsl", "")
	const whole = definitions + usesOfEverything
	random := rand.New(rand.NewPCG(1, 2))
	for range 25 {
		cut, typed := random.IntN(len(whole)), []string{"", "", "(", ")", "`", "\"", "'", ":", ".", "😀"}[random.IntN(10)]
		at := e.change("a.bdsl", whole[:cut]+typed+"‸"+whole[cut+random.IntN(len(whole)-cut):])
		_, err := e.Completion(e.ctx, &protocol.CompletionParams{TextDocumentPositionParams: at})
		require.NoError(t, err)
		_, err = e.Hover(e.ctx, &protocol.HoverParams{TextDocumentPositionParams: at})
		require.NoError(t, err)
		_, err = e.DocumentHighlight(e.ctx, &protocol.DocumentHighlightParams{TextDocumentPositionParams: at})
		require.NoError(t, err)
		_, err = e.DocumentSymbol(e.ctx, &protocol.DocumentSymbolParams{TextDocument: at.TextDocument})
		require.NoError(t, err)
		_, err = e.SemanticTokensFull(e.ctx, &protocol.SemanticTokensParams{TextDocument: at.TextDocument})
		require.NoError(t, err)
	}
}

func TestExit(t *testing.T) {
	e := newEditor(t, nil)
	require.NoError(t, e.Shutdown(e.ctx))
	require.NoError(t, e.Exit(e.ctx))
	assert.NoError(t, <-e.done)

	e = newEditor(t, nil)
	require.NoError(t, e.Exit(e.ctx))
	assert.ErrorContains(t, <-e.done, "before shutdown")
}

// BenchmarkKeystroke times an edit inside CEL until its diagnostic arrives, in a folder of 2,000 lines.
func BenchmarkKeystroke(b *testing.B) {
	for _, files := range []int{1, 10} {
		b.Run(fmt.Sprint(files, "files"), func(b *testing.B) {
			folder := map[string]string{}
			for i := range 200 {
				folder[fmt.Sprint(i%files, ".bdsl")] += fmt.Sprintf("; Service %[1]d.\n(dial limit-%[1]d 3 :min 1)\n"+
					"(define hosts-%[1]d (list \"a%[1]d.example.net\" \"b%[1]d.example.net\"))\n"+
					"(feature deploys-%[1]d\n  (cases (yes `call.commands.exists(c, c.name == 'deploy%[1]d' && 'prod' in c.args)`)\n         (no else)))\n"+
					"(rule guard-%[1]d :then ask\n  :when `features['deploys-%[1]d'] == 'yes' && !(call.tool in hosts_%[1]d) && dials['limit-%[1]d'] > 2`\n"+
					"  :reason \"That deploys service %[1]d.\")\n\n", i)
			}
			e := newEditor(b, folder)
			e.open("0.bdsl", folder["0.bdsl"])
			require.Empty(b, e.diagnostics("0.bdsl"))
			for b.Loop() {
				e.change("0.bdsl", strings.Replace(folder["0.bdsl"], "c.args", fmt.Sprint("c.args", e.version), 1))
				require.Len(b, e.diagnostics("0.bdsl"), 1)
			}
		})
	}
}

func TestAFileIsCompiledAsItsLayer(t *testing.T) {
	managed := t.TempDir()
	t.Setenv("BDSL_MANAGED", managed)
	require.NoError(t, os.WriteFile(filepath.Join(managed, "a.bdsl"), []byte("(rule ours :then block :when `call.tool == 'x'`)"), 0o600))
	e := newEditor(t, map[string]string{"configured/a.bdsl": `(define mine (list "a"))`, "app/.bdsl/a.bdsl": ""})

	e.open("app/.bdsl/deep/b.bdsl", "(rule r :then ask :when `call.tool in mine`)\n(define harm-cost 0)")
	assert.Equal(t, []string{"1:8-17 untrusted"}, e.diagnostics("app/.bdsl/deep/b.bdsl"))
	e.open("configured/b.bdsl", "(rule ours :then block :when false)")
	assert.Equal(t, []string{"0:6-10 managed"}, e.diagnostics("configured/b.bdsl"))
}

func TestAPacksNamesSayWhereTheyComeFrom(t *testing.T) {
	text := "(public shades)\n(define shades (list verb))\n(define verb \"paint\")"
	e := newEditor(t, map[string]string{
		"configured/packs/paint/a.bdsl": text,
		"configured/packs.lock":         `{"paint": {"sha256": "` + compiler.ContentHash(map[string][]byte{"a.bdsl": []byte(text)}) + `"}}`,
	})
	at := e.open("configured/a.bdsl", "(define verb \"saw\")\n(extend sha‸des verb)")
	hover, err := e.Hover(e.ctx, &protocol.HoverParams{TextDocumentPositionParams: at})
	require.NoError(t, err)
	assert.Contains(t, hover.Contents.(*protocol.MarkupContent).Value, "From the pack paint, in the user layer.")
	_, err = e.Rename(e.ctx, &protocol.RenameParams{TextDocumentPositionParams: at, NewName: "tints"})
	require.ErrorContains(t, err, "a name of the pack paint")

	helper := e.definition(e.open("configured/packs/paint/a.bdsl", strings.Replace(text, "verb", "ve‸rb", 1)))
	assert.Equal(t, e.uri("configured/packs/paint/a.bdsl"), helper.URI)
}

func TestARedefinedTableIsMendedByAnAction(t *testing.T) {
	e := newEditor(t, nil)
	at := e.open("new.bdsl", "(define private-keys\n  (list \"**/*.jwk\"))‸")
	actions, err := e.CodeAction(e.ctx, &protocol.CodeActionParams{TextDocument: at.TextDocument, Range: protocol.Range{Start: at.Position, End: at.Position}})
	require.NoError(t, err)
	require.Len(t, actions, 1)
	assert.Equal(t, `(extend private-keys "**/*.jwk")`, e.edited(at.TextDocument.URI, actions[0].(*protocol.CodeAction).Edit.Changes[at.TextDocument.URI]))
}
