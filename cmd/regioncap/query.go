package main

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// servedOptions is all that a client of the server may set. None names a file, a model or a device.
var servedOptions = map[string][]string{
	"caption": {"parts", "objects", "style", "beams", "prompt", "max-tokens", "tiles"},
	"refer":   {"text", "box", "point", "labels", "relations", "depth", "triplets", "parts"},
	"detect":  {"labels", "threshold", "box", "features"},
	"graph":   {"labels", "relations"},
}

// parseQuery fills in a command from a URL's query, with the command line's own defaults and checks. It leaves out
// refer's text, which is no flag.
func parseQuery(operation string, query url.Values, command any) error {
	parser, err := kong.New(&struct{}{}, kong.DynamicCommand(operation, "", "", command))
	if err != nil {
		return err
	}
	args, known := []string{operation, "the request's photo", "--json"}, servedOptions[operation]
	for _, given := range slices.Sorted(maps.Keys(query)) {
		name, values := strings.ReplaceAll(given, "_", "-"), query[given]
		if !slices.Contains(known, name) {
			return fmt.Errorf("%s has no option %.60q, only %s", operation, given, strings.Join(known, ", "))
		}
		for _, flag := range parser.Model.Children[0].Flags {
			if flag.Name != name {
				continue
			}
			if len(values) > 1 && !flag.IsSlice() {
				return fmt.Errorf("%s is given %d times, but takes one value", given, len(values))
			}
			for _, value := range values {
				if value == "" && flag.IsBool() {
					value = "true"
				}
				args = append(args, "--"+name+"="+value)
			}
		}
	}
	_, err = parser.Parse(args)
	return err
}
