//go:build !linux

package watch

// beingWritten cannot be known here.
func beingWritten(string) bool { return false }
