//go:build !darwin && !windows

package mcp

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// processOf knows only the id, where there is no /proc like Linux's.
func processOf(id int) process {
	const parentField, startField = 1, 19 // after the name
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
	_, rest, _ := strings.Cut(string(stat), "(")
	end := strings.LastIndexByte(rest, ')')
	fields := strings.Fields(rest[end+1:])
	if end < 0 || len(fields) <= startField {
		return process{id: id}
	}
	parent, _ := strconv.Atoi(fields[parentField])
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return process{id, parent, rest[:end], string(boot) + fields[startField]}
}
