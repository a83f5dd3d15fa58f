package throwaway

import (
	"path/filepath"
	"slices"
	"strings"
)

// A Method is a way to keep changes from lasting.
type Method string

const (
	// None lets every change last.
	None Method = ""
	// Overlay lets the program change any file, in a layer of memory above the
	// real one. It needs a mount namespace.
	Overlay Method = "overlay"
	// Landlock refuses the changes, and gives the program home and temporary
	// folders of its own. It works where namespaces are denied, as in containers.
	Landlock Method = "Landlock"
)

// A Config says which changes last.
type Config struct {
	Method Method
	// Folder is the harness's own. It and the Writable folders really change. All are
	// absolute paths without links.
	Folder   string
	Writable []string
}

// Layers is the folder in which the program's mount namespace holds the changed files.
func (c Config) Layers() string { return filepath.Join(c.Folder, "layers") }

func (c Config) lasting() []string { return append([]string{c.Folder}, c.Writable...) }

// within reports whether a path is one of the folders, or lies below one.
func within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
	})
}
