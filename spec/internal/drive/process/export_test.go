package process

import "time"

// StartDirectly starts a command as it is done on a system without a supervisor.
func StartDirectly(c Command) (*Process, error) { return start(c, spawnDirectly, time.Now) }
