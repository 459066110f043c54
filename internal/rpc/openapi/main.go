// Command openapi writes the OpenAPI document of the declared methods, with the comments on their types as descriptions.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "openapi:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: openapi MODULE_FOLDER FILE")
	}
	data, err := generate(args[0])
	if err != nil {
		return err
	}
	return os.WriteFile(args[1], data, 0o644)
}

func generate(root string) ([]byte, error) {
	d := &document{comments: &comments{root: root}, schemas: object{}}
	data, err := json.MarshalIndent(d.build(), "", " ")
	return append(data, '\n'), errors.Join(err, d.comments.err)
}
