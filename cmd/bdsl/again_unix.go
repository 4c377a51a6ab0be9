//go:build unix

package main

import (
	"os"
	"os/exec"
	"syscall"
)

// ownProgram returns the path by which this process was started. An upgrade may put another program there.
func ownProgram() string {
	path, _ := exec.LookPath(os.Args[0])
	return path
}

// runAgain has this process run its command line from the start.
func runAgain(program string) error { return syscall.Exec(program, os.Args, os.Environ()) }
