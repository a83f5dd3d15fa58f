package scenario

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/nodionbot/conformance/spec/internal/cases/yamltree"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

// A Folder is a tree of scenario files.
type Folder struct {
	FS fs.FS
	// Name goes before each file's path in positions.
	Name string
}

// LoadFor reads every .yaml and .yml file in the folders, as [ParseFor] does. It
// reports the first mistake of each file.
func LoadFor(profile rule.Profile, folders ...Folder) ([]*Case, error) {
	var cases []*Case
	for _, folder := range folders {
		loaded, err := folder.load(profile)
		if err != nil {
			return nil, err
		}
		cases = append(cases, loaded...)
	}
	first := make(map[string]Position, len(cases))
	for _, c := range cases {
		if earlier, taken := first[c.ID]; taken {
			return nil, &Error{Position: c.Position, Cause: fmt.Sprintf("the id %s is already used at %s", c.ID, earlier)}
		}
		first[c.ID] = c.Position
	}
	return cases, nil
}

func (f Folder) load(profile rule.Profile) ([]*Case, error) {
	files, err := f.files()
	if err != nil {
		return nil, fmt.Errorf("reading the cases in %s: %w", f.Name, err)
	}
	cases, errs := make([][]*Case, len(files)), make([]error, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		group.Go(func() error {
			cases[i], errs[i] = f.parse(file, profile)
			return nil
		})
	}
	_ = group.Wait()
	return slices.Concat(cases...), errors.Join(errs...)
}

func (f Folder) files() ([]string, error) {
	var files []string
	err := fs.WalkDir(f.FS, ".", func(file string, entry fs.DirEntry, err error) error {
		if cause, ok := errors.AsType[*fs.PathError](err); ok && file == "." {
			return cause.Err // the caller names the folder
		}
		if err != nil {
			return err
		}
		// Editors and archivers leave hidden files such as ._a.yaml beside the real ones.
		hidden := file != "." && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if ext := strings.ToLower(path.Ext(file)); !hidden && !entry.IsDir() && (ext == ".yaml" || ext == ".yml") {
			files = append(files, file)
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = errors.New("no .yaml or .yml file is there")
	}
	return files, err
}

func (f Folder) parse(file string, profile rule.Profile) ([]*Case, error) {
	name := path.Join(f.Name, file)
	opened, err := f.FS.Open(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	defer opened.Close()
	text, err := yamltree.ReadText(name, opened)
	if err != nil {
		return nil, err
	}
	if _, builtIn := f.FS.(builtInFiles); !builtIn {
		return ParseFor(profile, name, text)
	}
	tree, _ := builtInTrees.LoadOrStore(name, sync.OnceValues(func() (*node, error) { return yamltree.Parse(name, text) }))
	root, err := tree.(func() (*node, error))()
	if err != nil {
		return nil, err
	}
	return decode(profile, name, text, root, true)
}

// builtInTrees spares a program that loads several profiles from parsing the same YAML for each.
var builtInTrees sync.Map
