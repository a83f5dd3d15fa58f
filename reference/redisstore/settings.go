package redisstore

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/redis/go-redis/v9"
)

// ErrVolatile says that the settings of a Redis let it forget the state.
var ErrVolatile = errors.New("this Redis can forget the blocklist")

var (
	errCluster  = errors.New("this is a Redis Cluster, which is not supported: use one Redis, or a group behind Sentinel")
	errSentinel = errors.New("this is a Sentinel: add master_name=NAME to the URL")
)

// info returns the default sections of INFO, which are empty after an error.
func (s *redisStore) info(ctx context.Context) *redis.InfoCmd {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return s.client.InfoMap(ctx)
}

// checkSettings refuses a server that cannot keep the state, and notes the lesser risks as warnings.
func (s *redisStore) checkSettings(ctx context.Context) error {
	info := s.info(ctx)
	if _, answered := errors.AsType[redis.Error](info.Err()); info.Err() != nil && !answered {
		return info.Err()
	}
	switch info.Item("Server", "redis_mode") {
	case "cluster":
		return errCluster
	case "sentinel":
		return errSentinel
	}
	// Few users may run CONFIG GET, which also shows passwords.
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	s.fsync = s.client.ConfigGet(ctx, "appendfsync").Val()["appendfsync"]

	var risks []string
	policy, appendOnly := info.Item("Memory", "maxmemory_policy"), info.Item("Persistence", "aof_enabled")
	if policy != "" && policy != "noeviction" {
		risks = append(risks, "maxmemory-policy is "+policy+", so a full Redis evicts the state: set maxmemory-policy noeviction")
	}
	if appendOnly == "0" {
		risks = append(risks, "appendonly is no, so a restart loses the latest writes or all: set appendonly yes")
	} else if s.fsync == "no" {
		risks = append(risks, "appendfsync is no, so no write is known to be on disk: set appendfsync always, or everysec")
	}
	if len(risks) > 0 && !s.allowVolatile {
		return fmt.Errorf("%w: %s", ErrVolatile, strings.Join(risks, "; "))
	}
	s.warnings = risks
	if policy == "" || appendOnly == "" {
		s.warnings = append(s.warnings, "the settings of Redis could not be checked with INFO: see that it has appendonly yes and maxmemory-policy noeviction")
	}
	if onlineReplicas(info) > 0 && s.replicas == 0 {
		s.warnings = append(s.warnings, "a failover can lose the latest log entries and copies of robots.txt: add wait_replicas=1 to the Redis URL")
	}
	return nil
}

func onlineReplicas(info *redis.InfoCmd) (count int) {
	for _, replica := range info.Val()["Replication"] {
		if strings.Contains(replica, "state=online") {
			count++
		}
	}
	return count
}

var clusterWords = regexp.MustCompile(`(?i)cluster|\bslot\b`)

// nameCluster recognises a cluster that INFO could not show, by how it refuses a database or a script.
func nameCluster(err error) error {
	if refusal, ok := errors.AsType[redis.Error](err); ok && clusterWords.MatchString(refusal.Error()) {
		return errCluster
	}
	return err
}
