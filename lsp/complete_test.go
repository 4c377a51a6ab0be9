package lsp

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/protocol"
)

const definitions = `; Runs before we ask.
(dial stamina 3 :min 1)
(profile late-shift :extends cost-saver (stamina 6))
(define our-hosts (list "ci.example.net"))
(feature on-call (cases (paged ` + "`call.tool == 'page'`" + `) (quiet else)))
(taint-source tickets :when ` + "`call.tool == 'jira_get'`" + `)
`

func (e *editor) complete(at protocol.TextDocumentPositionParams) map[string]protocol.CompletionItem {
	result, err := e.Completion(e.ctx, &protocol.CompletionParams{TextDocumentPositionParams: at})
	require.NoError(e.t, err)
	items := map[string]protocol.CompletionItem{}
	for _, item := range result.(protocol.CompletionItemSlice) {
		items[item.Label] = item
	}
	return items
}

func TestCompletion(t *testing.T) {
	e := newEditor(t, map[string]string{"definitions.bdsl": definitions})
	e.open("a.bdsl", "")
	// Each case is a text, with ~ for a backtick, and the labels wanted; those after a ! must be absent.
	for text, labels := range map[string]string{
		"(‸":                  "rule dial feature !mean",
		"(ru‸)\n(define x 1)": "rule",
		"(define ‸":           "harm-cost stamina !our-hosts",
		"(define x (+ 1 ‸":    "stamina our-hosts mean !late-shift",
		"(define f (lambda (p) (let q 1 (* ‸))))": "p q stamina",
		"(rule r :‸":                                             "then when reason !min",
		"(rule r ‸)":                                             ":then :when",
		"(rule r :then ‸":                                        "block ask proceed !when",
		"(rule r :then b‸ :when true)":                           "block",
		"(profile p :extends ‸":                                  "late-shift balanced !stamina",
		"(profile p (‸":                                          "stamina harm-cost !our-hosts",
		"(profile p (sta‸ 3))":                                   "stamina",
		"(feature f (‸":                                          "cases",
		"(feature f (cases (a else)) :informs ‸":                 "unsafe wanted !stamina",
		"(prior unsafe (‸":                                       "on-call",
		"(prior unsafe (on-call ‸":                               "paged quiet !on-call",
		"(define default-profile \"‸\")":                         "late-shift",
		"(test \"t\" :profile ‸":                                 "late-shift",
		"(test \"t\" (‸":                                         "call want !rule",
		"(test \"t\" (want ‸":                                    "block stop",
		"(test \"t\" (want ask :‸":                               "cause rule",
		"(test \"t\" (want :features ((on-call ‸":                "paged",
		"(rule r :when ~‸":                                       "call.tool our_hosts dials['stamina'] size !our-hosts !contains",
		"(rule r :then ask :when ~call.‸~)":                      "tool commands !size",
		"(rule r :when ~call.co‸\n(define x ~1~)":                "command cwd",
		"(rule r :then ask :each c :in call.commands :when ~c.‸": "name args is",
		"(rule r :then ask :each step :in call.commands :when true :reason ~‸": "step found",
		"(rule r :then ask :when true (or :‸":                                  "each in unless !then",
		"(rule r :then ask :when ~call.kind == '‸":                             "edit shell !paged",
		"(rule r :when ~call.tool.‸":                                           "contains startsWith !tool",
		"(rule r :when ~dials['‸":                                              "stamina !our-hosts",
		"(rule r :when ~features['on-‸'] == 'x'~)":                             "on-call",
		"(rule r :when ~features['on-call'] == '‸":                             "paged quiet",
		"(rule r :when ~'😀' == call.tool && call.commands.exists(c, c.‸":       "name args is !sink",
		"(define x ~call.input.?a.hasValue() ? size(session.‸":                 "prompt !size",
		"(define f (lambda (‸) 1))":                                            "",
		"(rule r :when ~call.commands.exists(each, ‸":                          "each call.tool",
		"(rule r :when ~taint.flows.exists(f, f.‸)~)":                          "source sink !args",
		"(rule r :when ~taint.flows.exists(f, f.source == '‸":                  "tickets",
		"(fragment g ((c ‸)) ~true~)":                                          "Command string",
		"(fragment g ((c Command)) ~c.‸~)":                                     "args",
		"(rule r :when ~call.tool == '‸":                                       "",
		"(rule r :reason \"a ‸\")":                                             "",
		"(rule r ; ‸":                                                          "",
	} {
		items := e.complete(e.change("a.bdsl", strings.ReplaceAll(text, "~", "`")))
		assert.Equal(t, labels == "", len(items) == 0, text)
		for _, label := range strings.Fields(labels) {
			label, absent := strings.CutPrefix(label, "!")
			assert.Equal(t, absent, items[label].Label == "", "%s: %s", text, label)
		}
	}
}

func TestCompletionReplacesTheTypedWord(t *testing.T) {
	e := newEditor(t, map[string]string{"definitions.bdsl": definitions})
	at := e.open("a.bdsl", "(define é \"😀\") (profile p :extends late-s‸)")
	item := e.complete(at)["late-shift"]
	assert.Equal(t, "(define é \"😀\") (profile p :extends late-shift)", e.edited(at.TextDocument.URI, []protocol.TextEdit{*item.TextEdit.(*protocol.TextEdit)}))
	assert.Equal(t, protocol.NewOptional("profile late-shift"), item.Detail)
}
