package compiler

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/judge"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

func judgeForms() []Form {
	return []Form{
		{
			Name: "classifier", Usage: "(classifier NAME :api jev|openai :url \"URL\" :model \"MODEL\")", Space: "classifier", compile: compileClassifier,
			Doc: "Names an outside service for judges to ask. It is called only when an answer is needed.",
			Options: []Option{
				{Name: "api", Doc: "Its protocol: jev, or openai for any compatible endpoint.", Required: true},
				{Name: "url", Doc: "Its base URL.", Required: true},
				{Name: "model", Doc: "The model to ask for.", Required: true},
				{Name: "key-env", Doc: "The daemon's environment variable that holds the key."},
				{Name: "informs", Doc: "The belief that its answers are evidence about."},
				{Name: "cost", Doc: "Dollars that a request costs, the wait included; by default judge-cost."},
				{Name: "timeout", Doc: "Seconds to wait for it; by default judge-timeout."},
				{Name: "state", Doc: "What it is shown, with secrets masked; by default judge-state."},
				{Name: "notes", Doc: "What it should know of your rules and your project."},
				{Name: "trust", Doc: "Before any evidence, the factor by which its strongest answer moves the odds; by default judge-trust."},
				{Name: "confidence", Doc: "How many cases that trust is worth; by default judge-confidence."},
				{Name: "counts", Doc: "The .counts.json file of its trained reliability."},
			},
		},
		{
			Name: "judge", Usage: "(judge NAME :by CLASSIFIER :asks \"QUESTION\")", Space: "judge", compile: compileJudge,
			Doc: "Puts a yes-or-no question, a choice or a score to a classifier. CEL reads the answer as judges['NAME'].",
			Options: []Option{
				{Name: "by", Doc: "The classifier to ask.", Required: true},
				{Name: "asks", Doc: "The question.", Required: true},
				{Name: "choices", Doc: "For a choice: ((LABEL \"MEANING\") ...)."},
				{Name: "levels", Doc: "For a score: (\"LOWEST\" ... \"HIGHEST\")."},
			},
		},
	}
}

// A session is held up while its judge is heard.
const maxJudgeSeconds = 60

func compileClassifier(d *definition) any {
	c := &policy.Classifier{
		Named: d.Named,
		Service: judge.Service{
			API:     d.oneOf(d.options["api"], judge.Jev, judge.OpenAI),
			URL:     knownAs(d, d.options["url"], ""),
			Model:   knownAs(d, d.options["model"], ""),
			KeyEnv:  d.word(d.options["key-env"]),
			Timeout: time.Duration(d.judgeNumber("timeout", 0, maxJudgeSeconds) * float64(time.Second)),
		},
		Notes:       knownAs(d, d.options["notes"], ""),
		State:       d.expression(d.judgeOption("state"), anyOccasion),
		Cost:        d.expression(d.judgeOption("cost"), anyOccasion, runtime.NumberType),
		Reliability: policy.Reliability{Trust: d.judgeNumber("trust", 1, 1e6), Confidence: d.judgeNumber("confidence", 0, 1e6)},
	}
	if informs := d.options["informs"]; informs != nil && d.mention("belief", informs) != nil {
		c.Informs = informs.Text
	}
	c.CountsFile = knownAs(d, d.options["counts"], "")
	if !d.failed && d.checkService(&c.Service) {
		c.AddNode(d.compiler.graph)
	}
	return c
}

// judgeOption returns an option, or else the name of the shipped value that is its default.
func (d *definition) judgeOption(name string) *lang.Node {
	if given := d.options[name]; given != nil {
		return given
	}
	fallback := d.compiler.byName[qualifiedName{ValueSpace, "judge-" + name}]
	return &lang.Node{Kind: lang.Symbol, Text: fallback.Name, Span: fallback.Place}
}

func (d *definition) judgeNumber(name string, above, most float64) float64 {
	n := d.judgeOption(name)
	x := knownAs(d, n, most)
	if !(above < x && x <= most) {
		d.reject(n.Span, "type", ":%s must be above %v and at most %v", name, above, most)
	}
	return x
}

