//go:build !(linux && amd64)

package mockclock

import "errors"

func mapFile(string, int) ([]byte, error) { return nil, errors.ErrUnsupported }
