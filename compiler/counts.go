package compiler

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/belief"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// Counts is the content of a .counts.json file.
type Counts struct {
	Credit   string      `json:"credit,omitempty"`
	Features []string    `json:"features"`
	Rows     []CountsRow `json:"counts"`
}

// A CountsRow is the evidence of one context, whose values are in the order of the file's features.
type CountsRow struct {
	Subject string   `json:"subject,omitempty"`
	Context []string `json:"ctx"`
	Outcome string   `json:"outcome,omitempty"`
	Yes     float64  `json:"n1"` // or how often the outcome was seen, or the total of the amounts
	No      float64  `json:"n0"` // or how many amounts there were
}

type parsedCounts struct {
	Counts
	err error
}

// shippedCounts holds the shipped policy's counts by file name.
var shippedCounts = sync.OnceValue(func() map[string]parsedCounts {
	counts := map[string]parsedCounts{}
	for name, text := range shippedPolicy().sources.Files {
		if !isBDSL(name) {
			counts[name] = parseCounts(text)
		}
	}
	return counts
})

func parseCounts(text []byte) (parsed parsedCounts) {
	text, _, parsed.err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if parsed.err == nil {
		parsed.err = json.Unmarshal(text, &parsed.Counts)
	}
	if parsed.err == nil {
		parsed.err = parsed.check()
	}
	return parsed
}

func (c *Counts) check() error {
	total := 0.0
	for i, row := range c.Rows {
		if len(row.Context) != len(c.Features) || row.Yes < 0 || row.No < 0 {
			return fmt.Errorf("row %d needs a value for each of the %d features, and counts that are not negative", i+1, len(c.Features))
		}
		total += row.Yes + row.No
		if total > policy.MaxCounted {
			return fmt.Errorf("row %d takes the counts past their limit of %g", i+1, policy.MaxCounted)
		}
	}
	return nil
}

func (c *compiler) linkBeliefs() {
	for d, b := range definitionsOf[*policy.Belief](c) {
		b.Index, c.Policy.Beliefs = len(c.Policy.Beliefs), append(c.Policy.Beliefs, b)
		if b.CountsFile != "" {
			c.loadCounts(b, d.options["counts"].Span)
		}
	}
}

// SetAside is the code of the warning that trained counts do not fit the policy.
const SetAside = "set-aside"

func (c *compiler) loadCounts(b *policy.Belief, at lang.Span) {
	counts, found := shippedCounts()[b.CountsFile]
	var own []byte
	var replaced bool
	for _, layer := range c.sources.stack() {
		if text, ok := layer.Files[b.CountsFile]; ok && !c.untrusted(layer.Layer) {
			own, replaced = text, true
		}
	}
	if replaced {
		counts = c.cache.counts.get(b.CountsFile, own, func() parsedCounts { return parseCounts(own) })
	} else if !found {
		c.warn(at, "no-counts", "the policy folder has no %s, so %s starts untrained; bdsl train writes such files, whose names end in .counts.json", b.CountsFile, b.Name)
		return
	}
	if counts.err != nil {
		_ = c.report(lang.Errorf(at, "bad-counts", "%s: %v", b.CountsFile, counts.err))
		return
	}
	columns := map[string]int{}
	for i, name := range counts.Features {
		columns[name] = i
	}
rows:
	for _, row := range counts.Rows {
		for i, name := range counts.Features {
			if lack := c.Policy.Lacks(b, name, row.Context[i]); lack != "" {
				at := at
				if f := policy.Find(b.Features, name); f != nil {
					at = f.Place
				}
				c.warn(at, SetAside, "counts in %s are set aside, since %s; restore that, or run bdsl train", b.CountsFile, lack)
				continue rows
			}
		}
		if why := b.Refuses(row.Outcome, b.Over == policy.OverAmount); why != "" {
			c.warn(at, SetAside, "counts in %s are set aside, since %s", b.CountsFile, why)
			continue
		} else if b.Over == policy.OverOutcomes {
			row.No = 0
		}
		context := b.Context(func(feature string) (string, bool) {
			if i, ok := columns[feature]; ok {
				return row.Context[i], true
			}
			return "", false
		})
		b.Trained = append(b.Trained, policy.Trained{Subject: row.Subject, Row: belief.Row{
			Context: context, Outcome: uint16(max(0, slices.Index(b.Outcomes, row.Outcome))), Counts: belief.Counts{Yes: row.Yes, No: row.No},
		}})
	}
	c.warnOfUnknownValues(b)
}

// warnOfUnknownValues points out the values of a user's feature about which a trained belief knows nothing.
func (c *compiler) warnOfUnknownValues(b *policy.Belief) {
	for i, f := range b.Features {
		for _, value := range f.Cases {
			name := f.Values[value.Value]
			if f.Shipped() || value.Value == f.Else ||
				slices.ContainsFunc(b.Trained, func(t policy.Trained) bool { return int(t.Context[i]) == value.Value }) ||
				slices.ContainsFunc(b.Stated, func(p *policy.Prior) bool { return p.Values[f] == name }) {
				continue
			}
			c.warn(value.Place, "no-prior", "%s has no counts for this value; say what you know, as in (prior %[1]s (%s %s) :at-least 0.6)", b.Name, f.Name, name)
		}
	}
}
