package redisstore

import (
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nodionbot/conformance/reference/internal/state/store"
)

// replicaTimeout is how long a write waits for the replicas that must have it.
const replicaTimeout = time.Second

//go:embed seal.lua
var sealScript string

//go:embed once.lua
var onceScript string

// A script runs its body only if the state is whole. It may use all that seal.lua defines.
type script struct {
	*redis.Script
	writes bool
	// once says that the script's last argument is a new id for each call.
	once bool
}

func reading(body string) script {
	return script{Script: redis.NewScript(fmt.Sprintf("%s\nreturn guarded(%d, function()%s\nend)", sealScript, formatVersion, body))}
}

// writing is for a body that has the same effect and answer if it runs twice, as it does when a reply is lost.
func writing(body string) script { return script{Script: reading(body).Script, writes: true} }

// writingOnce is for any other body, which must return 1 if it changed something.
func writingOnce(body string) script {
	sc := writing("\n" + onceScript + "return once(table.remove(ARGV), function()" + body + "\nend)")
	sc.once = true
	return sc
}

// A seal is this process's last view of the seal, the record by which Redis's loss of data is detected (see
// seal.lua). Keeping a copy here exposes a flush, which deletes the seal too.
type seal struct {
	id                string
	accepted, changes int64
}

// run returns what the script's body did, which is nil for nothing.
func (s *redisStore) run(ctx context.Context, timeout time.Duration, sc script, keys []string, args ...any) (any, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	s.mu.Lock()
	known := s.known
	s.mu.Unlock()
	args = append([]any{known.id, known.accepted, known.changes, s.recovering, time.Now().Unix()}, args...)
	if sc.once {
		args = append(args, rand.Text())
	}

	reply, err := s.send(ctx, sc.writes, func(c redis.Scripter) *redis.Cmd { return sc.EvalSha(ctx, c, keys, args...) })
	if redis.HasErrorPrefix(err, "NOSCRIPT") {
		reply, err = s.send(ctx, sc.writes, func(c redis.Scripter) *redis.Cmd { return sc.Eval(ctx, c, keys, args...) })
	}
	if err != nil {
		return nil, err
	}
	if version := reply[0].(int64); version > formatVersion {
		return nil, &store.NewerFormatError{Found: int(version), Known: formatVersion}
	}
	if cause := reply[4].(string); cause != "" {
		return nil, &store.LostError{Cause: cause}
	}
	s.learn(seal{reply[1].(string), reply[2].(int64), reply[3].(int64)})
	return reply[5], nil
}

func (s *redisStore) send(ctx context.Context, writes bool, eval func(redis.Scripter) *redis.Cmd) ([]any, error) {
	if !writes || s.replicas == 0 {
		return eval(s.client).Slice()
	}
	// WAIT covers only the writes of its own connection, so send both in one pipeline.
	pipe := s.client.Pipeline()
	reply, wait := eval(pipe), pipe.Do(ctx, "WAIT", s.replicas, replicaTimeout.Milliseconds())
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	if reached, _ := wait.Int(); reached < s.replicas {
		return nil, fmt.Errorf("a write reached %d of the %d replicas that wait_replicas asks for", reached, s.replicas)
	}
	return reply.Slice()
}

// learn keeps the later of two seals, since replies overtake one another.
func (s *redisStore) learn(seen seal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known.id == "" || seen.accepted > s.known.accepted || seen.id == s.known.id && seen.changes > s.known.changes {
		s.known = seen
	}
}
