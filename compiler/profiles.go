package compiler

import (
	"maps"
	"reflect"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// dialSettings is what a profile says of dials, before it is linked.
type dialSettings struct {
	own     map[*policy.Dial]runtime.Value
	extends *dialSettings
}

func (c *compiler) newProfile(named policy.Named) *policy.Profile {
	profile := &policy.Profile{Named: named}
	c.profiles[profile] = &dialSettings{own: map[*policy.Dial]runtime.Value{}}
	return profile
}

func compileProfile(d *definition) any {
	profile := d.compiler.newProfile(d.Named)
	var extends *policy.Profile
	if parent := d.options["extends"]; parent != nil && parent.Text == d.Name && d.replaced != nil {
		shipped, err := d.compiler.force(d.replaced, parent.Span)
		extends, _ = shipped.(*policy.Profile)
		d.check(err)
	} else {
		extends = need[*policy.Profile](d, "profile", parent)
	}
	settings := d.compiler.profiles[profile]
	settings.extends = d.compiler.profiles[extends]
	for _, pair := range d.args {
		if len(pair.Items) != 2 {
			d.reject(pair.Span, "syntax", "a setting is written (DIAL VALUE)")
			continue
		}
		name, value := pair.Items[0], pair.Items[1]
		dial := need[*policy.Dial](d, "dial", name)
		if _, twice := settings.own[dial]; twice {
			d.reject(name.Span, "duplicate", "%s is set twice", dial.Name)
		} else if dial != nil && dial.OneOf != nil && value.Kind == lang.Symbol {
			settings.own[dial] = d.setting(dial, value.Text, value.Span)
		} else if dial != nil {
			settings.own[dial] = d.setting(dial, d.known(value), value.Span)
		}
	}
	return profile
}

// setting checks a value for a dial. A nil one has already failed.
func (d *definition) setting(dial *policy.Dial, plain any, at lang.Span) runtime.Value {
	v, err := dial.Value(plain)
	if err != nil && plain != nil {
		d.reject(at, "dial-range", "%v", err)
	}
	return v
}

func (s *dialSettings) all() map[*policy.Dial]runtime.Value {
	if s == nil {
		return map[*policy.Dial]runtime.Value{}
	}
	settings := s.extends.all()
	maps.Copy(settings, s.own)
	return settings
}

func (c *compiler) linkDials() {
	p := c.Policy
	p.Dials, p.Profiles = valuesOf[*policy.Dial](c), valuesOf[*policy.Profile](c)
	for _, file := range c.settings {
		c.applyProfileFile(file)
	}
	for _, profile := range p.Profiles {
		settings := c.profiles[profile].all()
		for i, dial := range p.Dials {
			dial.Index = i
			v, set := settings[dial]
			if !set {
				v = dial.Default
			}
			profile.Dials = append(profile.Dials, v)
		}
	}
	p.DefaultProfile = c.defaultProfile()
}

func (c *compiler) defaultProfile() *policy.Profile {
	d, err := c.lookup(ValueSpace, "default-profile", lang.Span{})
	if d == nil || err != nil {
		return nil
	}
	plain, _ := plainValue(d.value)
	name, isName := plain.(string)
	if !isName {
		d.reject(d.Place, "type", `default-profile names a profile, as in (define default-profile "balanced")`)
		return nil
	}
	profile := policy.Find(c.Policy.Profiles, name)
	if profile == nil && c.byName[qualifiedName{"profile", name}] == nil { // one that failed has its own error
		d.check(lang.Errorf(d.args[0].Span, "unknown-profile", "unknown profile %q", name).Suggest(name, policy.Names(c.Policy.Profiles)))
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

func (c *compiler) gatherProfileFile(profile string, nodes []*lang.Node, layer policy.Layer) {
	file := profileFile{profile: profile}
	for _, n := range nodes {
		if n.Head() != "define" {
			c.gather([]*lang.Node{n}, author{layer: layer})
		} else if d := c.parseDefinition(n, author{layer: layer}); d != nil && !d.failed {
			file.defines = append(file.defines, d)
		}
	}
	c.settings = append(c.settings, file)
}

func (c *compiler) applyProfileFile(file profileFile) {
	profile := policy.Find(c.Policy.Profiles, file.profile)
	if profile == nil {
		profile = c.newProfile(policy.Named{Name: file.profile})
		c.Policy.Profiles = append(c.Policy.Profiles, profile)
	}
	var earlier *scope
	for _, d := range file.defines {
		v := d.evalIn(d.args[0], earlier)
		shared, err := c.lookup(ValueSpace, d.Name, d.Place)
		if v == nil || err != nil {
			continue
		}
		earlier = earlier.bind(d.Name, v)
		plain, known := plainValue(v)
		dial := policy.Find(c.Policy.Dials, d.Name)
		switch {
		case dial != nil && known:
			c.profiles[profile].own[dial] = d.setting(dial, plain, d.args[0].Span)
		case dial != nil:
			d.reject(d.args[0].Span, "not-constant", "a dial cannot be set to %s", describeUnknown(v))
		case shared == nil:
			if problem := lang.Errorf(d.Place, "unknown-dial", "unknown dial %q", d.Name).Suggest(d.Name, policy.Names(c.Policy.Dials)); problem.Fix != "" {
				d.check(problem)
			}
		case !samePlain(plain, shared.value):
			d.reject(d.Place, "not-a-dial", "%s is not a dial, so it cannot differ by profile; it is defined at %v", d.Name, shared.Place)
		}
	}
}

func samePlain(plain any, v partial.Value) bool {
	other, _ := plainValue(v)
	return reflect.DeepEqual(plain, other)
}
