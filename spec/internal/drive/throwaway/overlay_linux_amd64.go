package throwaway

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// A mirror builds a copy of the file tree out of overlay mounts. In a user namespace, an overlay cannot cover a
// folder that has a mount point below it, so such folders are recreated in a tmpfs.
type mirror struct {
	// mountPoints are those of the real tree.
	mountPoints []string
	// stage is a folder in memory with the new root, and the layers of the overlays.
	stage    string
	overlays int
}

// EnterOverlay gives the process, which must have a mount namespace of its own, a
// tree in which only the lasting folders are the real ones.
func (c Config) EnterOverlay() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("making mounts private: %w", err)
	}
	mountPoints, err := readMountPoints()
	if err != nil {
		return err
	}
	m := &mirror{mountPoints: mountPoints, stage: c.Layers()}
	if err := cmp.Or(os.Mkdir(m.stage, 0o700), unix.Mount("tmpfs", m.stage, "tmpfs", 0, ""), os.Mkdir(m.at("/"), 0o755), os.Mkdir(m.stage+"/upper", 0o700),
		unix.Mount("tmpfs", m.at("/"), "tmpfs", 0, "mode=755"), unix.Mount("", m.at("/"), "", unix.MS_UNBINDABLE, "")); err != nil {
		return fmt.Errorf("mounting a folder in memory: %w", err)
	}
	if err := m.copyEntries("/"); err != nil {
		return err
	}
	// In a user namespace, an overlay cannot copy up a folder of another user. So the folders that programs
	// write to get overlays of their own.
	here, _ := os.Getwd()
	own := []string{"/dev/shm", "/var/tmp", os.TempDir(), os.Getenv("HOME"), os.Getenv("XDG_CACHE_HOME"), os.Getenv("XDG_RUNTIME_DIR"), here}
	for i, folder := range own {
		own[i] = resolve(folder)
	}
	slices.Sort(own) // each before those within it
	for _, folder := range slices.Compact(own) {
		if m.needsOverlay(folder) {
			err = cmp.Or(err, m.overlay(folder))
		}
	}
	for _, socket := range listeningSockets() {
		_ = bind(socket, m.at(socket)) // an overlay hides the listener; one that is gone needs no mount
	}
	for _, folder := range append(slices.Clone(c.Writable), c.Folder) {
		err = cmp.Or(err, bind(folder, m.at(folder)))
	}
	if err != nil {
		return err
	}
	if err := cmp.Or(unix.Chdir(m.at("/")), unix.PivotRoot(".", "."), unix.Unmount(".", unix.MNT_DETACH)); err != nil {
		return fmt.Errorf("entering the overlay: %w", err)
	}
	return nil
}

// at gives the place of a path in the new tree.
func (m *mirror) at(path string) string { return filepath.Join(m.stage, "root", path) }

func (m *mirror) hasMountsBelow(folder string) bool {
	return slices.ContainsFunc(m.mountPoints, func(point string) bool { return point != folder && within(point, folder) })
}

// needsOverlay reports whether a folder lies within an overlay that starts above it, or in /dev.
func (m *mirror) needsOverlay(folder string) bool {
	info, err := os.Stat(folder)
	return err == nil && info.IsDir() && filepath.IsAbs(folder) && !m.hasMountsBelow(folder) &&
		(within(folder, "/dev") || !m.hasMountsBelow(filepath.Dir(folder)))
}

