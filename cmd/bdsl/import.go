package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/daemon/client"
	"github.com/bdsl-lang/bdsl/daemon/legacy"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
	"github.com/bdsl-lang/bdsl/store/local"
)

// importBatch keeps a request well under the daemon's size limit.
const importBatch = 2000

type importCmd struct {
	policyFlag
	stateFlag
	Files    []string `arg:"" name:"file" help:"The output of bdsl log --evidence, or credence-pi's observations.jsonl or counts files; - is standard input."`
	Belief   string   `help:"The belief that a counts file is for, if its features do not tell." placeholder:"NAME"`
	Features []string `help:"A counts file's features, in order, if it does not name them." placeholder:"NAME"`
	Cap      float64  `help:"How many answers one context of a counts file may weigh, so that yours can still outweigh it; 0 for no limit." default:"10"`
	JSON     bool     `help:"Print the result as JSON."`
}

func (importCmd) Help() string {
	return `Importing a file twice counts it once. If any file is at fault, nothing is imported.

Example:

  bdsl import ~/.credence-pi/observations.jsonl`
}

func (c *importCmd) Run() error {
	var evidence []engine.Evidence
	for _, name := range c.Files {
		more, err := c.read(name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		evidence = append(evidence, more...)
	}
	imported, err := c.throughDaemon(evidence)
	if errors.Is(err, client.ErrNoDaemon) {
		imported, err = c.intoStore(evidence)
	}
	if err != nil {
		return err
	}
	c.warnOfSetAside(evidence)
	if c.JSON {
		return printJSON(imported)
	}
	fmt.Printf("%d added, %d replaced, %d already known\n", imported.Added, imported.Replaced, imported.Known)
	return nil
}

// warnOfSetAside tells of the evidence that is kept, but that the policy cannot count.
func (c *importCmd) warnOfSetAside(evidence []engine.Evidence) {
	analysis, err := load.New(c.Policy, "").Open(c.Policy)
	if err != nil {
		return // exported evidence needs no policy
	}
	policy := analysis.Policy
	tallies := make([]engine.Tally, len(evidence))
	for i := range evidence {
		tallies[i] = evidence[i].Tally
	}
	engine.New(policy, engine.Options{Warn: func(warning string) { fmt.Fprintln(os.Stderr, "warning:", warning) }}).Learn(tallies)
}

func (c *importCmd) read(name string) ([]engine.Evidence, error) {
	file := os.Stdin
	if name != "-" {
		var err error
		if file, err = os.Open(name); err != nil {
			return nil, errors.Unwrap(err)
		}
		defer func() { _ = file.Close() }()
	}
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	var first struct{ Key string }
	if _ = json.NewDecoder(bytes.NewReader(text)).Decode(&first); first.Key != "" || len(bytes.TrimSpace(text)) == 0 {
		return readEvidence(text)
	}
	isLog := bytes.Contains(text, []byte(`"`+legacy.Schema+`"`)) && bytes.Contains(text, []byte(`"event"`))
	if !isLog && !bytes.Contains(text, []byte(`"ctx"`)) {
		return nil, errors.New("this is not exported evidence, a credence-pi log or a counts file")
	}
	policy, err := loadPolicy(c.Policy)
	if err != nil {
		return nil, err
	}
	if !isLog {
		return legacy.ReadCounts(text, policy, legacy.CountsOptions{
			Name: filepath.Base(name), Features: c.Features, Belief: c.Belief, Cap: c.Cap, Time: time.Now().UTC(),
		})
	}
	evidence, skipped := legacy.ReadObservations(text, policy)
	if skipped > 0 && len(evidence) == 0 {
		return nil, fmt.Errorf("it holds no evidence, and %d of its lines are not %s events", skipped, legacy.Schema)
	} else if skipped > 0 {
		fmt.Fprintf(os.Stderr, "%s: unreadable lines skipped: %d\n", name, skipped)
	}
	return evidence, nil
}

func readEvidence(text []byte) (all []engine.Evidence, err error) {
	for i, line := range bytes.Split(text, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var evidence engine.Evidence
		var counts struct{ Yes, No json.RawMessage } // a number would take null for 0
		if err := cmp.Or(json.Unmarshal(line, &evidence), json.Unmarshal(line, &counts)); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		} else if evidence.Key == "" || evidence.Belief == "" || !store.ValidCounts(evidence.Tally) ||
			string(counts.Yes) == "null" || string(counts.No) == "null" {
			return nil, fmt.Errorf("line %d: evidence needs a key, a belief, and counts that are neither negative nor null", i+1)
		}
		all = append(all, evidence)
	}
	return all, nil
}

func (c *importCmd) throughDaemon(evidence []engine.Evidence) (total store.Imported, err error) {
	daemon, err := client.Find(c.State)
	if err != nil {
		return total, err
	}
	for batch := range slices.Chunk(evidence, importBatch) {
		var part store.Imported
		ctx, cancel := context.WithTimeout(context.Background(), daemonTimeout)
		err := daemon.Do(ctx, http.MethodPost, "/v1/evidence", batch, &part)
		if cancel(); err != nil {
			return total, err
		}
		total.Added, total.Replaced, total.Known = total.Added+part.Added, total.Replaced+part.Replaced, total.Known+part.Known
	}
	return total, nil
}

func (c *importCmd) intoStore(evidence []engine.Evidence) (store.Imported, error) {
	release, err := local.Claim(c.State)
	if err != nil {
		return store.Imported{}, err
	}
	defer release()
	s, err := store.Open(c.State)
	if err != nil {
		return store.Imported{}, err
	}
	imported, err := s.Import(evidence)
	return imported, errors.Join(err, s.Close())
}
