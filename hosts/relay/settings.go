package relay

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/lang"
)

// ReadSettings is [settings.Read], and also refuses a section whose name is a slip for this host's, since
// what it says would silently not apply. Any other name may be that of a host of the user's own.
func ReadSettings(policy, host string, knownHosts []string) (settings.Settings, error) {
	s, err := settings.Read(policy, host)
	for _, section := range s.Sections {
		if meant := hostMeantBy(section, knownHosts); meant != "" && (meant == host || host == "") {
			return s, fmt.Errorf("%s: there is no host %q; rename it %q", filepath.Join(policy, settings.File), section, meant)
		}
	}
	return s, err
}

func hostMeantBy(name string, knownHosts []string) string {
	if slices.Contains(knownHosts, name) {
		return ""
	}
	for _, host := range knownHosts {
		if maker, _, _ := strings.Cut(host, "-"); strings.EqualFold(strings.TrimSpace(name), maker) {
			return host
		}
	}
	return lang.Closest(name, knownHosts)
}

// CheckSettings returns the first fault in the settings of any host.
func CheckSettings(policy string, knownHosts []string) error {
	general, err := ReadSettings(policy, "", knownHosts)
	for _, host := range general.Sections {
		if err == nil {
			_, err = settings.Read(policy, host)
		}
	}
	return err
}
