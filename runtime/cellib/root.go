package cellib

import (
	"cmp"

	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

// Project returns the folder of the project in which a call is made.
func (s *Scope) Project() string {
	cwd, root := s.cwd(), cmp.Or(s.Call.Root, s.Session.Root)
	if root == "" || root == cwd {
		return cwd
	}
	holds := func(dir string) bool { return shell.Within(shell.Resolve(dir, "", ""), shell.Resolve(root, "", "")) }
	// An agent that was started at home, or above it, has not been given all of that as its project.
	if root == "/" || holds(s.home()) || !holds(cwd) {
		return cwd
	}
	return root
}
