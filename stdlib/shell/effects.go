package shell

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
)

// apply notes the files and hosts that c's arguments name.
func (w *walker) apply(c *Command, arguments []argument) {
	for _, a := range arguments {
		text := a.text
		switch a.role {
		case roleDir:
			c.Dir = w.resolve(text, c.Dir)
		case roleHost:
			if file, ok := strings.CutPrefix(text, "file://"); ok {
				w.touch(c, roleRead, file)
			} else if file, ok := socketFile(text); ok {
				w.touch(c, rolePath, file)
			} else {
				c.contact(Host(text))
			}
		case roleDownload:
			c.contact(Host(text))
			if !slices.ContainsFunc(arguments, func(a argument) bool { return a.role == roleInto }) {
				w.touch(c, roleWrite, lastName(a))
				w.threaten(c, word{text: lastName(a)}, c.Dir, false)
			}
		case roleInto:
			w.receive(c, a, arguments)
		case roleQueries:
			c.queryFiles = append(c.queryFiles, text)
			w.touch(c, roleRead, text)
		case roleItems:
			w.touch(c, roleRead, text)
		case roleMapping:
			for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ':' || r == ',' || r == '=' }) {
				if looksLikePath(field) {
					w.touch(c, rolePath, field)
				}
			}
		case roleSocket:
			w.socket(c, text)
		case roleFrom, roleTo:
			if host := remoteHost(text); host != "" {
				c.contact(host)
			} else if a.role == roleTo {
				w.receive(c, a, arguments)
			} else {
				w.touch(c, roleRead, text)
			}
		case roleData:
			if at := strings.IndexAny(text, "@<"); at == 0 || at > 0 && text[at-1] == '=' {
				file, _, _ := strings.Cut(text[at+1:], ";")
				for file := range strings.SplitSeq(file, ",") {
					w.touch(c, roleRead, file)
				}
			}
		case roleAny, roleTask, roleGoal, roleMakefile:
			if host := remoteHost(text); host != "" && isAddress(text) && !strings.Contains(text, "unix:") {
				c.contact(host)
			} else if file, ok := socketFile(text); ok && file != text {
				w.touch(c, roleAny, file)
			} else if looksLikePath(text) {
				w.touch(c, roleAny, strings.TrimPrefix(text, "@"))
			}
		case roleReplace:
			w.touch(c, roleWrite, text)
			w.threaten(c, a.word, c.Dir, false)
		case roleDelete:
			w.touch(c, roleDelete, text)
			w.threaten(c, a.word, c.Dir, true)
		case roleRead, roleWrite, roleMove, rolePath:
			w.touch(c, a.role, text)
		}
	}
}

// receive notes the target of a copy or a download and, as it may be a folder, the files that land in it.
// Where only the disk could tell, those are mentioned and not written.
func (w *walker) receive(c *Command, target argument, arguments []argument) {
	w.touch(c, roleWrite, target.text)
	w.land(c, target, arguments)
	var names []string
	for _, a := range arguments {
		if a.role == roleDownload || a.slot == "" && (a.role == roleRead || a.role == roleMove || a.role == roleFrom) ||
			(a.role == roleWrite || a.role == roleReplace) && target.slot != "" {
			names = append(names, lastName(a))
		}
	}
	folder, as := w.resolve(target.text, c.Dir), roleWrite
	if target.slot == "" && len(names) == 1 && !strings.HasSuffix(target.text, "/") && !strings.HasSuffix(target.text, ".") &&
		!Within(c.Dir, folder) && Abbreviate(folder, w.home) != "~" {
		last := path.Base(folder)
		if as = roleAny; strings.HasPrefix(names[0], last) || strings.LastIndexByte(last, '.') > 0 && !strings.HasSuffix(last, ".d") {
			return
		}
	}
	for _, name := range names {
		if name != "." && name != "/" && folder != "" && !isStandardStream(folder) {
			w.touch(c, as, strings.TrimSuffix(target.text, "/")+"/"+name)
		}
	}
}

