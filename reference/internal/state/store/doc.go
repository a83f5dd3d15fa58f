// Package store defines the state that outlives a fetch: copies of robots.txt, the
// blocklist, ownership tokens and the request log. sqlitestore and redisstore keep it.
//
// # What is kept
//
//	what                         for            SQLite file   Redis key, after "nodionbot:"
//	blocks                       ever           state.db      blocks
//	ownership tokens             30 days        state.db      token:DOMAIN
//	robots.txt and its windows   31 days        state.db      robots:ORIGIN
//	the request log              30 days        log.db        log:HOUR
//	pauses, site rates, pages    their expiry   values.db     value:KEY
//
// A policy with a longer window keeps robots.txt until a day after that window ends. The files
// seal.json and lost.json, or the keys seal and origins, record what must exist and whether any
// of it was lost. The format's version is 1. A program refuses a newer one, and changes nothing in it.
//
// # Sharing a state
//
// One process at a time reads an origin's robots.txt, under a lease that it renews twice a
// second. The others wait for its copy, and take over after five seconds of silence. An origin
// whose file redirects to another origin's /robots.txt keeps that redirect for its own 24 hours,
// and uses the other's current copy. So each file is requested once a day.
//
// The clocks of the processes may differ by [MaxSkew]. A stored time that is further ahead is
// dropped with a warning, and extends no window or pause.
//
// # Failures
//
//   - A request is logged before it is sent, so kill -9 loses nothing that was acknowledged.
//   - While the store is down, refusals are not logged. A SQLite file that was read-only needs
//     a restart of the process.
//   - An outcome that cannot be logged waits in memory, and nothing more is sent meanwhile. A
//     command that ends first says how many entries were lost, and exits 2.
//   - A state that was replaced, or a Redis that went back to before the last block, is refused
//     if a running process notices it.
//   - The memory store forgets origins when it is full, and their robots.txt is then read early.
package store
