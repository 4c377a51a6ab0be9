package mcp

import (
	"encoding/base64"
	"encoding/json"
	"unicode/utf8"
)

// readable returns a result as the policy is to read it: with no pictures or sounds, and with a blob that is text decoded.
func readable(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = readable(item)
		}
		return items
	case object:
		fields := make(object, len(value))
		for key, field := range value {
			if encoded, ok := field.(string); ok && holdsBytes(value, key) {
				field = textOf(encoded)
			}
			fields[key] = readable(field)
		}
		return fields
	}
	return value
}

func holdsBytes(block object, key string) bool {
	return key == "blob" && block["uri"] != nil || key == "data" && (block["type"] == "image" || block["type"] == "audio")
}

func textOf(encoded string) string {
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return encoded
	} else if !utf8.Valid(decoded) {
		return ""
	}
	return string(decoded)
}

// overlay returns the original with the changes that masking made to what was shown of it.
// All else stays as it was, down to the last digit of a number.
func overlay(original, shown, masked any) any {
	switch masked := masked.(type) {
	case []any:
		if items, ok := original.([]any); ok && len(items) == len(masked) {
			for i := range masked {
				masked[i] = overlay(items[i], shown.([]any)[i], masked[i])
			}
		}
	case object:
		if fields, ok := original.(object); ok {
			for key, field := range masked {
				masked[key] = overlay(fields[key], shown.(object)[key], field)
			}
		}
	case float64:
		if number, ok := original.(json.Number); ok {
			return number
		}
	case string:
		if shown == masked {
			return original
		} else if text, ok := original.(string); ok && shown != text {
			return base64.StdEncoding.EncodeToString([]byte(masked))
		}
	}
	return masked
}
