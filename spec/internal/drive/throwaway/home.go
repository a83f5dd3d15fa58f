package throwaway

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Environment makes the folders that stand in for the user's own, and gives the variables that name them.
func (c Config) Environment() ([]string, error) {
	// A file can be renamed from here to {state}, as from the real temporary folder.
	temp := filepath.Join(c.Folder, "tmp")
	env, err := []string{"TMPDIR=" + temp}, os.Mkdir(temp, 0o700)
	if c.Method != Landlock || err != nil {
		return env, err
	}
	// Python and Java write to fixed places by themselves, and can do without.
	env = append(env, "PYTHONDONTWRITEBYTECODE=1")
	java := []string{os.Getenv("_JAVA_OPTIONS"), "-XX:-UsePerfData", `"-Djava.io.tmpdir=` + temp + `"`}
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"} {
		own := os.Getenv(name)
		if own == "" && name != "HOME" || within(resolve(own), c.Writable...) {
			continue
		}
		substitute := filepath.Join(c.Folder, name)
		if env, err = append(env, name+"="+substitute), cmp.Or(err, linkEntries(own, substitute)); name == "HOME" {
			java = append(java, `"-Duser.home=`+substitute+`"`)
		}
	}
	return append(env, "_JAVA_OPTIONS="+strings.Join(java, " ")), err
}

// linkEntries makes a folder in which the entries of another can be read, and new ones made.
func linkEntries(from, to string) error {
	err := os.Mkdir(to, 0o700)
	entries, _ := os.ReadDir(from) // a container's user may have no home
	for _, entry := range entries {
		source, link := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		// Programs make their own folders in these.
		if entry.IsDir() && slices.Contains([]string{".cache", ".config", ".local", "share", "state"}, entry.Name()) {
			err = cmp.Or(err, linkEntries(source, link))
		} else {
			err = cmp.Or(err, os.Symlink(source, link))
		}
	}
	return err
}

// resolve follows the links in a path whose last part need not exist. It is empty if more is missing.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return resolveFolder(path)
}

// resolveFolder follows the links in all but the last part of a path.
func resolveFolder(path string) string {
	folder, name := filepath.Split(strings.TrimRight(path, "/"))
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		return filepath.Join(resolved, name)
	}
	return ""
}
