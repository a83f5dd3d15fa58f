// Command makemodel trains the model of the main content. `make model` runs it.
package main

import (
	"fmt"
	"os"

	"github.com/nodionbot/conformance/reference/internal/text/extract/train"
)

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "Usage: make model LABELLED='FOLDER...'\n\nEach folder holds pages as NAME.html, and their main content as NAME.json or NAME.txt.")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "model:", err)
		os.Exit(1)
	}
}

func run(path string, folders []string) error {
	pages, err := train.Load(folders)
	if err != nil {
		return err
	}
	model, err := train.Fit(pages)
	if err != nil {
		return err
	}
	file, err := model.MarshalBinary()
	if err != nil {
		return err
	}
	fmt.Printf("%s: %d bytes, from %d pages\n", path, len(file), len(pages))
	return os.WriteFile(path, file, 0o644)
}
