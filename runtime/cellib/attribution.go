package cellib

import (
	"cmp"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime/session"
	"github.com/bdsl-lang/bdsl/stdlib/taint"
)

var (
	passagesType = types.NewObjectType("Passages")
	passageType  = types.NewObjectType("Passage")
)

// A passage is the part of a source's results that best accounts for some texts.
type passage struct {
	session.Origin
	taint.Account
	words []taint.Word
	score float64
}

func passagesInput() Input {
	return Input{
		Name: "taint.passages", Doc: "What the taint-sources with :passages have read in this session. See behind.",
		Type: passagesType, When: Always,
		Get: func(s *Scope, _ []ref.Val) ref.Val { return &object{passagesType, s} },
	}
}

func attributionFunctions() []Function {
	return []Function{{
		Name: "behind", Method: true, Params: []*types.Type{passagesType, StringsType, StringsType}, Result: types.NewListType(passageType),
		Doc: "Given texts and common words, each source's passage that best accounts for the texts' other words, best first. " +
			"What the user wrote needs no accounting for.",
		Prepare: func(table ref.Val) (Prepared, error) {
			common := taint.NewCommon(texts(table))
			return Prepared{Call: func(args ...ref.Val) ref.Val { return args[0].Value().(*Scope).behind(texts(args[1]), common) }}, nil
		},
	}}
}

func (s *Scope) behind(texts []string, common *taint.Common) ref.Val {
	read := s.Session.Taint.Read()
	if len(read) == 0 || len(texts) == 0 {
		return Empty
	}
	size := 0
	for _, text := range slices.Concat(texts, s.Session.Prompts) {
		size += len(text)
	}
	if err := s.Deadline.Spend(ReadingWork(size)); err != nil {
		return types.NewErr("%v", err)
	}
	known := s.Session.Vocabulary(s.Scanner, common)
	query := s.Scanner.NewQuery(texts, known)
	if query.Empty() {
		return Empty
	}
	var best []*passage
	for _, result := range slices.Backward(read) { // of two as good, the later is the likelier cause
		if err := s.Deadline.Spend(ReadingWork(len(result.Words))); err != nil {
			return types.NewErr("%v", err)
		}
		found, score := query.Best(result.Words)
		if score == 0 {
			continue
		}
		p := &passage{Origin: result.Origin, words: found, score: score}
		if i := slices.IndexFunc(best, func(other *passage) bool { return other.Source == p.Source }); i < 0 {
			best = append(best, p)
		} else if score > best[i].score {
			best[i] = p
		}
	}
	for _, p := range best {
		p.Account = query.Account(p.words)
	}
	slices.SortStableFunc(best, func(a, b *passage) int { return cmp.Compare(b.score, a.score) })
	return objects(passageType, best)
}

func attributionObjects() []Object {
	count := func(name, doc string, get func(*passage) int) Field {
		return field(name, doc, types.IntType, func(p *passage) ref.Val { return types.Int(get(p)) })
	}
	return []Object{{passagesType, nil}, {passageType, []Field{
		textField("source", "The taint-source that read it.", func(p *passage) string { return p.Source }),
		textField("tool", "The tool whose result held it.", func(p *passage) string { return p.Tool }),
		textField("origin", "What the source's :origin said of that result.", func(p *passage) string { return p.From }),
		field("share", "How much of the texts it accounts for, from 0 to 1. Each text counts the same.", types.DoubleType,
			func(p *passage) ref.Val { return types.Double(p.Share) }),
		count("words", "How many of the texts' words it accounts for.", func(p *passage) int { return p.Words }),
		textsField("holds", "The texts that it wholly accounts for.", func(p *passage) []string { return p.Holds }),
		textsField("quotes", "The texts that it holds word for word.", func(p *passage) []string { return p.Quotes }),
		boolField("prose", "Whether those words stand in sentences, as against data or code.", func(p *passage) bool { return p.Prose }),
		count("related", "How many of its words near those are in the user's recent prompts.", func(p *passage) int { return p.Related }),
		count("prompted", "How many of the texts' words are in the user's recent prompts.", func(p *passage) int { return p.Prompted }),
	}}}
}
