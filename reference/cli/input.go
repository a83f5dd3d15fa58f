package cli

import (
	"bytes"
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/internal/textfile"
)

// openInput opens a file, or standard input for "-".
func openInput(cmd *cobra.Command, path string) (io.ReadCloser, error) {
	if path != "-" {
		return os.Open(path)
	}
	// A read of standard input cannot be cancelled, but one of a pipe can.
	r, w := io.Pipe()
	context.AfterFunc(cmd.Context(), func() { w.CloseWithError(cmd.Context().Err()) })
	go func() {
		_, err := io.Copy(w, cmd.InOrStdin())
		w.CloseWithError(err)
	}()
	return r, nil
}

// readSavedText returns a small file as UTF-8, however an editor saved it.
func readSavedText(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err == nil {
		text, err = io.ReadAll(textfile.NewReader(bytes.NewReader(text)))
	}
	return text, err
}
