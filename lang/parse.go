package lang

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on one file.
const (
	MaxSize  = 2 << 20 // bytes
	maxDepth = 1000    // lists within lists

	maxSyntaxErrors = 100
)

type parser struct {
	file        *File
	diagnostics Diagnostics
}

// Parse reads a source file. It always returns a File, with the forms that it could recover.
func Parse(name string, src []byte) (*File, Diagnostics) {
	p := parser{file: &File{Name: name}}
	if !p.decode(src) {
		return p.file, p.diagnostics
	}
	scanned := lex(p.file)
	p.file.Comments = scanned.comments
	if tree, err := parseTokens(p.balance(scanned.tokens)); err != nil {
		p.errorf(Span{File: p.file}, "syntax", "%v", err)
	} else {
		p.file.Forms = slices.Clip(p.nodes(tree.Parts))
	}
	p.diagnostics.Sort()
	return p.file, p.diagnostics
}

// decode sets the file's text, and reports whether it is worth parsing.
func (p *parser) decode(src []byte) bool {
	top := Span{File: p.file}
	if len(src) > MaxSize {
		p.errorf(top, "too-large", "the file is larger than %d MiB", MaxSize>>20)
		return false
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), src)
	text := strings.ReplaceAll(strings.ReplaceAll(string(decoded), "\r\n", "\n"), "\r", "\n")
	if err != nil || strings.Contains(text, "\x00") {
		p.errorf(top, "encoding", "the file is not text; save it as UTF-8")
		return false
	}
	p.file.Text = strings.ToValidUTF8(text, "\ufffd")
	if p.file.Text != text {
		at := strings.Index(p.file.Text, "\ufffd")
		p.errorf(Span{p.file, at, at + len("\ufffd")}, "encoding", "this character is not UTF-8; save the file as UTF-8")
	}
	return true
}

func (p *parser) nodes(parts []part) (nodes []*Node) {
	for _, part := range parts {
		nodes = p.leaves(nodes, part.Leaves.tokens)
		if l := part.List; l != nil {
			nodes = append(nodes, p.list(l.Open, p.nodes(l.Parts), l.Close))
		}
	}
	return nodes
}

func (p *parser) leaves(nodes []*Node, tokens []lexer.Token) []*Node {
	nodes = slices.Grow(nodes, len(tokens))
	for i := 0; i < len(tokens); i++ {
		if tokens[i].Type == atomToken {
			nodes = append(nodes, p.atom(tokens[i]))
			continue
		}
		end := i + slices.IndexFunc(tokens[i:], func(t lexer.Token) bool { return t.Type == closeToken })
		nodes, i = append(nodes, p.list(tokens[i], p.leaves(nil, tokens[i+1:end]), tokens[end])), end
	}
	return nodes
}

func (p *parser) list(opener lexer.Token, items []*Node, closer lexer.Token) *Node {
	span := Span{p.file, opener.Pos.Offset, p.span(closer).End}
	return &Node{Kind: List, Span: span, Items: slices.Clip(items), Unclosed: closer.Value == ""}
}

func (p *parser) atom(token lexer.Token) *Node {
	text := token.Value
	n := &Node{Kind: Symbol, Span: p.span(token), Text: text}
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case isOpenQuote(text):
		n.Kind = Bad
		p.reportOpenQuote(n)
	case isCurly(first):
		n.Kind = Bad
		p.reportCurly(n.Span, first, `"`+strings.Trim(text, curlyQuotes+`"`)+`"`)
	case first == '"':
		n.Kind, n.Text = String, text[1:len(text)-1]
	case first == '`':
		n.Kind, n.Text = CEL, text[1:len(text)-1]
	case first == ':' && len(text) > 1:
		n.Keyword, n.Text = true, text[1:]
	case text == "true" || text == "false":
		n.Kind = Bool
	case strings.Trim(text, "0123456789+-.eE") == "" || strings.TrimLeft(text, "+-") == "Inf":
		readNumber(n)
	}
	return n
}

// readNumber leaves n a symbol if it only looks like a number, as "-" and "1e" do.
func readNumber(n *Node) {
	if i, err := strconv.ParseInt(n.Text, 10, 64); err == nil {
		n.Kind, n.Int = Int, i
	} else if f, err := strconv.ParseFloat(n.Text, 64); !errors.Is(err, strconv.ErrSyntax) {
		n.Kind, n.Float = Float, f
	}
}

func (p *parser) reportOpenQuote(n *Node) {
	if n.Text[0] == '`' {
		p.errorf(n.Span, "unclosed-cel", "this CEL expression has no closing backtick")
	} else if at := strings.LastIndexAny(n.Text, "“”"); at >= 0 {
		curly, size := utf8.DecodeRuneInString(n.Text[at:])
		p.reportCurly(Span{p.file, n.Start + at, n.Start + at + size}, curly, `"`)
	} else {
		p.errorf(n.Span, "unclosed-string", "this string has no closing quote")
	}
}

func (p *parser) reportCurly(at Span, quote rune, fix string) {
	d := Errorf(at, "curly-quote", `%c is a curly quote; strings take straight quotes (")`, quote)
	d.Fix = fix
	p.report(d)
}

func (p *parser) span(token lexer.Token) Span {
	return Span{p.file, token.Pos.Offset, token.Pos.Offset + len(token.Value)}
}

func (p *parser) errorf(at Span, code, format string, args ...any) {
	p.report(Errorf(at, code, format, args...))
}

func (p *parser) report(d *Diagnostic) {
	if len(p.diagnostics) < maxSyntaxErrors {
		p.diagnostics = append(p.diagnostics, d)
	}
}
