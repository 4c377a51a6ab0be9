package session

import (
	"encoding/base64"
	"encoding/binary"
)

// Hashes are keyed hashes of values. They are stored packed, in base64.
type Hashes []uint64

// MarshalText implements [encoding.TextMarshaler].
func (h Hashes) MarshalText() ([]byte, error) { return pack(h) }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *Hashes) UnmarshalText(text []byte) (err error) {
	*h, err = unpack[uint64](text)
	return err
}

// Words are keyed hashes of the stems in some texts, in order. They are stored as Hashes are.
type Words []uint32

// MarshalText implements [encoding.TextMarshaler].
func (w Words) MarshalText() ([]byte, error) { return pack(w) }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (w *Words) UnmarshalText(text []byte) (err error) {
	*w, err = unpack[uint32](text)
	return err
}

func pack[T uint32 | uint64](numbers []T) ([]byte, error) {
	packed, err := binary.Append(nil, binary.LittleEndian, numbers)
	return base64.RawStdEncoding.AppendEncode(nil, packed), err
}

func unpack[T uint32 | uint64](text []byte) ([]T, error) {
	packed, err := base64.RawStdEncoding.AppendDecode(nil, text)
	if err != nil {
		return nil, err
	}
	numbers := make([]T, len(packed)/binary.Size(T(0)))
	_, err = binary.Decode(packed, binary.LittleEndian, numbers)
	return numbers, err
}
