package watch

import (
	"errors"

	"golang.org/x/sys/unix"
)

// beingWritten reports whether any process has the file open for writing, in which case Linux refuses a read lease.
func beingWritten(path string) bool {
	file, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(file) }() // and with it the lease
	var disk unix.Statfs_t
	_ = unix.Fstatfs(file, &disk)
	switch uint32(disk.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC: // these refuse for reasons of their own
		return false
	}
	_, err = unix.FcntlInt(uintptr(file), unix.F_SETLEASE, unix.F_RDLCK)
	return errors.Is(err, unix.EAGAIN)
}
