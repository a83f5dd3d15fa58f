package privatenet

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// resolverFiles lead every kind of look-up to the private resolver. Where the
// machine lacks one, the defaults do the same.
var resolverFiles = map[string]string{
	"/etc/resolv.conf":   "nameserver 127.0.0.1\n",
	"/etc/nsswitch.conf": "passwd: files systemd\ngroup: files systemd\nhosts: files dns\n",
	"/run/nscd/socket":   "", // this daemon would look names up outside
}

// showFiles changes what this mount namespace sees. The machine's files stay as they are.
func showFiles(config Config) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("making mounts private: %w", err)
	}
	files := map[string]string{}
	maps.Copy(files, config.Files)
	for path, content := range resolverFiles {
		if _, err := os.Stat(path); err != nil {
			continue
		}
		files[path] = filepath.Join(config.Folder, filepath.Base(path))
		if err := os.WriteFile(files[path], []byte(content), 0o644); err != nil {
			return err
		}
	}
	for path, source := range files {
		if err := show(source, path); err != nil {
			return fmt.Errorf("mounting over %s: %w", path, err)
		}
	}
	return nil
}

func show(source, path string) error {
	existing := path
	for missing(existing) {
		existing = filepath.Dir(existing)
	}
	switch existing {
	case "/", "/etc": // too costly to cover
		return nil
	case path:
		return bind(source, path)
	}
	if err := cover(existing); err != nil {
		return err
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.Symlink(source, path))
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// cover mounts a tmpfs over a folder and binds its entries back in, so that files can be added
// without touching the real one.
func cover(folder string) error {
	hidden, err := os.Open(folder)
	if err != nil {
		return err
	}
	defer hidden.Close()
	entries, err := hidden.ReadDir(0)
	if err != nil {
		return err
	}
	if err := unix.Mount("tmpfs", folder, "tmpfs", 0, "mode=755"); err != nil {
		return err
	}
	for _, entry := range entries {
		from, to := fmt.Sprintf("/proc/self/fd/%d/%s", hidden.Fd(), entry.Name()), filepath.Join(folder, entry.Name())
		switch link, notLink := os.Readlink(from); {
		case notLink == nil:
			err = os.Symlink(link, to)
		case entry.IsDir():
			err = cmp.Or(os.Mkdir(to, 0o755), bind(from, to))
		default:
			err = cmp.Or(os.WriteFile(to, nil, 0o644), bind(from, to))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func bind(from, to string) error { return unix.Mount(from, to, "", unix.MS_BIND|unix.MS_REC, "") }
