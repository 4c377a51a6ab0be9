package engine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/runtime/session"
)

const maxRoster = 1000

// route picks a model. If anything fails it picks none, so that the host keeps its own.
func (t *turn) route() error {
	if len(t.event.Models) > maxRoster || len(t.event.Tried) > maxRoster {
		return fmt.Errorf("%w: a route may list at most %d models", ErrInvalid, maxRoster)
	}
	if t.repeatsRoute() {
		return nil
	}
	t.reply.Policy = t.policy.Hash
	r := &router{turn: t, Routing: t.policy.Routing, err: t.unusable}
	defer r.release()
	if t.event.Exceeded != "" {
		r.err = errors.New(t.event.Exceeded)
	}
	t.scope.Route = &cellib.Route{}
	r.err = cmp.Or(r.err, t.features(&policy.Decision{Features: r.Features}))
	chosen := r.choose()

	// What happens next is evidence about the model that really answers.
	serving := chosen
	if (chosen == nil || t.event.Shadow) && len(t.event.Tried) == 0 {
		serving = r.rate(wire.Candidate{Model: t.event.Model}, 0)
	}
	latest := r.listen(serving)
	if r.err != nil {
		t.reply.Options, t.reply.Beliefs, t.reply.Amounts = nil, nil, nil
		t.reply.Cause, t.reply.Reason = wire.CauseError, t.sentence("No model could be chosen: "+r.err.Error()+".")
		latest = session.Routed{ID: t.event.ID, Model: t.storable(t.event.Model)}
	} else if chosen != nil {
		t.reply.Provider, t.reply.Model = t.storable(chosen.Provider), chosen.Model
		if r.Reason != nil {
			t.reply.Reason = t.sentence(chosen.frame.Eval(r.Reason).Text())
		}
	}
	t.change.Subjects = map[string]string{servingModel: latest.Model}
	t.change.Routing = &session.RoutingChange{Latest: &latest}
	return nil
}

// servingModel is the key, among a route's subjects, of the model that answers the prompt.
const servingModel = ""

// repeatsRoute gives a repeated route its earlier reply.
func (t *turn) repeatsRoute() bool {
	e := t.event
	asked, _ := json.Marshal([]any{e.Models, e.Tried, e.Features, e.Profile, e.Dials, e.Images}) // what cannot be marshalled was never sent
	t.change.Fingerprint = t.hasher.Pair(e.Prompt, string(asked))
	if earlier := t.past.routes[e.ID]; earlier != nil && earlier.fingerprint == t.change.Fingerprint && earlier.era == t.past.era {
		t.reply, t.repeated = earlier.reply, true
	}
	return t.repeated
}

// A router is a turn that rates models. It keeps the first error and carries on.
type router struct {
	*turn
	*policy.Routing
	ratings []*rating
	err     error
}

// A rating is the graph as it is evaluated for one model.
type rating struct {
	cellib.Route
	scope cellib.Scope
	frame *runtime.Frame
	offer float64
}

func (r *router) rate(model wire.Candidate, position int) *rating {
	model.Model = r.storable(model.Model)
	rated := &rating{scope: r.scope, Route: cellib.Route{Candidate: model, Position: position}}
	rated.scope.Route = &rated.Route
	rated.frame = r.frameFor(&rated.scope)
	for _, f := range r.Features {
		if r.reply.Features.Get(f.Name) != "" {
			rated.frame.Pin(f.Node, r.frame.Eval(f.Node)) // the prompt is read once
		}
	}
	r.ratings = append(r.ratings, rated)
	return rated
}

func (r *router) release() {
	for _, rated := range r.ratings {
		rated.frame.Release()
	}
}

func (r *router) eval(rated *rating, n *runtime.Node) runtime.Value {
	v := rated.frame.Eval(n)
	r.err = cmp.Or(r.err, failure(v))
	return v
}

