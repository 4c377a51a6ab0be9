//go:build unix

package hook

import "syscall"

// detached lets a process outlive the host and its terminal.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
