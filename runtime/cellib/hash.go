package cellib

import (
	"math"

	"github.com/cespare/xxhash/v2"
	"github.com/google/cel-go/common/types/ref"
)

// A Hasher fingerprints calls and results, so that a session can compare them without keeping
// them. Its value is a secret seed.
type Hasher uint64

// Hash returns the fingerprint of decoded JSON or a CEL value. The order of an object's keys does not count.
func (h Hasher) Hash(v any) uint64 {
	switch v := v.(type) {
	case string:
		return h.text(v)
	case float64:
		return h.mix(1, math.Float64bits(v))
	case bool:
		if v {
			return h.mix(2, 1)
		}
		return h.mix(2, 0)
	case []string:
		return hashList(h, v)
	case []any:
		return hashList(h, v)
	case map[string]any:
		var sum uint64
		for key, item := range v {
			sum += h.mix(h.text(key), h.Hash(item))
		}
		return h.mix(4, sum)
	case ref.Val:
		if items, ok := v.Value().([]ref.Val); ok {
			return hashList(h, items)
		}
		return h.Hash(shallow(v))
	}
	return h.mix(0, 0)
}

// Pair returns the fingerprint of a name together with a value.
func (h Hasher) Pair(name string, v any) uint64 { return h.mix(h.text(name), h.Hash(v)) }

func hashList[T any](h Hasher, items []T) uint64 {
	sum := uint64(3)
	for _, item := range items {
		sum = h.mix(sum, h.Hash(item))
	}
	return sum
}

func (h Hasher) text(s string) uint64 {
	var digest xxhash.Digest
	digest.ResetWithSeed(uint64(h))
	_, _ = digest.WriteString(s)
	return digest.Sum64()
}

// mix combines two hashes, in order, with the finaliser of SplitMix64.
func (h Hasher) mix(a, b uint64) uint64 {
	x := (a^uint64(h))*0x9e3779b97f4a7c15 + b
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
