package legacy

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// CountsOptions say what a counts file may not.
type CountsOptions struct {
	Name     string   // the file's, in case it does not say what it holds
	Features []string // the columns of ctx; by default the file's "features"
	Belief   string   // by default the one that the file's artifact names, or else that has most of those features
	Cap      float64  // the most that one context counts for; 0 for no limit
	Time     time.Time
}

// ReadCounts turns a counts file into evidence. The reference's files have no fixed layout, so it takes
// every {ctx, n1, n0} that it finds, for the model that the nearest enclosing object names.
func ReadCounts(text []byte, p *policy.Policy, options CountsOptions) ([]engine.Evidence, error) {
	var file object
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, err
	}
	named, err := beliefOfArtifact(file, options)
	if err != nil {
		return nil, err
	}
	var rows []compiler.CountsRow
	if err := findRows(file, "", &rows); err != nil {
		return nil, err
	} else if len(rows) == 0 {
		return nil, errors.New("it has no rows of ctx, n1 and n0")
	}
	features := options.Features
	if features == nil {
		features = featureNames(file["features"])
	}
	belief, err := pickBelief(p, named, features, rows[0].Subject != "")
	if err != nil {
		return nil, err
	}
	sums := map[string]engine.Evidence{}
	for i, row := range rows {
		if len(row.Context) != len(features) || min(row.Yes, row.No) < 0 {
			return nil, fmt.Errorf("row %d needs a value for each of the features %q, and counts that are not negative", i+1, features)
		}
		if perModel := belief.Subject != nil; perModel != (row.Subject != "") {
			return nil, fmt.Errorf("row %d does not fit %s: a row names its model if, and only if, the belief has :per", i+1, belief.Name)
		}
		tally := engine.Tally{Belief: belief.Name, Subject: row.Subject, Context: map[string]string{}}
		for j, name := range features {
			tally.Context[name] = row.Context[j]
		}
		// A key names the context and not the file, so that a copy or a later version replaces it.
		key := fmt.Sprintf("counts/%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", belief.Name, row.Subject, tally.Context)))
		tally.Yes, tally.No = sums[key].Yes+row.Yes, sums[key].No+row.No
		if tally.Yes+tally.No > policy.MaxCounted {
			return nil, fmt.Errorf("row %d takes the counts past their limit of %g", i+1, policy.MaxCounted)
		}
		sums[key] = engine.Evidence{Key: key, Time: options.Time, Tally: tally}
	}
	evidence := slices.Collect(maps.Values(sums))
	for i, e := range evidence {
		if total := e.Yes + e.No; options.Cap > 0 && total > options.Cap {
			evidence[i].Yes, evidence[i].No = options.Cap*e.Yes/total, options.Cap*e.No/total
		}
	}
	return evidence, nil
}

func findRows(value any, subject string, rows *[]compiler.CountsRow) (err error) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			err = cmp.Or(err, findRows(item, subject, rows))
		}
	case object:
		if model, named := value["model"].(string); named {
			subject = model
		}
		if _, isRow := value["ctx"]; isRow {
			if value["ctx"] == nil || value["n1"] == nil || value["n0"] == nil {
				return fmt.Errorf("row %d needs ctx, n1 and n0, and none may be null", len(*rows)+1)
			}
			row := compiler.CountsRow{Subject: subject}
			text, _ := json.Marshal(value)
			err = json.Unmarshal(text, &row)
			*rows = append(*rows, row)
			return err
		}
		if perModel, listed := value["per_model"].([]any); listed {
			return findModels(perModel, value["model_ids"], rows)
		}
		byModel, _ := value["counts"].(object)
		for _, model := range slices.Sorted(maps.Keys(byModel)) {
			err = cmp.Or(err, findRows(byModel[model], model, rows))
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			// An object with features of its own is another belief's.
			if inner, _ := value[key].(object); inner["features"] == nil && (key != "counts" || byModel == nil) {
				err = cmp.Or(err, findRows(value[key], subject, rows))
			}
		}
	}
	return err
}

// findModels reads a list with an item for each model, whose names are in another list.
func findModels(perModel []any, ids any, rows *[]compiler.CountsRow) error {
	names, _ := ids.([]any)
	if len(names) != len(perModel) {
		return fmt.Errorf("per_model has %d models, and model_ids names %d", len(perModel), len(names))
	}
	for i, counts := range perModel {
		name, _ := names[i].(string)
		if name == "" {
			return fmt.Errorf("item %d of model_ids is not a name", i+1)
		}
		if err := findRows(counts, name, rows); err != nil {
			return err
		}
	}
	return nil
}

// featureNames reads a list of names, or of objects with a name.
func featureNames(value any) (names []string) {
	list, _ := value.([]any)
	for _, item := range list {
		if declaration, ok := item.(object); ok {
			item = declaration["name"]
		}
		names = append(names, fmt.Sprint(item))
	}
	return names
}

func pickBelief(compiled *policy.Policy, name string, features []string, perModel bool) (*policy.Belief, error) {
	if len(features) == 0 {
		return nil, errors.New("it does not name its features; give them with --features")
	}
	var best []*policy.Belief
	most := 0
	for _, b := range compiled.Beliefs {
		known := policy.Names(slices.Concat(b.Features, b.Counted))
		shared := len(slices.DeleteFunc(slices.Clone(features), func(f string) bool { return !slices.Contains(known, f) }))
		if b.Name == name {
			best = []*policy.Belief{b}
			break
		}
		if name != "" || (b.Subject != nil) != perModel || shared < most || shared == 0 && !perModel {
			continue
		} else if shared > most {
			best, most = nil, shared
		}
		best = append(best, b)
	}
	if len(best) != 1 {
		return nil, fmt.Errorf("say with --belief which of %v these counts are for", policy.Names(compiled.Beliefs))
	}
	if !slices.ContainsFunc(features, func(f string) bool {
		return policy.Find(compiled.Features, f) != nil || policy.Find(best[0].Features, f) != nil
	}) {
		return nil, fmt.Errorf("the policy has none of its features, %q", features)
	}
	return best[0], nil
}
