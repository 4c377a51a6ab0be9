package cellib

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/bdsl-lang/bdsl/runtime"
)

// itemWork is the work of reaching one element.
const itemWork runtime.Work = 16

const (
	// perWord is how many bytes are copied or compared for one unit of work.
	perWord = 8

	// reading is how much dearer it is to parse or search a value than to copy it.
	reading = 64
	// compiling is the work for each byte of a regular expression that comes with the event.
	compiling = 256

	// Weighing stops here, since a list that holds another many times over can be vast.
	heaviest runtime.Work = 1 << 31
)

// Weight returns the work of one pass over a value.
func Weight(v ref.Val) runtime.Work { return weigh(v, heaviest) }

// SearchWork returns the work of looking one value up in a list.
func SearchWork(list ref.Val) runtime.Work {
	if isSet(list) {
		return itemWork
	}
	return Weight(list)
}

// ReadingWork returns the work of parsing or searching so many bytes.
func ReadingWork(bytes int) runtime.Work { return reading * textWeight(bytes) }

func textWeight(bytes int) runtime.Work { return itemWork + runtime.Work(bytes/perWord) }

func weigh(v any, most runtime.Work) runtime.Work {
	switch v := v.(type) {
	case types.String:
		return textWeight(len(v))
	case string:
		return textWeight(len(v))
	case types.Bytes:
		return textWeight(len(v))
	case *list[string]:
		if v.set != nil {
			return v.set.weight
		}
		return weighTexts(v.items)
	case *list[ref.Val]:
		return weighAll(v.items, most)
	case *list[any]:
		return weighAll(v.items, most)
	case []any:
		return weighAll(v, most)
	case *Document:
		return weigh(v.Fields, most)
	case map[string]any:
		sum := itemWork
		for _, item := range v {
			sum += weigh(item, most)
		}
		return sum
	case *types.Optional:
		if v.HasValue() {
			return weigh(v.GetValue(), most)
		}
	case traits.Mapper:
		sum := itemWork
		for it := v.Iterator(); sum < most && it.HasNext() == types.True; {
			sum += itemWork + weigh(v.Get(it.Next()), most-sum)
		}
		return sum
	case traits.Lister:
		if count(v) > most/itemWork {
			return most
		}
		switch items := v.Value().(type) {
		case []string:
			return weighTexts(items)
		case []ref.Val:
			return weighAll(items, most)
		case []any:
			return weighAll(items, most)
		}
		return itemWork * (1 + count(v))
	}
	return itemWork
}

func weighTexts(texts []string) runtime.Work {
	sum := itemWork
	for _, text := range texts {
		sum += textWeight(len(text))
	}
	return sum
}

func weighAll[T any](items []T, most runtime.Work) runtime.Work {
	sum := itemWork
	for i := 0; i < len(items) && sum < most; i++ {
		sum += weigh(items[i], most-sum)
	}
	return sum
}

// count returns the length of a list.
func count(v ref.Val) runtime.Work {
	if list, ok := v.(traits.Lister); ok {
		n, _ := list.Size().(types.Int)
		return min(runtime.Work(n), heaviest)
	}
	return 0
}

func length(v ref.Val) runtime.Work { return runtime.Work(len(String(v))) }

// An Estimator returns the work of a call from its arguments.
type Estimator func(args []ref.Val) runtime.Work

// Reading is the estimator of a function that parses or searches its arguments, as this library's do.
// Of a JSON value they read only the structure, and a policy's table they only pass over.
func Reading(args []ref.Val) (sum runtime.Work) {
	for _, arg := range args {
		if _, isJSON := arg.(*Document); isJSON || isSet(arg) {
			sum += Weight(arg)
		} else {
			sum += reading * Weight(arg)
		}
	}
	return sum
}

// Dear returns the estimator of a function of cel-go's that does more than pass over its arguments once, or nil.
func Dear(function string) Estimator {
	switch function {
	case "sets.contains", "sets.intersects", "sets.equivalent":
		return func(args []ref.Val) runtime.Work { return Weight(args[0])*(1+count(args[1])) + Weight(args[1]) }
	case "distinct":
		return func(args []ref.Val) runtime.Work { return Weight(args[0]) * (1 + count(args[0])/2) }
	case "lists.range":
		return func(args []ref.Val) runtime.Work {
			n, _ := args[0].(types.Int)
			return itemWork * min(max(runtime.Work(n), 0), heaviest)
		}
	case "indexOf", "lastIndexOf":
		return func(args []ref.Val) runtime.Work { return length(args[0]) * (2 + length(args[1])/16) }
	case "replace":
		return func(args []ref.Val) runtime.Work {
			places := strings.Count(String(args[0]), String(args[1]))
			return length(args[0]) + ReadingWork(places*len(String(args[2])))
		}
	case "join":
		return func(args []ref.Val) runtime.Work {
			return perWord * (Weight(args[0]) + count(args[0])*length(args[len(args)-1]))
		}
	case overloads.Matches, "regex.extract", "regex.extractAll", "regex.replace":
		return func(args []ref.Val) runtime.Work {
			var written runtime.Work // the expression, and any replacement
			for _, arg := range args[1:] {
				written += length(arg)
			}
			return compiling*written + length(args[0])*(perWord+written/4)
		}
	case "sort", "@sortByAssociatedKeys", "flatten", "format", "json.encode":
		return func(args []ref.Val) runtime.Work { return perWord * weighAll(args, heaviest) }
	}
	return nil
}

// readsScope reports whether v leads to the event's scope. Its methods read the session and the deadline, so none may outlive the event.
func readsScope(v ref.Val) bool {
	o, is := v.(*object)
	if is {
		_, is = o.value.(interface{ reachDisk() error })
	}
	return is
}

// Call applies a function to its arguments within a deadline.
func Call(d *runtime.Deadline, estimate Estimator, function func(...ref.Val) ref.Val, args []ref.Val) (ref.Val, error) {
	work := estimate(args)
	if work < runtime.Long || len(args) > 0 && readsScope(args[0]) {
		if err := d.Spend(work); err != nil {
			return nil, err
		}
		return function(args...), nil
	}
	// The call may outlive the event, whose frame is used again and whose session's lists change.
	kept := slices.Clone(args)
	for i, arg := range kept {
		if l, ok := arg.(*list[string]); ok && l.set == nil {
			kept[i] = Strings(slices.Clone(l.items))
		}
	}
	return runtime.Await(d, work, func() ref.Val { return function(kept...) })
}