func (m *mirror) copyEntries(folder string) error {
	entries, _ := os.ReadDir(folder) // what the user cannot list stays out
	for _, entry := range entries {
		if err := m.copyEntry(filepath.Join(folder, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// largestCopy is the size up to which a file beside a mount point is copied, and so can be written.
const largestCopy = 1 << 20

func (m *mirror) copyEntry(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return nil //nolint:nilerr // it is gone, or the user cannot reach it either
	}
	switch to := m.at(path); {
	case info.Mode()&fs.ModeSymlink != 0:
		link, err := os.Readlink(path)
		return cmp.Or(err, os.Symlink(link, to))
	case !info.IsDir():
		return copyFile(path, to, info)
	case path == "/proc" || path == "/sys":
		return cmp.Or(os.Mkdir(to, 0o755), bind(path, to))
	case path == "/dev":
		return cmp.Or(os.Mkdir(to, 0o755), bindReadOnly(path, to)) // a device can be written all the same
	case m.hasMountsBelow(path):
		return cmp.Or(os.Mkdir(to, 0o700), m.copyEntries(path), imitate(to, info))
	default:
		return cmp.Or(os.Mkdir(to, 0o700), m.overlay(path))
	}
}

func copyFile(from, to string, info fs.FileInfo) error {
	if info.Mode().IsRegular() && info.Size() <= largestCopy && unix.Access(from, unix.R_OK|unix.W_OK) == nil {
		content, err := os.ReadFile(from)
		return cmp.Or(err, os.WriteFile(to, content, 0o600), imitate(to, info))
	}
	return cmp.Or(os.WriteFile(to, nil, 0o600), bindReadOnly(from, to))
}

// imitate gives a new file the mode, time and, where the user may, the owner of another.
func imitate(path string, info fs.FileInfo) error {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		_ = os.Chown(path, int(stat.Uid), int(stat.Gid))
	}
	return cmp.Or(os.Chmod(path, info.Mode()), os.Chtimes(path, info.ModTime(), info.ModTime()))
}

// overlay shows a folder with a layer above it, or read-only where its file system takes none.
func (m *mirror) overlay(folder string) error {
	var system unix.Statfs_t
	info, err := os.Stat(folder)
	if err != nil || unix.Statfs(folder, &system) != nil {
		return nil //nolint:nilerr // it is gone, or the user cannot reach it either
	}
	if system.Flags&unix.ST_RDONLY != 0 {
		return bindReadOnly(folder, m.at(folder))
	}
	m.overlays++
	upper, work := fmt.Sprint(m.stage, "/upper/", m.overlays), fmt.Sprint(m.stage, "/work", m.overlays)
	if err := cmp.Or(os.Mkdir(upper, 0o700), os.Mkdir(work, 0o700), imitate(upper, info)); err != nil {
		return err
	}
	escape := strings.NewReplacer(`\`, `\\`, ",", `\,`, ":", `\:`).Replace
	options := "userxattr,lowerdir=" + escape(folder) + ",upperdir=" + escape(upper) + ",workdir=" + escape(work)
	if unix.Mount("overlay", m.at(folder), "overlay", 0, options) != nil {
		return bindReadOnly(folder, m.at(folder))
	}
	return nil
}

func bind(from, to string) error {
	if err := unix.Mount(from, to, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return fmt.Errorf("mounting %s: %w", from, err)
	}
	return nil
}

func bindReadOnly(from, to string) error {
	if err := bind(from, to); err != nil {
		return err
	}
	if err := unix.MountSetattr(unix.AT_FDCWD, to, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
		return fmt.Errorf("making %s read-only: %w", from, err)
	}
	return nil
}

func readMountPoints() (points []string, err error) {
	table, err := os.ReadFile("/proc/self/mountinfo")
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	for line := range strings.Lines(string(table)) {
		const mountPointField = 4
		points = append(points, unescape.Replace(strings.Split(line, " ")[mountPointField]))
	}
	return points, err
}

// listeningSockets gives the paths of the Unix sockets at which programs listen now.
func listeningSockets() (paths []string) {
	table, _ := os.ReadFile("/proc/net/unix") // without it there are none
	for line := range strings.Lines(string(table)) {
		if _, name, found := strings.Cut(strings.TrimSuffix(line, "\n"), " /"); found {
			path := resolve("/" + name)
			if info, err := os.Stat(path); err == nil && info.Mode()&fs.ModeSocket != 0 && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
