package shell

// An index files the lines of a table under names. Each name in a call is sought in dozens of tables,
// and is in few of them, so a sieve turns most away before they are hashed.
type index[T any] struct {
	sieve  [8]uint64
	byName map[string][]T
}

func (x *index[T]) add(name string, line T) {
	if x.byName == nil {
		x.byName = map[string][]T{}
	}
	x.byName[name] = append(x.byName[name], line)
	word, bit := sieveHole(name)
	x.sieve[word] |= bit
}

func (x *index[T]) get(name string) []T {
	if !x.mayHave(name) {
		return nil
	}
	return x.byName[name]
}

// mayHave reports false only if the index lacks the name, in whatever case its ASCII letters are.
func (x *index[T]) mayHave(name string) bool {
	word, bit := sieveHole(name)
	return x.sieve[word]&bit != 0
}

// sieveHole goes by a name's length and its two ends.
func sieveHole(name string) (word uint, bit uint64) {
	n := uint(len(name))
	if n > 0 {
		n = (n*31+uint(name[0]|0x20))*31 + uint(name[n-1]|0x20)
	}
	return n / 64 % 8, 1 << (n % 64)
}
