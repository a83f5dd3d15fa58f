package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxLineBytes = 1 << 20

// lines is MCP over standard input and output, one message a line. The SDK's own transport
// ends the session at the first line that it cannot read, and answers a call that was cancelled.
type lines struct {
	in       io.Reader
	incoming chan jsonrpc.Message
	inErr    error // why incoming was closed
	closed   chan struct{}
	close    func()

	mu      sync.Mutex // also keeps two answers from mingling
	out     io.Writer
	pending map[jsonrpc.ID]*reply
}

// A reply collects the answers to one line of input, which may be a batch of calls.
type reply struct {
	batch   bool
	missing int
	answers []json.RawMessage
}

func newLines(in io.Reader, out io.Writer) *lines {
	l := &lines{in: in, out: out, incoming: make(chan jsonrpc.Message), closed: make(chan struct{}), pending: map[jsonrpc.ID]*reply{}}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	return l
}

func (l *lines) Connect(context.Context) (mcp.Connection, error) {
	go func() {
		defer close(l.incoming)
		l.inErr = l.receive()
	}()
	return l, nil
}

func (*lines) SessionID() string { return "" }

func (l *lines) Close() error {
	l.close()
	return nil
}

func (l *lines) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, open := <-l.incoming:
		if !open {
			return nil, l.inErr
		}
		return message, nil
	case <-l.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *lines) receive() error {
	reader := bufio.NewReaderSize(l.in, maxLineBytes)
	for {
		line, err := reader.ReadSlice('\n')
		for errors.Is(err, bufio.ErrBufferFull) {
			line = []byte("a line that is too long")
			_, err = reader.ReadSlice('\n')
		}
		messages, outErr := l.accept(bytes.Trim(line, " \t\r\n\ufeff"))
		for _, message := range messages {
			select {
			case l.incoming <- message:
			case <-l.closed:
				return io.EOF
			}
		}
		if err = errors.Join(outErr, err); err != nil {
			return err
		}
	}
}

// accept gives the messages of a line, and itself answers those that are malformed.
func (l *lines) accept(line []byte) (messages []jsonrpc.Message, _ error) {
	if len(line) == 0 {
		return nil, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	r := &reply{missing: 1} // one extra, so that nothing is sent until the whole line is read
	if !json.Valid(line) {
		return nil, l.settle(r, errorReply(nil, jsonrpc.CodeParseError, "a line must be one JSON value, of at most 1 MiB"))
	}
	var items []json.RawMessage
	if r.batch = json.Unmarshal(line, &items) == nil && len(items) > 0; !r.batch {
		items = []json.RawMessage{bytes.Clone(line)}
	}
	for _, item := range items {
		message, err := jsonrpc.DecodeMessage(item)
		request, _ := message.(*jsonrpc.Request)
		switch {
		case err != nil:
			r.answers = append(r.answers, errorReply(idIn(item, "id"), jsonrpc.CodeInvalidRequest, "this is no JSON-RPC 2.0 message"))
			continue
		case request == nil:
		case request.IsCall() && l.pending[request.ID] != nil:
			r.answers = append(r.answers, errorReply(nil, jsonrpc.CodeInvalidRequest, "a call with this id is in progress"))
			continue
		case request.IsCall():
			l.pending[request.ID] = r
			r.missing++
		case request.Method == "notifications/cancelled":
			id, _ := jsonrpc.MakeID(idIn(request.Params, "requestId")) // idIn gives only what makes an id
			if err := l.answer(id, nil); err != nil {
				return nil, err
			}
		}
		messages = append(messages, message)
	}
	return messages, l.settle(r, nil)
}

func (l *lines) Write(_ context.Context, message jsonrpc.Message) error {
	encoded, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok {
		return l.answer(response.ID, encoded)
	}
	return l.send(encoded)
}

// answer ends a call, with a response or with none. A call that has ended gets no other.
func (l *lines) answer(id jsonrpc.ID, response json.RawMessage) error {
	r := l.pending[id]
	if r == nil {
		return nil
	}
	delete(l.pending, id)
	return l.settle(r, response)
}

// settle counts one of the answers that r is missing, which may be nil, and sends r after the last.
func (l *lines) settle(r *reply, response json.RawMessage) error {
	if response != nil {
		r.answers = append(r.answers, response)
	}
	if r.missing--; r.missing > 0 || len(r.answers) == 0 {
		return nil
	}
	if !r.batch {
		return l.send(r.answers[0])
	}
	all, err := json.Marshal(r.answers)
	if err != nil {
		return err
	}
	return l.send(all)
}

func (l *lines) send(line []byte) error {
	_, err := l.out.Write(append(line, '\n'))
	return err
}

func errorReply(id any, code int, message string) json.RawMessage {
	encoded, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "error": map[string]any{"code": code, "message": message}}) // of plain values
	return encoded
}

// idIn gives the string or number under a key of a JSON object, or nil.
func idIn(object []byte, key string) any {
	var fields map[string]any
	_ = json.Unmarshal(object, &fields) // anything else has no id
	switch id := fields[key].(type) {
	case string, float64:
		return id
	}
	return nil
}
