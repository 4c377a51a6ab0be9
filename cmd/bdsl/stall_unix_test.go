//go:build unix

package main

import "syscall"

func (s *served) stall(stalled bool) error {
	if stalled {
		return s.process.Process.Signal(syscall.SIGSTOP)
	}
	return s.process.Process.Signal(syscall.SIGCONT)
}
