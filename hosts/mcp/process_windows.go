package mcp

import (
	"fmt"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

func processOf(id int) process {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(id))
	if err != nil {
		return process{id: id}
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var (
		info            windows.PROCESS_BASIC_INFORMATION
		started, unused windows.Filetime
		path            [windows.MAX_PATH]uint16
		length          = uint32(len(path))
	)
	// Whatever cannot be read stays empty.
	_ = windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&info), uint32(unsafe.Sizeof(info)), nil)
	_ = windows.GetProcessTimes(handle, &started, &unused, &unused, &unused)
	_ = windows.QueryFullProcessImageName(handle, 0, &path[0], &length)
	return process{id, int(info.InheritedFromUniqueProcessId), filepath.Base(windows.UTF16ToString(path[:])), fmt.Sprint(started.Nanoseconds())}
}