func (d *definition) checkService(s *judge.Service) bool {
	at := d.options["url"].Span
	u, err := url.Parse(s.URL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return d.reject(at, "bad-url", "expected an http or https base URL, with no password or query in it")
	}
	if u.Scheme == "http" && s.KeyEnv != "" && !s.IsLocal() {
		return d.reject(at, "bad-url", "the key would cross the network unencrypted; use https")
	}
	if strings.Trim(s.KeyEnv, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") != "" {
		return d.reject(d.options["key-env"].Span, "type", ":key-env is the name of a variable, such as JUDGE_API_KEY, and never the key itself")
	}
	return true
}

// The most options that Jev takes.
const maxChoices, maxLevels = 255, 10

func compileJudge(d *definition) any {
	j := &policy.Judge{
		Named:    d.Named,
		Question: judge.Question{Name: d.Name, Kind: judge.YesNo, Text: knownAs(d, d.options["asks"], "")},
		By:       need[*policy.Classifier](d, "classifier", d.options["by"]),
	}
	typ := runtime.NumberType
	switch choices, levels := d.options["choices"], d.options["levels"]; {
	case choices != nil && levels != nil:
		d.reject(levels.Span, "syntax", "a judge has :choices or :levels, not both")
	case choices != nil:
		j.Question.Kind, j.Question.Options, typ = judge.Choice, d.judgeOptions(choices, maxChoices, d.choice), runtime.TextType
	case levels != nil:
		j.Question.Kind, j.Question.Options = judge.Score, d.judgeOptions(levels, maxLevels, func(n *lang.Node) judge.Option {
			return judge.Option{Label: d.text(n), Meaning: n.Text}
		})
	}
	if !d.failed {
		j.AddNode(d.compiler.graph, typ)
	}
	return j
}

func (d *definition) choice(pair *lang.Node) judge.Option {
	if len(pair.Items) != 2 {
		d.reject(pair.Span, "syntax", "a choice is written (LABEL \"MEANING\")")
		return judge.Option{}
	}
	return judge.Option{Label: d.word(pair.Items[0]), Meaning: d.text(pair.Items[1])}
}

func (d *definition) judgeOptions(list *lang.Node, most int, read func(*lang.Node) judge.Option) []judge.Option {
	var options []judge.Option
	for _, n := range several(list) {
		option := read(n)
		if !d.failed && slices.ContainsFunc(options, func(o judge.Option) bool { return o.Label == option.Label }) {
			d.reject(n.Span, "duplicate", "%q is listed twice", option.Label)
		}
		options = append(options, option)
	}
	if len(options) < 2 || len(options) > most {
		d.reject(list.Span, "syntax", "list from 2 to %d of these", most)
	}
	return options
}

func (c *compiler) linkJudges() *policy.Judges {
	classifiers := valuesOf[*policy.Classifier](c)
	if classifiers == nil {
		return &policy.Judges{}
	}
	for _, j := range valuesOf[*policy.Judge](c) {
		j.By.Judges = append(j.By.Judges, j)
	}
	for d, classifier := range definitionsOf[*policy.Classifier](c) {
		if len(classifier.Judges) == 0 && !c.Diagnostics.Failed() {
			c.warn(classifier.Place, "unused", "no judge is :by %s, so it is never called", classifier.Name)
		}
		if classifier.Informs != "" {
			c.linkReliability(d, classifier)
		}
	}
	for _, rule := range c.Policy.Rules {
		c.forbidJudges(classifiers, "a rule's condition", rule.Place, rule.When)
	}
	for _, f := range c.Policy.Features {
		c.forbidJudges(classifiers, "a feature", f.Place, f.Node)
	}
	return &policy.Judges{Classifiers: classifiers}
}

// forbidJudges keeps requests out of what is evaluated for every call.
func (c *compiler) forbidJudges(classifiers []*policy.Classifier, what string, at lang.Span, node *runtime.Node) {
	reached := c.reachable([]*runtime.Node{node})
	if slices.ContainsFunc(classifiers, func(classifier *policy.Classifier) bool { return reached[classifier.Node.ID] }) {
		_ = c.report(lang.Errorf(at, "unavailable",
			"%s cannot read a judge, which is asked only about what rules leave open; give its classifier :informs, or read it in a decision", what))
	}
}
