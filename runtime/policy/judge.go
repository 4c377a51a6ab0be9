package policy

import (
	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/judge"
)

// Judges is the part of a policy that asks outside classifiers.
type Judges struct {
	Classifiers []*Classifier
}

// A Classifier is an outside service. All of its judges' questions go in one request.
type Classifier struct {
	Named
	Judges  []*Judge
	Informs string        // the belief that its answers are evidence about, or ""
	Node    *runtime.Node // gives a [Hearing]

	Service     judge.Service
	Notes       string
	State, Cost *runtime.Node
	Reliability
}

// A Judge is one question. CEL reads its answer as judges['NAME'].
type Judge struct {
	Named
	Question judge.Question
	By       *Classifier
	Node     *runtime.Node

	contexts [][]uint16 // of each grade, in its classifier's reliability
}

// AddNode sets Node.
func (c *Classifier) AddNode(g *runtime.Graph) {
	c.Node = g.Add("classifier "+c.Name, hearingType, c.hear, c.State)
}

// AddNode sets Node, which gives the answer as a value of this type.
func (j *Judge) AddNode(g *runtime.Graph, typ *types.Type) {
	j.Node = g.Add("judge "+j.Name, typ, j.answer, j.By.Node).As(runtime.Judge)
}
