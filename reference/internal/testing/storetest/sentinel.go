package storetest

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// PrimaryName is what a Group's Sentinels must call its primary.
const PrimaryName = "bots"

// A Group is a primary and two replicas, which three Sentinels watch.
type Group struct {
	tb                 testing.TB
	Servers, Sentinels []*Redis
}

// StartGroup returns once the group could fail over. watch gives the lines of
// sentinel.conf for the primary's port, and settings are as for StartRedis.
func StartGroup(tb testing.TB, watch func(port int) string, settings ...string) *Group {
	tb.Helper()
	primary := StartRedis(tb, settings...)
	g := &Group{tb: tb, Servers: []*Redis{primary}}
	for range 2 {
		replica := StartRedis(tb, strings.Join(settings, "\n"), fmt.Sprintf("replicaof 127.0.0.1 %d", primary.Port))
		g.Servers = append(g.Servers, replica)
	}
	admin := primary.Admin()
	g.await("the replicas to connect", func(ctx context.Context) bool {
		return strings.Count(admin.Info(ctx, "replication").Val(), "state=online") == 2
	})
	for range 3 {
		g.Sentinels = append(g.Sentinels, launch(&Redis{tb: tb, sentinel: true}, watch(primary.Port)))
	}
	for _, sentinel := range g.Sentinels {
		g.await("the Sentinels to meet", func(ctx context.Context) bool {
			view := sentinel.viewOfPrimary(ctx)
			return view["num-other-sentinels"] == "2" && view["num-slaves"] == "2"
		})
	}
	return g
}

// URL names the group's first database.
func (g *Group) URL() string {
	return fmt.Sprintf("redis://%s/1?master_name=%s&addr=%s&addr=%s", g.Sentinels[0].Addr(), PrimaryName, g.Sentinels[1].Addr(), g.Sentinels[2].Addr())
}

// FailOver kills the primary, waits until another has taken over, and returns the dead one.
func (g *Group) FailOver() *Redis {
	g.tb.Helper()
	dead := g.primary(context.Background())
	if dead == nil {
		g.tb.Fatal("the Sentinels know no primary")
	}
	dead.Kill()
	g.await("a new primary", func(ctx context.Context) bool {
		primary := g.primary(ctx)
		return primary != nil && primary != dead
	})
	return dead
}

func (g *Group) primary(ctx context.Context) *Redis {
	port := g.Sentinels[0].viewOfPrimary(ctx)["port"]
	for _, server := range g.Servers {
		if strconv.Itoa(server.Port) == port {
			return server
		}
	}
	return nil
}

func (r *Redis) viewOfPrimary(ctx context.Context) map[string]string {
	client := redis.NewSentinelClient(&redis.Options{Addr: r.Addr()})
	defer client.Close()
	return client.Master(ctx, PrimaryName).Val()
}

// await polls until done is true. It waits up to two minutes, since a Sentinel that a busy machine has stalled
// does nothing for 30 s.
func (g *Group) await(what string, done func(context.Context) bool) {
	g.tb.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	for !done(ctx) {
		if ctx.Err() != nil {
			g.tb.Fatal("waited in vain for ", what)
		}
		time.Sleep(50 * time.Millisecond)
	}
}
