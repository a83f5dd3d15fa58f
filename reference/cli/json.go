package cli

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/nodionbot/conformance/reference/internal/terminal"
)

// printJSON writes v as one line that is safe on a terminal.
func printJSON(out io.Writer, v any) error {
	line, err := json.Marshal(v)
	if err == nil {
		_, err = fmt.Fprintln(out, terminal.JSON(line))
	}
	return err
}
