package robotscache

import "time"

// WithPatience changes how long a silent lease holder is waited for.
func (c *Cache[F]) WithPatience(d time.Duration) *Cache[F] {
	c.patience = d
	return c
}
