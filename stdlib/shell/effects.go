package shell

import (
	"fmt"
	"path"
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
			} else {
				c.contact(Host(text))
			}
		case roleDownload:
			c.contact(Host(text))
			address, _, _ := strings.Cut(text, "?")
			w.touch(c, roleWrite, path.Base(address))
		case roleSocket:
			w.socket(c, text)
		case roleFrom, roleTo:
			if host := remoteHost(text); host != "" {
				c.contact(host)
			} else {
				w.touch(c, a.role, text)
			}
		case roleData:
			if at := strings.IndexAny(text, "@<"); at == 0 || at > 0 && text[at-1] == '=' {
				file, _, _ := strings.Cut(text[at+1:], ";")
				for file := range strings.SplitSeq(file, ",") {
					w.touch(c, roleRead, file)
				}
			}
		case roleAny:
			if host := remoteHost(text); host != "" && isAddress(text) {
				c.contact(host)
			} else if looksLikePath(text) {
				w.touch(c, roleAny, strings.TrimPrefix(text, "@"))
			}
		case roleRead, roleWrite, roleDelete, roleMove, rolePath:
			w.touch(c, a.role, text)
		}
	}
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
		case strings.Contains(place, ":"):
			c.contact(Host(place))
		}
	}
}

// resolve is [Resolve] within the limits.
func (w *walker) resolve(name, dir string) string {
	if w.paths++; w.paths > maxPaths {
		w.stop(fmt.Sprintf("it names more than the limit of %d paths", maxPaths))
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
	if as == roleRead || as == roleFrom || as == roleMove {
		c.Reads, c.feeds = append(c.Reads, file), w.union(c.feeds, w.files[file].from)
	}
	if as == roleWrite || as == roleTo || as == roleDelete || as == roleMove {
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
	if len(c.Deletes) > 0 {
		return
	}
	if c.Name == "tee" {
		out.text, out.known = in.text, in.known
	}
	for _, file := range c.Writes {
		if len(c.Reads) == 0 || c.Reads[0] != file {
			w.store(file, stream{text: out.text, known: out.known, from: w.union(w.files[file].from, out.from)})
		}
	}
}
