package session

import (
	"bytes"
	"encoding/gob"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/stdlib/consent"
)

func TestASnapshotHasAllOfAState(t *testing.T) {
	read := []Tainted{{Origin: Origin{"web", "fetch", "1", "page"}, Values: Hashes{3, 2}, Words: Words{4, 5}}}
	s := &State{}
	for range 2 {
		s.Apply(&Change{
			Inherited: []Legacy{{Parent: "p", Prompts: []string{"first"}, Incomplete: true}},
			Cwd:       "/app/src", Root: "/app", Home: "/home/dev",
			Prompt: new("go on"), Time: time.Unix(1, 0).UTC(), Trusted: Hashes{1},
			Consent: ConsentChange{Answers: []consent.Utterance{{Question: "Push?", Text: "No."}}, Bans: &[]consent.Ban{{Action: "push", Names: []uint64{6}}}},
			Call:    Run{"fetch", 7}, Drafted: Hashes{8}, Result: Outcome{Call: 7, Identity: 9, Changes: true, Family: 10, Failure: 11},
			Tainted: read, Issued: Hashes{12}, Counted: map[string]int64{"n": 1}, Fault: "late", Remembered: map[string]string{"branch": "main"},
			Routing: &RoutingChange{Latest: &Routed{ID: "r", Listening: true}}, USD: 0.5,
			Managed: &Change{Tainted: read, Counted: map[string]int64{"n": 2}},
		})
	}
	s.Apply(&Change{Approved: "loops"})
	caches, fields := map[string]bool{"readings": true, "vocabulary": true}, reflect.ValueOf(*s)
	for field, value := range fields.Fields() {
		require.Equal(t, caches[field.Name], value.IsZero(), "the changes must fill %s", field.Name)
	}

	var data bytes.Buffer
	var decoded Snapshot
	require.NoError(t, gob.NewEncoder(&data).Encode(s.Snapshot()))
	require.NoError(t, gob.NewDecoder(&data).Decode(&decoded))
	assert.Empty(t, cmp.Diff(s, decoded.Restore(), cmp.Exporter(func(reflect.Type) bool { return true }), cmpopts.EquateEmpty(),
		cmp.Comparer(func(a, b sightings) bool { return reflect.DeepEqual(a.sorted(), b.sorted()) })))
}
