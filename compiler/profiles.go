package compiler

import (
	"maps"
	"reflect"
	"strings"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/stdlib"
)

// A Profile gives every dial a value.
type Profile struct {
	Named
	Dials []runtime.Value // in the order of Policy.Dials

	own     map[*Dial]runtime.Value
	extends *Profile
}

func compileProfile(d *definition) any {
	profile := &Profile{Named: d.Named, own: map[*Dial]runtime.Value{}}
	if parent := d.options["extends"]; parent != nil && parent.Text == d.Name && d.replaced != nil {
		shipped, err := d.compiler.force(d.replaced, parent.Span)
		profile.extends, _ = shipped.(*Profile)
		d.check(err)
	} else {
		profile.extends = need[*Profile](d, "profile", parent)
	}
	for _, pair := range d.args {
		if len(pair.Items) != 2 {
			d.reject(pair.Span, "syntax", "a setting is written (DIAL VALUE)")
			continue
		}
		name, value := pair.Items[0], pair.Items[1]
		dial := need[*Dial](d, "dial", name)
		if _, twice := profile.own[dial]; twice {
			d.reject(name.Span, "duplicate", "%s is set twice", dial.Name)
		} else if dial != nil && dial.OneOf != nil && value.Kind == lang.Symbol {
			profile.own[dial] = d.setting(dial, value.Text, value.Span)
		} else if dial != nil {
			profile.own[dial] = d.setting(dial, d.known(value), value.Span)
		}
	}
	return profile
}

// setting checks a value for a dial. A nil one has already failed.
func (d *definition) setting(dial *Dial, plain any, at lang.Span) runtime.Value {
	v, err := dial.Value(plain)
	if err != nil && plain != nil {
		d.reject(at, "dial-range", "%v", err)
	}
	return v
}

func (p *Profile) settings() map[*Dial]runtime.Value {
	if p == nil {
		return map[*Dial]runtime.Value{}
	}
	settings := p.extends.settings()
	maps.Copy(settings, p.own)
	return settings
}

func (c *compiler) linkDials() {
	p := c.Policy
	p.Dials, p.Profiles = valuesOf[*Dial](c), valuesOf[*Profile](c)
	for _, file := range c.settings {
		c.applyProfileFile(file)
	}
	for _, profile := range p.Profiles {
		settings := profile.settings()
		for i, dial := range p.Dials {
			dial.index = i
			v, set := settings[dial]
			if !set {
				v = dial.Default
			}
			profile.Dials = append(profile.Dials, v)
		}
	}
	p.DefaultProfile = c.defaultProfile()
}

func (c *compiler) defaultProfile() *Profile {
	d, err := c.lookup(valueSpace, "default-profile", lang.Span{})
	if d == nil || err != nil {
		return nil
	}
	plain, _ := plainValue(d.value)
	name, isName := plain.(string)
	if !isName {
		d.reject(d.Place, "type", `default-profile names a profile, as in (define default-profile "balanced")`)
		return nil
	}
	profile := Find(c.Policy.Profiles, name)
	if profile == nil && c.byName[qualifiedName{"profile", name}] == nil { // one that failed has its own error
		d.check(lang.Errorf(d.args[0].Span, "unknown-profile", "unknown profile %q", name).Suggest(name, Names(c.Policy.Profiles)))
	}
	return profile
}

// A profileFile is profiles/NAME/utility.bdsl, the reference's way to write a profile: plain defines.
type profileFile struct {
	profile string
	defines []*definition
}

func profileOfFile(name string) (string, bool) {
	parts := strings.Split(name, "/")
	if len(parts) == 3 && parts[0] == "profiles" && parts[2] == "utility.bdsl" {
		return parts[1], true
	}
	return "", false
}

func (c *compiler) gatherProfileFile(profile string, nodes []*lang.Node) {
	file := profileFile{profile: profile}
	for _, n := range nodes {
		if n.Head() != "define" {
			c.gather([]*lang.Node{n}, false)
		} else if d := c.parseDefinition(n); d != nil && !d.failed {
			file.defines = append(file.defines, d)
		}
	}
	c.settings = append(c.settings, file)
}

func (c *compiler) applyProfileFile(file profileFile) {
	profile := Find(c.Policy.Profiles, file.profile)
	if profile == nil {
		profile = &Profile{Named: Named{Name: file.profile}, own: map[*Dial]runtime.Value{}}
		c.Policy.Profiles = append(c.Policy.Profiles, profile)
	}
	var earlier *scope
	for _, d := range file.defines {
		v := d.evalIn(d.args[0], earlier)
		shared, err := c.lookup(valueSpace, d.Name, d.Place)
		if v == nil || err != nil {
			continue
		}
		earlier = earlier.bind(d.Name, v)
		plain, known := plainValue(v)
		dial := Find(c.Policy.Dials, d.Name)
		switch {
		case dial != nil && known:
			profile.own[dial] = d.setting(dial, plain, d.args[0].Span)
		case dial != nil:
			d.reject(d.args[0].Span, "not-constant", "a dial cannot be set to %s", describeUnknown(v))
		case shared == nil:
			if problem := lang.Errorf(d.Place, "unknown-dial", "unknown dial %q", d.Name).Suggest(d.Name, Names(c.Policy.Dials)); problem.Fix != "" {
				d.check(problem)
			}
		case !samePlain(plain, shared.value):
			d.reject(d.Place, "not-a-dial", "%s is not a dial, so it cannot differ by profile; it is defined at %v", d.Name, shared.Place)
		}
	}
}

func samePlain(plain any, v stdlib.Value) bool {
	other, _ := plainValue(v)
	return reflect.DeepEqual(plain, other)
}
