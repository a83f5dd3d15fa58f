package sqlitestore

// formatVersion is kept in each file's user_version. It rises only when an earlier
// release would misread the file. Times are Unix microseconds.
const formatVersion = 1

// A layout describes one file. There are several, since SQLite lets one process
// write to a file at a time: the busy log must not hold up a lease or a block.
type layout struct {
	name string
	// synchronous is FULL to survive a power cut. NORMAL survives the process, and spares an fsync a request.
	synchronous string
	// mostlyRead says that a usual fetch reads the file and does not write it.
	mostlyRead bool
	schema     string
	// added lists the columns that came after the schema. A file gets those that it lacks when it is opened.
	added []column
	// touch asks to write to each table, and changes nothing.
	touch string
}

type column struct{ table, name, kind string }

const (
	stateFile = iota
	logFile
	valuesFile
)

var layouts = [...]layout{
	stateFile: {
		name: "state.db", synchronous: "FULL", mostlyRead: true, schema: stateSchema,
		added: []column{{"robots", "failing_since", "INTEGER"}, {"robots", "alias_of", "TEXT"}},
		touch: `DELETE FROM robots WHERE origin = ''; DELETE FROM blocks WHERE domain = ' '; DELETE FROM tokens WHERE domain = '';`,
	},
	logFile:    {name: "log.db", synchronous: "NORMAL", schema: logSchema, touch: `DELETE FROM log WHERE rowid = 0;`},
	valuesFile: {name: "values.db", synchronous: "NORMAL", schema: valuesSchema, touch: `DELETE FROM expiring WHERE rowid = 0;`},
}

const stateSchema = `
CREATE TABLE robots (
	origin    TEXT PRIMARY KEY,
	revision  INTEGER NOT NULL,
	holder    TEXT NOT NULL,
	expires   INTEGER NOT NULL,
	read_at   INTEGER,
	missing   INTEGER NOT NULL DEFAULT 0,
	failed_at INTEGER,
	failure   TEXT NOT NULL DEFAULT '',
	body      BLOB
) STRICT;
CREATE INDEX robots_by_expiry ON robots (expires);
CREATE TABLE blocks (
	domain   TEXT PRIMARY KEY,
	added    INTEGER NOT NULL,
	proof    TEXT NOT NULL,
	evidence TEXT NOT NULL,
	note     TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE tokens (
	domain  TEXT PRIMARY KEY,
	value   TEXT NOT NULL,
	expires INTEGER NOT NULL
) STRICT;`

const logSchema = `
CREATE TABLE log (
	time  INTEGER NOT NULL,
	host  TEXT NOT NULL,
	entry TEXT NOT NULL
) STRICT;
CREATE INDEX log_by_time ON log (time);`
