package main

import "errors"

func (s *served) stall(bool) error { return errors.ErrUnsupported }