func (r *router) probability(rated *rating, b *policy.Belief) float64 {
	if posterior, ok := r.eval(rated, b.Node).Ref.(*policy.Posterior); ok {
		return posterior.Probability()
	}
	return 0
}

// roster returns the priced models. The policy's own list fills in what the host leaves out.
func (r *router) roster() []wire.Candidate {
	if len(r.event.Models) == 0 {
		return r.Models
	}
	var priced []wire.Candidate
	for _, model := range r.event.Models {
		if i := slices.IndexFunc(r.Models, func(m wire.Candidate) bool { return m.Model == model.Model }); i >= 0 {
			declared := r.Models[i]
			model.Provider, model.Cost = cmp.Or(model.Provider, declared.Provider), cmp.Or(model.Cost, declared.Cost)
			model.ContextWindow, model.Vision = cmp.Or(model.ContextWindow, declared.ContextWindow), cmp.Or(model.Vision, declared.Vision)
		}
		if model.Model != "" && isPriced(model) {
			priced = append(priced, model)
		}
	}
	return priced
}

// isPriced takes a negative price for an unknown one, as some providers' lists do.
func isPriced(model wire.Candidate) bool {
	if p := model.Price; p != nil && min(p.Input, p.Output, p.CacheRead, p.CacheWrite) < 0 {
		return false
	}
	if model.Cost != nil {
		return *model.Cost >= 0
	}
	return model.Price != nil
}

// choose lists the options in the reply, and returns the best unless stopping is better.
func (r *router) choose() *rating {
	roster := r.roster()
	if len(roster) < 2 {
		r.reply.Reason = "There are fewer than two priced models to choose from."
		return nil
	}
	var left []*rating
	for i, model := range roster {
		if slices.Contains(r.event.Tried, model.Model) || slices.Contains(r.event.Tried, model.Provider+"/"+model.Model) {
			continue
		}
		if rated := r.rate(model, i); r.CanServe == nil || r.eval(rated, r.CanServe).True() {
			rated.offer = r.eval(rated, r.Offer).Num
			left = append(left, rated)
		}
	}
	if len(left) == 0 {
		r.reply.Reason = "No model is left that can take this prompt."
		return nil
	}
	var best policy.Argmax[*rating]
	for _, rated := range left {
		rival := math.Inf(-1)
		for _, other := range left {
			if other != rated {
				rival = max(rival, other.offer)
			}
		}
		rated.frame.Pin(r.Rival, runtime.Number(rival))
		option := wire.Option{Model: rated.Model, P: r.probability(rated, r.Correct)}
		if r.Learning != nil {
			option.Learning = wire.Representable(r.eval(rated, r.Learning).Num)
		}
		option.EU = wire.Representable(wire.Representable(r.eval(rated, r.Utility).Num) + option.Learning)
		best.Offer(rated, option.EU)
		r.reply.Options = append(r.reply.Options, option)
	}
	if r.Stop != nil {
		best.Offer(nil, r.eval(best.Choice, r.Stop).Num)
	}
	if best.Choice == nil {
		r.reply.Reason = "No model that is left is worth its cost."
	}
	return best.Choice
}

// listen reports the beliefs about the serving model, and works out now what its tools' results will mean.
func (r *router) listen(serving *rating) session.Routed {
	latest := session.Routed{ID: r.event.ID}
	if serving == nil || serving.Model == "" {
		return latest
	}
	latest.Model = serving.Model
	r.reply.Beliefs = map[string]float64{}
	for _, b := range r.Beliefs {
		if posterior, ok := r.eval(serving, b.Node).Ref.(*policy.Posterior); ok && b.Usage == "" {
			b.Report(posterior, &r.reply)
		}
	}
	if s := r.Signal; s != nil && latest.ID != "" {
		chance := func(n *runtime.Node) float64 { return min(max(r.eval(serving, n).Num, 0), 1) }
		latest.Listening, latest.IfSuccess, latest.IfFailure = true, chance(s.IfSuccess), chance(s.IfFailure)
	}
	return latest
}
