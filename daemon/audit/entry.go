package audit

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/log"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

func exportedTypes() []string {
	return []string{wire.Call, wire.Decide, wire.Route, wire.Answer, wire.Allow, wire.Outcome}
}

// entry returns a record as it is exported. It was masked when it was stored.
func (e *Exporter) entry(r *engine.Record) (entry log.Record, err error) {
	decision, err := e.options.Store.Subject(r)
	if errors.Is(err, store.ErrNoRecord) { // it has expired
		decision, err = r, nil
	} else if err != nil {
		return entry, err
	}
	event, reply, subject := &r.Event, &r.Reply, &decision.Event
	entry.SetEventName("bdsl." + event.Type)
	entry.SetTimestamp(r.Time)
	entry.SetSeverity(log.SeverityInfo)
	if reply.Stops(event) {
		entry.SetSeverity(log.SeverityWarn)
	}
	entry.SetSeverityText(entry.Severity().String())
	entry.SetBody(attribute.StringValue(strings.ToValidUTF8(summary(r, subject), "\uFFFD")))
	entry.AddAttributes(attribute.Int64("bdsl.number", r.Seq))
	entry.AddAttributes(texts(
		"log.record.uid", uid(r), "session.id", event.Session, "bdsl.type", event.Type, "bdsl.id", event.ID,
		"bdsl.host", cmp.Or(subject.Host, event.Host), "bdsl.project", decision.Project(), "bdsl.policy", decision.Reply.Policy,
		"bdsl.cwd", subject.Cwd, "bdsl.profile", subject.Profile, "bdsl.agent", subject.Agent, "bdsl.tool", subject.Tool, "bdsl.decision", subject.Decision,
		"bdsl.action", reply.Action, "bdsl.cause", reply.Cause, "bdsl.rule", reply.Rule, "bdsl.model", cmp.Or(reply.Model, event.Model),
		"bdsl.belief", event.Belief, "bdsl.outcome", event.Outcome,
	)...)
	if decision != r {
		entry.AddAttributes(texts("bdsl.about", uid(decision))...)
	}
	entry.AddAttributes(particulars(r)...)
	if e.options.OmitInputs { // it may have been stored before that was asked for
		return entry, nil
	}
	if r.Private() {
		entry.AddAttributes(attribute.Bool("bdsl.private", true))
		return entry, nil
	}
	var input []byte
	if event.Input != nil {
		input, err = wirejson.Marshal(event.Input)
	}
	entry.AddAttributes(texts("bdsl.input", string(input), "bdsl.reason", reply.Reason)...)
	return entry, err
}

// particulars are the attributes that few records have.
func particulars(r *engine.Record) (attributes []attribute.KeyValue) {
	add := func(more ...attribute.KeyValue) { attributes = append(attributes, more...) }
	flag := func(name string, set bool) {
		if set {
			add(attribute.Bool(name, true))
		}
	}
	flag("bdsl.shadow", r.Event.Shadow)
	flag("bdsl.trimmed", r.Event.Trimmed)
	flag("bdsl.if_asked", r.Event.IfAsked)
	flag("bdsl.withdraw", r.Event.Withdraw)
	if approve := r.Event.Approve; approve != nil {
		add(attribute.Bool("bdsl.approve", *approve))
	}
	if correct := r.Event.Correct; correct != nil {
		add(attribute.Bool("bdsl.correct", *correct))
	}
	if amount := r.Event.Amount; amount != nil {
		add(attribute.Float64("bdsl.amount", *amount))
	}
	if managed := r.Reply.Managed; managed != nil {
		add(texts("bdsl.managed.action", managed.Action, "bdsl.managed.rule", managed.Rule)...)
	}
	if would := r.Reply.Would; would != nil {
		add(texts("bdsl.would.action", would.Action, "bdsl.would.rule", would.Rule)...)
	}
	return attributes
}

// summary is a few words for a list, such as "block Bash".
func summary(r *engine.Record, subject *wire.Event) string {
	verb := cmp.Or(r.Reply.Action, r.Event.Type)
	if approve := r.Event.Approve; approve != nil && *approve {
		verb = "approve"
	} else if approve != nil {
		verb = "refuse"
	}
	return strings.TrimSpace(verb + " " + cmp.Or(subject.Tool, subject.Decision, r.Reply.Model))
}

// uid leaves out the record's number, which a store that is restored from a backup gives again.
func uid(r *engine.Record) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%d %q %q %q", r.Time.UnixMicro(), r.Event.Session, r.Event.Type, r.Event.ID)))
}

// rejection stands in for a record that the receiver will not take, with nothing that it could object to.
func rejection(r *engine.Record) (entry log.Record) {
	entry.SetEventName("bdsl.rejected")
	entry.SetTimestamp(time.Now())
	entry.SetSeverity(log.SeverityError)
	entry.SetSeverityText(entry.Severity().String())
	entry.SetBody(attribute.StringValue(fmt.Sprintf("the receiver rejected record %d", r.Seq)))
	entry.AddAttributes(attribute.Int64("bdsl.number", r.Seq))
	entry.AddAttributes(texts("log.record.uid", uid(r)+"-rejected", "bdsl.type", "rejected", "bdsl.about", uid(r))...)
	return entry
}
