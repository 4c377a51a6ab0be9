package lang

import (
	"errors"
	"io"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The grammar takes any balanced run of tokens, because participle stops at its first error.
type (
	program struct {
		Parts []part `parser:"@@*"`
	}
	part struct {
		Leaves leaves `parser:"  @@"`
		List   *list  `parser:"| @@"`
	}
	list struct {
		Open  lexer.Token `parser:"@Open"`
		Parts []part      `parser:"@@*"`
		Close lexer.Token `parser:"@Close"`
	}
)

// leaves is a run of atoms and of lists that hold only atoms. That is most of
// a file, and one production for all of it saves most of participle's reflection.
type leaves struct{ tokens []lexer.Token }

func (l *leaves) Parse(stream *lexer.PeekingLexer) error {
	start := stream.RawCursor()
	for {
		skipAtoms(stream)
		end := stream.MakeCheckpoint()
		if stream.Next().Type != openToken || skipAtoms(stream).Next().Type != closeToken {
			stream.LoadCheckpoint(end)
			break
		}
	}
	l.tokens = stream.Range(start, stream.RawCursor())
	if len(l.tokens) == 0 {
		return participle.NextMatch
	}
	return nil
}

func skipAtoms(stream *lexer.PeekingLexer) *lexer.PeekingLexer {
	for stream.Peek().Type == atomToken {
		stream.Next()
	}
	return stream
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
