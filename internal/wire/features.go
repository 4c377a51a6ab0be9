package wire

import (
	"encoding/json"
	"maps"
	"slices"
)

// Features are the values that a policy's features took. In JSON they are one object.
// They are not a map because every call has some, and building one would cost more than deciding.
type Features []Feature

// A Feature is a name and its value.
type Feature struct{ Name, Value string }

// FeaturesOf returns the entries of values, sorted by name.
func FeaturesOf(values map[string]string) Features {
	var features Features
	for _, name := range slices.Sorted(maps.Keys(values)) {
		features = append(features, Feature{name, values[name]})
	}
	return features
}

// Get returns the value of the named feature, or "".
func (fs Features) Get(name string) string {
	for _, f := range fs {
		if f.Name == name {
			return f.Value
		}
	}
	return ""
}

// Map returns the values by name.
func (fs Features) Map() map[string]string {
	values := make(map[string]string, len(fs))
	for _, f := range fs {
		values[f.Name] = f.Value
	}
	return values
}

// MarshalJSON implements [json.Marshaler].
func (fs Features) MarshalJSON() ([]byte, error) { return json.Marshal(fs.Map()) }

// UnmarshalJSON implements [json.Unmarshaler].
func (fs *Features) UnmarshalJSON(data []byte) error {
	var values map[string]string
	err := json.Unmarshal(data, &values)
	*fs = FeaturesOf(values)
	return err
}
