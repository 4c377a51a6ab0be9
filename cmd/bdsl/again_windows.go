package main

import "errors"

// ownProgram returns nothing, since a process cannot become another here.
func ownProgram() string { return "" }

func runAgain(string) error { return errors.ErrUnsupported }