// lastName returns the name under which a file arrives in a folder.
func lastName(a argument) string {
	switch {
	case a.role == roleWrite || a.role == roleReplace:
		return a.text
	case a.role == roleDownload:
		return path.Base(a.text[:strings.IndexAny(a.text+"?", "?#")])
	case a.role == roleFrom && remoteHost(a.text) != "":
		return path.Base(a.text[strings.IndexByte(a.text, ':')+1:])
	}
	return path.Base(a.text)
}

// socketFile returns the file in an address such as unix:///run/a.sock or http+unix://%2Frun%2Fa.sock/b.
func socketFile(address string) (string, bool) {
	scheme, file, ok := strings.Cut(address, "unix:")
	if !ok || len(scheme) > len("https://") {
		return address, strings.HasPrefix(address, "/") || strings.HasPrefix(address, "~/")
	}
	file, _, _ = strings.Cut(strings.TrimPrefix(file, "//"), ":")
	if plain, err := url.PathUnescape(file); err == nil {
		file = plain
	}
	return file, true
}

func (w *walker) socket(c *Command, addresses string) {
	for address := range strings.SplitSeq(addresses, "!!") {
		address, _, _ = strings.Cut(address, ",")
		kind, place, ok := strings.Cut(address, ":")
		switch kind = strings.ToLower(kind); {
		case !ok:
			w.touch(c, roleAny, address)
		case kind == "open" || kind == "gopen" || kind == "file" || kind == "pipe":
			w.touch(c, roleRead, strings.Trim(place, `"'`))
		case kind == "creat" || kind == "create":
			w.touch(c, roleWrite, place)
		case strings.HasPrefix(kind, "unix"):
			w.touch(c, rolePath, place)
		case strings.Contains(place, ":"):
			c.contact(Host(place))
		}
	}
}

// resolve is [Resolve] within the limits.
func (w *walker) resolve(name, dir string) string {
	if w.paths++; w.paths > w.room(maxPaths) {
		w.stop(fmt.Sprintf("it names more than the limit of %d paths", w.room(maxPaths)))
	}
	if !w.spend(len(dir) + len(name)) {
		return ""
	}
	return Resolve(name, dir, w.home)
}

func (w *walker) touch(c *Command, as role, name string) {
	if name == "" || name == "-" {
		return
	}
	file := w.resolve(name, c.Dir)
	if w.stopped || isStandardStream(file) {
		return
	}
	c.Paths = append(c.Paths, file)
	if as == roleRead || as == roleMove {
		c.Reads, c.feeds = append(c.Reads, file), w.union(c.feeds, w.files[file].from)
	}
	if as == roleWrite || as == roleDelete || as == roleMove {
		c.Writes = append(c.Writes, file)
	}
	if as == roleAny {
		c.Mentions = append(c.Mentions, file)
	}
	if as == roleDelete {
		c.Deletes = append(c.Deletes, file)
	}
}

func (c *Command) contact(host string) {
	if host != "" && (len(c.Hosts) == 0 || c.Hosts[len(c.Hosts)-1] != host) {
		c.Hosts = append(c.Hosts, host)
	}
}

// record notes c as the source of the files that it writes.
func (w *walker) record(c *Command, in, out stream) {
	if len(c.Deletes) > 0 || c.usual == "chmod" {
		return
	}
	if c.usual == "tee" {
		out.text, out.known = in.text, in.known
	}
	for _, file := range c.Writes {
		if len(c.Reads) == 0 || c.Reads[0] != file {
			data := stream{text: out.text, known: out.known, from: w.union(w.files[file].from, out.from)}
			if len(c.Reads) == 1 && slices.Contains([]string{"cp", "mv", "ln", "install"}, c.usual) {
				original := w.files[c.Reads[0]]
				data.text, data.known, data.appended = original.text, original.known, original.appended
				data.copyOf = cmp.Or(original.copyOf, c.Reads[0])
			}
			w.store(file, data)
		}
	}
}
