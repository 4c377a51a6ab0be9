package mcp

import (
	"fmt"

	"golang.org/x/sys/unix"
)

func processOf(id int) process {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", id)
	if err != nil {
		return process{id: id}
	}
	return process{id, int(info.Eproc.Ppid), unix.ByteSliceToString(info.Proc.P_comm[:]), fmt.Sprint(info.Proc.P_starttime.Nano())}
}
