package explain

import (
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// Dials is every dial's value in every profile.
type Dials struct {
	Default  string    `json:"default"` // the profile
	Profiles []Defined `json:"profiles"`
	Dials    []Dial    `json:"dials"`
}

// Defined is a name and where it is defined.
type Defined struct {
	Name    string `json:"name"`
	Doc     string `json:"doc,omitempty"`
	Place   string `json:"place"`
	Shipped bool   `json:"shipped"`
}

// A Dial has its own value, and one for each profile in their order.
type Dial struct {
	Defined
	Own    any      `json:"own"`
	Values []any    `json:"values"`
	Min    float64  `json:"min"`
	Max    float64  `json:"max"`
	OneOf  []string `json:"one_of,omitempty"`
}

// DialsOf returns a policy's dials.
func DialsOf(compiled *policy.Policy) Dials {
	defined := func(n policy.Named) Defined { return Defined{n.Name, n.Doc, n.Place.String(), n.Shipped()} }
	table := Dials{Default: compiled.DefaultProfile.Name}
	for _, profile := range compiled.Profiles {
		table.Profiles = append(table.Profiles, defined(profile.Named))
	}
	for i, dial := range compiled.Dials {
		row := Dial{Defined: defined(dial.Named), Own: dial.Plain(dial.Default), OneOf: dial.OneOf}
		row.Min, row.Max = wire.Representable(dial.Min), wire.Representable(dial.Max)
		for _, profile := range compiled.Profiles {
			row.Values = append(row.Values, dial.Plain(profile.Dials[i]))
		}
		table.Dials = append(table.Dials, row)
	}
	return table
}
