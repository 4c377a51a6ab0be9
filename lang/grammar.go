package lang

import (
	"errors"
	"io"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The grammar takes any balanced run of tokens, because participle stops at its
// first error. A run of atoms is one production, since each costs reflection.
type (
	program struct {
		Parts []part `parser:"@@*"`
	}
	part struct {
		Atoms atoms `parser:"  @@"`
		List  *list `parser:"| @@"`
	}
	list struct {
		Open  lexer.Token `parser:"@Open"`
		Parts []part      `parser:"@@*"`
		Close lexer.Token `parser:"@Close"`
	}
)

type atoms struct{ tokens []lexer.Token }

func (a *atoms) Parse(stream *lexer.PeekingLexer) error {
	start := stream.RawCursor()
	for stream.Peek().Type == atomToken {
		stream.Next()
	}
	if a.tokens = stream.Range(start, stream.RawCursor()); len(a.tokens) == 0 {
		return participle.NextMatch
	}
	return nil
}

var grammar = sync.OnceValue(func() *participle.Parser[program] {
	return participle.MustBuild[program](participle.Lexer(&tokenStream{}))
})

// A tokenStream hands tokens that are already cut and balanced to participle.
type tokenStream struct{ rest []lexer.Token }

func (s *tokenStream) Next() (lexer.Token, error) {
	if len(s.rest) == 0 {
		return lexer.Token{Type: lexer.EOF}, nil
	}
	token := s.rest[0]
	s.rest = s.rest[1:]
	return token, nil
}

func (*tokenStream) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{"EOF": lexer.EOF, "Open": openToken, "Close": closeToken, "Atom": atomToken}
}

func (*tokenStream) Lex(string, io.Reader) (lexer.Lexer, error) { return nil, errors.ErrUnsupported }

func parseTokens(tokens []lexer.Token) (*program, error) {
	stream, err := lexer.Upgrade(&tokenStream{tokens})
	if err != nil {
		return nil, err
	}
	return grammar().ParseFromLexer(stream)
}
