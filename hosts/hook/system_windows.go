package hook

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached lets a process outlive the host and its console.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
