package redisstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// syncTimeout bounds each wait for the disk or the replicas.
	syncTimeout = 10 * time.Second
	// fsyncPeriod is the second of appendfsync everysec, and a margin.
	fsyncPeriod = 1200 * time.Millisecond
	syncPoll    = 20 * time.Millisecond
	// syncKey is written only so that a connection has a write to wait for.
	syncKey = "nodionbot:sync"
)

var checkSeal = reading(``)

// Sync waits for every connected replica too, since any of them may become the primary.
func (s *redisStore) Sync(ctx context.Context) error {
	info := s.info(ctx)
	if replicas := onlineReplicas(info); replicas > 0 {
		reached, err := s.waitFor(ctx, "WAIT", replicas).Int()
		if err != nil {
			return err
		}
		if reached < replicas {
			return fmt.Errorf("it reached %d of the %d replicas of Redis", reached, replicas)
		}
	}
	if info.Item("Persistence", "aof_enabled") != "0" && s.fsync != "no" {
		if err := s.awaitDisk(ctx, info); err != nil {
			return err
		}
	}
	// A restart or a failover meanwhile may have lost the change, which the seal shows.
	_, err := s.run(ctx, callTimeout, checkSeal, nil)
	return err
}

// waitFor sends WAIT or WAITAOF. They cover all that Redis took before the last write of their own connection.
func (s *redisStore) waitFor(ctx context.Context, command ...any) *redis.Cmd {
	pipe := s.client.Pipeline()
	pipe.Set(ctx, syncKey, "", time.Minute)
	wait := pipe.Do(ctx, append(command, syncTimeout.Milliseconds())...)
	if _, err := pipe.Exec(ctx); err != nil {
		wait.SetErr(err)
	}
	return wait
}

var errNotOnDisk = fmt.Errorf("the append-only file of Redis was not synced within %s", syncTimeout)

func (s *redisStore) awaitDisk(ctx context.Context, info *redis.InfoCmd) error {
	if s.fsync == "always" && diskIsIdle(info) {
		return nil
	}
	synced, err := s.waitFor(ctx, "WAITAOF", 1, 0).Int64Slice()
	if _, refused := errors.AsType[redis.Error](err); !refused {
		if err == nil && synced[0] == 0 {
			return errNotOnDisk
		}
		return err
	}
	// Redis before 7.2 has no WAITAOF. So wait until the disk is idle (the change is in the file), then for the
	// next fsync to start (within a second), and then until the disk is idle again.
	if err := s.awaitIdleDisk(ctx, 0); err != nil {
		return err
	}
	if info.Err() != nil { // the end of the fsync cannot be seen, so it gets as long again
		return s.awaitIdleDisk(ctx, 2*fsyncPeriod)
	}
	return s.awaitIdleDisk(ctx, fsyncPeriod)
}

// awaitIdleDisk waits for at least the given time.
func (s *redisStore) awaitIdleDisk(ctx context.Context, least time.Duration) error {
	for start := time.Now(); time.Since(start) < syncTimeout; time.Sleep(syncPoll) {
		info := s.info(ctx)
		if _, refused := errors.AsType[redis.Error](info.Err()); info.Err() != nil && !refused {
			return info.Err()
		}
		if time.Since(start) >= least && diskIsIdle(info) {
			return nil
		}
	}
	return errNotOnDisk
}

// diskIsIdle reports whether INFO shows nothing that could hold back a write or an fsync of the append-only file.
func diskIsIdle(info *redis.InfoCmd) bool {
	for _, field := range []string{"aof_pending_bio_fsync", "aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress"} {
		if count := info.Item("Persistence", field); count != "0" && count != "" {
			return false
		}
	}
	return info.Item("Persistence", "aof_last_write_status") != "err"
}
