package world

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Root returns the real path of the working tree that holds dir, or "".
func (v *View) Root(dir string) (string, error) {
	return about(v, dir, func(r *repository) (string, error) { return r.root, nil })
}

// about answers a question about the repository that holds dir. Outside any, the answer is empty.
func about[T any](v *View, dir string, answer func(*repository) (T, error)) (none T, _ error) {
	r, _, err := v.workingIn(dir)
	if errors.Is(err, errNoRepository) {
		return none, nil
	} else if err != nil {
		return none, err
	}
	return answer(r)
}

// Branch returns the branch that is checked out in dir, or "".
func (v *View) Branch(dir string) (string, error) {
	return about(v, dir, func(r *repository) (string, error) {
		ref, err := r.git(r.root, "", "symbolic-ref", "--quiet", "HEAD")
		return strings.TrimPrefix(strings.TrimSpace(ref), "refs/heads/"), err
	})
}

// Upstream returns the name, on its remote, of the branch that the current one follows; or "".
func (v *View) Upstream(dir string) (string, error) {
	branch, err := v.Branch(dir)
	if branch == "" {
		return "", err
	}
	return about(v, dir, func(r *repository) (string, error) {
		ref, err := r.git(r.root, "", "config", "--get", "branch."+branch+".merge")
		return strings.TrimPrefix(strings.TrimSpace(ref), "refs/heads/"), err
	})
}

// DefaultBranch returns the branch that a remote, origin if possible, calls its HEAD.
// If none says, it is the first of main, master and trunk that exists; or "".
func (v *View) DefaultBranch(dir string) (string, error) {
	return about(v, dir, func(r *repository) (string, error) {
		usual := []string{"main", "master", "trunk"}
		args := []string{"for-each-ref", "--format=%(refname) %(symref)", "refs/remotes/*/HEAD"}
		for _, name := range usual {
			args = append(args, "refs/heads/"+name, "refs/remotes/*/"+name)
		}
		out, err := r.git(r.root, "", args...)
		var found string
		for line := range strings.Lines(out) {
			ref, target, _ := strings.Cut(strings.TrimSpace(line), " ")
			if remote, ok := strings.CutSuffix(ref, "HEAD"); ok && (found == "" || remote == "refs/remotes/origin/") {
				found = strings.TrimPrefix(target, remote)
			}
		}
		if at := slices.IndexFunc(usual, func(name string) bool { return strings.Contains(out, "/"+name+" ") }); found == "" && at >= 0 {
			found = usual[at]
		}
		return found, err
	})
}

// Remotes returns the URLs of the remotes, without their credentials.
func (v *View) Remotes(dir string) ([]string, error) {
	return about(v, dir, func(r *repository) (urls []string, _ error) {
		settings, err := r.config(`^remote\..*\.(push)?url$`)
		for _, setting := range settings {
			if address := withoutCredentials(setting[1]); !slices.Contains(urls, address) {
				urls = append(urls, address)
			}
		}
		return urls, err
	})
}

func withoutCredentials(address string) string {
	scheme, rest, isURL := strings.Cut(address, "://")
	if parsed, err := url.Parse(address); !isURL || err == nil && parsed.User == nil {
		return address
	} else if err == nil {
		parsed.User = nil
		return parsed.String()
	}
	return scheme + "://" + rest[strings.LastIndexByte(rest, '@')+1:] // git takes passwords that are not escaped
}

// Stranded counts the commits that no branch or tag, here or on a remote, would hold without some branches.
// A branch is named as in "topic", "origin/topic" or "HEAD". The commits of the revisions in kept stay.
func (v *View) Stranded(dir string, branches, kept []string) (int, error) {
	r, _, err := v.workingIn(dir)
	if err != nil {
		return 0, err
	}
	var gone []string
	for _, name := range branches {
		ref, _ := r.git(r.root, "", "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", name)
		if ref == "" { // it may be the name of a tag too
			return 0, fmt.Errorf("the branch %q %w", name, ErrUnknown)
		}
		gone = append(gone, strings.TrimSpace(ref))
	}
	refs, err := r.git(r.root, "", "for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/tags", "refs/remotes")
	if err != nil {
		return 0, err
	}
	var others []string
	for line := range strings.Lines(refs) {
		if fields := strings.Fields(line); len(fields) == 2 && !slices.Contains(gone, fields[1]) {
			others = append(others, fields[0])
		}
	}
	for _, revision := range kept {
		if id, _ := r.commit(revision); id != "" {
			others = append(others, id)
		}
	}
	return r.count(gone, others)
}

// Unmerged counts the commits of one revision that another lacks.
func (v *View) Unmerged(dir, revision, into string) (int, error) {
	r, _, err := v.workingIn(dir)
	if err != nil {
		return 0, err
	}
	ids := []string{revision, into}
	for i, name := range ids {
		if ids[i], _ = r.commit(name); ids[i] == "" {
			return 0, fmt.Errorf("the revision %q %w", name, ErrUnknown)
		}
	}
	return r.count(ids[:1], ids[1:])
}

// count returns how many commits some revisions hold and others do not.
func (r *repository) count(revisions, others []string) (int, error) {
	lines := strings.Join(append([]string{strings.Join(revisions, "\n")}, others...), "\n^")
	count, err := r.git(r.root, lines+"\n", "rev-list", "--count", "--stdin")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(count))
}
