package mcp

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	revisionHeader = "Mcp-Protocol-Version"
	eventStream    = "text/event-stream"
)

// ParseHeaders reads lines of the form "Name: value". ${NAME} in a value is a variable of the environment,
// which keeps a token off the command line. No error quotes a value.
func ParseHeaders(lines []string) (header http.Header, err error) {
	header = http.Header{}
	for i, line := range lines {
		name, value, found := strings.Cut(line, ":")
		value = regexp.MustCompile(`\$\{\w+\}`).ReplaceAllStringFunc(strings.TrimSpace(value), func(reference string) string {
			text := os.Getenv(strings.Trim(reference, "${}"))
			if text == "" {
				err = fmt.Errorf("header %d needs %s, which is not set", i+1, reference)
			}
			return text
		})
		if !found || !regexp.MustCompile(`^[\w.-]+$`).MatchString(name) || strings.ContainsAny(value, "\r\n") {
			return nil, fmt.Errorf(`header %d is not one line of the form "Name: value"`, i+1)
		}
		header.Add(name, value)
	}
	return header, err
}

type headersKey struct{}

// withHeaders has a request repeat in its headers what the stateless revisions want there, for routers.
func withHeaders(ctx context.Context, method string, tool *sdk.Tool, arguments json.RawMessage) context.Context {
	header := http.Header{"Mcp-Method": {method}}
	if tool != nil && method == callTool {
		mirror(header, tool.InputSchema, decode(arguments))
	}
	return context.WithValue(ctx, headersKey{}, header)
}

// mirror adds the arguments that a schema marks with x-mcp-header.
func mirror(header http.Header, schema, argument any) {
	marks, _ := schema.(object)
	switch argument := argument.(type) {
	case object:
		properties, _ := marks["properties"].(object)
		for key, property := range properties {
			mirror(header, property, argument[key])
		}
	case string, bool, json.Number:
		if name, _ := marks["x-mcp-header"].(string); name != "" {
			header.Set("Mcp-Param-"+name, headerValue(fmt.Sprint(argument)))
		}
	}
}

func headerValue(text string) string {
	const opening, closing = "=?base64?", "?="
	plain := text == strings.TrimSpace(text) && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	if plain && !strings.HasPrefix(text, opening) {
		return text
	}
	return opening + base64.StdEncoding.EncodeToString([]byte(text)) + closing
}

func addHeaders(request *http.Request, users http.Header, revision string) {
	maps.Copy(request.Header, users)
	if revision != "" && request.Header.Get(revisionHeader) == "" {
		request.Header.Set(revisionHeader, revision)
	}
	if mirrored, ok := request.Context().Value(headersKey{}).(http.Header); ok && revision >= firstStateless {
		maps.Copy(request.Header, mirrored)
	}
}

// refusesStream reports whether the response to a GET says that there is no stream, as opposed to none just now.
func refusesStream(response *http.Response) bool {
	busy := response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusConflict
	return !busy && !strings.HasPrefix(response.Header.Get("Content-Type"), eventStream)
}
