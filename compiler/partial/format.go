package partial

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/safetext"
)

// Format writes a value as BDSL prints it, or as JSON. In JSON, a symbol is a string, Inf is the
// number 1e999, and what JSON cannot hold is the string that describes it.
func (m *Machine) Format(v Value, asJSON bool) string {
	var out strings.Builder
	m.format(&out, v, asJSON)
	return out.String()
}

func (m *Machine) format(out *strings.Builder, v Value, asJSON bool) {
	xs, ok := v.(List)
	if !ok {
		needPlain(v)
		atom := formatAtom(v, asJSON)
		m.Charge(1 + len(atom))
		out.WriteString(atom)
		return
	}
	m.Charge(2)
	m.Enter()
	defer m.Leave()
	marks := "( )"
	if asJSON {
		marks = "[,]"
	}
	out.WriteByte(marks[0])
	for i, x := range xs {
		if i > 0 {
			out.WriteByte(marks[1])
		}
		m.format(out, x, asJSON)
	}
	out.WriteByte(marks[2])
}

func formatAtom(v Value, asJSON bool) string {
	var text string
	switch v := v.(type) {
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return formatFloat(v, asJSON)
	case bool:
		return strconv.FormatBool(v)
	case string:
		text = v
		if !asJSON {
			return `"` + printable(v) + `"`
		}
	case Symbol:
		text = string(v)
	default:
		text = "<" + Describe(v) + ">"
	}
	if !asJSON {
		return printable(text)
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSpace(quoted.String())
}

func formatFloat(x float64, asJSON bool) string {
	switch size := math.Abs(x); {
	case math.IsInf(x, 0):
		text := "Inf"
		if asJSON {
			text = "1e999"
		}
		if x < 0 {
			text = "-" + text
		}
		return text
	case size >= 1e15, size < 1e-5 && size > 0:
		return strconv.FormatFloat(x, 'e', -1, 64)
	case x == math.Floor(x):
		return strconv.FormatFloat(x, 'f', 1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// printable spells out control characters but keeps the lines of text.
func printable(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = safetext.Line(line)
	}
	return strings.Join(lines, "\n")
}
