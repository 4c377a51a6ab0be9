package ruling

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSettingADialKeepsAFilesLineEnds(t *testing.T) {
	all := files{"my.bdsl": []byte("; Mine.\r\n(define a 1)\r\n")}
	all.define("a", "2")
	assert.Equal(t, "; Mine.\r\n(define a 2)\r\n", string(all["my.bdsl"]))
}
