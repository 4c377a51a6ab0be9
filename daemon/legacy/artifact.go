package legacy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// An artifact is one kind of the reference's counts files. They share a layout, and some share features,
// but n1 counts something different in each.
type artifact struct {
	words  []string // any of which tells it
	counts string
	belief string // "" if no shipped belief means the same
}

// The first that fits is meant, since a tail file may also speak of waste, and any file of being warm.
var artifacts = []artifact{
	{[]string{"tail", "continuation"}, "loops that went on", ""},
	{[]string{"latency"}, "how long models take", ""},
	{[]string{"routing"}, "correct answers", "correct"},
	{[]string{"harm", "unsafe", "safety"}, "harmful calls", "unsafe"},
	{[]string{"warm", "waste", "approve", "approval"}, "wanted calls", approvalBelief},
}

// beliefOfArtifact returns the belief that a file is for, or "" if only its features can tell.
// The user may send any file to a belief of their own, but not to a shipped one that means something else.
func beliefOfArtifact(file object, options CountsOptions) (string, error) {
	label, _ := file["artifact"].(string)
	if label == "" && strings.Contains(options.Name, "_brain") {
		label = options.Name
	}
	own := options.Belief != "" && !slices.ContainsFunc(artifacts, func(a artifact) bool { return a.belief == options.Belief })
	if label == "" || own {
		return options.Belief, nil
	}
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) })
	for _, a := range artifacts {
		switch {
		case !slices.ContainsFunc(a.words, func(word string) bool { return slices.Contains(words, word) }):
		case a.belief == "":
			return "", fmt.Errorf("it counts %s, which no shipped belief is about; leave it out", a.counts)
		case cmp.Or(options.Belief, a.belief) != a.belief:
			return "", fmt.Errorf("it counts %s, so it is for %s and not %s", a.counts, a.belief, options.Belief)
		default:
			return a.belief, nil
		}
	}
	if options.Belief == "" {
		return "", fmt.Errorf("its artifact, %.80q, is of no known kind; if n1 counts the yes of a belief, name that with --belief", label)
	}
	return options.Belief, nil
}
