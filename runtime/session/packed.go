package session

import (
	"encoding/base64"
	"encoding/binary"
)

// Hashes are keyed hashes of values. They are stored packed, and as text in base64.
type Hashes []uint64

// MarshalBinary implements [encoding.BinaryMarshaler].
func (h Hashes) MarshalBinary() ([]byte, error) { return pack(h) }

// UnmarshalBinary implements [encoding.BinaryUnmarshaler].
func (h *Hashes) UnmarshalBinary(data []byte) error { return unpack(h, data) }

// MarshalText implements [encoding.TextMarshaler].
func (h Hashes) MarshalText() ([]byte, error) { return packText(h) }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *Hashes) UnmarshalText(text []byte) error { return unpackText(h, text) }

// Words are keyed hashes of the stems in some texts, in order. They are stored as Hashes are.
type Words []uint32

// MarshalBinary implements [encoding.BinaryMarshaler].
func (w Words) MarshalBinary() ([]byte, error) { return pack(w) }

// UnmarshalBinary implements [encoding.BinaryUnmarshaler].
func (w *Words) UnmarshalBinary(data []byte) error { return unpack(w, data) }

// MarshalText implements [encoding.TextMarshaler].
func (w Words) MarshalText() ([]byte, error) { return packText(w) }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (w *Words) UnmarshalText(text []byte) error { return unpackText(w, text) }

func pack[T uint32 | uint64](numbers []T) ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, numbers)
}

func unpack[S ~[]T, T uint32 | uint64](into *S, data []byte) error {
	*into = make(S, len(data)/binary.Size(T(0)))
	_, err := binary.Decode(data, binary.LittleEndian, []T(*into))
	return err
}

func packText[T uint32 | uint64](numbers []T) ([]byte, error) {
	data, err := pack(numbers)
	return base64.RawStdEncoding.AppendEncode(nil, data), err
}

func unpackText[S ~[]T, T uint32 | uint64](into *S, text []byte) error {
	data, err := base64.RawStdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	return unpack(into, data)
}
