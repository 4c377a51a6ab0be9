package main

import (
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
)

func TestEveryCommandHasAnExample(t *testing.T) {
	parser := kong.Must(&struct{}{}, append(commands(), kong.Vars{"policy": "", "state": ""})...)
	assert.NotEmpty(t, parser.Model.Children)
	for _, command := range parser.Model.Children {
		assert.Regexp(t, `(?s)Example.*bdsl\W+`+command.Name, command.Detail)
	}
}
