package world

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

// KubeContext returns the current context of the first of some kubeconfig files to have one, or "".
func (v *View) KubeContext(files []string) (string, error) {
	for _, file := range files {
		text, err := v.Text(file)
		if absent(err) {
			continue
		} else if err != nil {
			return "", err
		}
		var config struct {
			Current string `yaml:"current-context"`
		}
		if yaml.Unmarshal([]byte(text), &config) != nil {
			return "", fmt.Errorf("%s is no kubeconfig", file) // the parser's own words could quote a key
		}
		if config.Current != "" {
			return config.Current, nil
		}
	}
	return "", nil
}
