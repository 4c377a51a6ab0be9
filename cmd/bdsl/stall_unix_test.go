//go:build unix

package main

import "syscall"

func (s *served) stall(stalled bool) error {
	daemon := s.process.Process
	if !stalled {
		return daemon.Signal(syscall.SIGCONT)
	}
	if err := daemon.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	// One thread takes the signal, and until it runs the others go on answering.
	_, err := syscall.Wait4(daemon.Pid, nil, syscall.WUNTRACED, nil)
	return err
}
