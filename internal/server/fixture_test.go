package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"regioncap"
	"regioncap/engine/photo"
)

const maxBody = 1 << 20

// fake is a Service whose photos are words that say what to do. It echoes all that it is given.
type fake struct {
	started   chan struct{} // gets a value as each photo "wait" begins
	cancelled chan struct{} // gets a value as the context of one ends
	proceed   chan struct{} // lets them finish, once closed
}

func (f *fake) obey(ctx context.Context, data []byte) error {
	switch string(data) {
	case "wait":
		f.started <- struct{}{}
		select {
		case <-f.proceed:
		case <-ctx.Done():
			f.cancelled <- struct{}{}
			return ctx.Err()
		}
	case "text":
		return photo.ErrFormat
	case "huge":
		return photo.ErrTooLarge
	case "fault":
		return errors.New("the device failed")
	}
	return nil
}

func (f *fake) Prepare(operation string, options url.Values) (Work, error) {
	if options.Has("wrong") {
		return nil, errors.New("no such option")
	}
	return func(ctx context.Context, name string, data []byte) (any, error) {
		return fmt.Sprintf("%s|%s|%s|%.20s", operation, options.Encode(), name, data), f.obey(ctx, data)
	}, nil
}

func (f *fake) PrepareChat(options url.Values) (Chat, error) {
	return func(ctx context.Context, data []byte, onText func(string)) (regioncap.Caption, error) {
		later, streams := strings.CutPrefix(string(data), "say, then ")
		if streams {
			onText("first")
		}
		for later == "ramble" && ctx.Err() == nil {
			onText(strings.Repeat("on and ", 1000))
		}
		if later == "ramble" {
			later = "wait"
		}
		caption := regioncap.Caption{Text: options.Encode() + "|" + later, FinishReason: regioncap.Stop, PromptTokens: 70, GeneratedTokens: 5}
		return caption, f.obey(ctx, []byte(later))
	}, nil
}

// fixture is a server on a loopback port.
type fixture struct {
	*testing.T
	*fake
	server  *Server
	address string
	// stop starts the shutdown, and stopped waits for its end.
	stop    func()
	stopped func() error
}

// start gives the server no models if the queue is 0.
func start(t *testing.T, config Config, queue int) *fixture {
	t.Helper()
	config.MaxBody, config.Log = maxBody, log.New(t.Output(), "", 0)
	if config.Patience == 0 {
		config.Patience = time.Minute
	}
	f := &fixture{T: t, server: New(config)}
	f.fake = &fake{started: make(chan struct{}, 1000), cancelled: make(chan struct{}, 1000), proceed: make(chan struct{})}
	if queue > 0 {
		f.server.Ready(f.fake, queue)
	}
	listener, err := f.server.Listen("127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	result := make(chan error)
	go func() { result <- f.server.Serve(ctx, listener) }()
	f.address, f.stop, f.stopped = listener.Addr().String(), stop, sync.OnceValue(func() error { return <-result })
	t.Cleanup(func() { require.NoError(t, f.stopped()) })
	return f
}

// client keeps no connections, since a shutdown waits for one that has never been used.
var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// request takes a line such as "GET /healthz", and headers as names and values in turn.
func (f *fixture) request(ctx context.Context, line string, body io.Reader, headers ...string) *http.Request {
	method, path, _ := strings.Cut(line, " ")
	r, err := http.NewRequestWithContext(ctx, method, "http://"+f.address+path, body)
	require.NoError(f, err)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	return r
}

type answer struct {
	code   int // 0 if there was no answer, and body then says why
	header http.Header
	body   string
}

func send(r *http.Request) answer {
	response, err := client.Do(r)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, strings.TrimSpace(string(body))}
}

func (f *fixture) call(line, body string, headers ...string) answer {
	return send(f.request(f.Context(), line, strings.NewReader(body), headers...))
}

// occupy returns once a request is at work.
func (f *fixture) occupy(ctx context.Context) <-chan answer {
	r, result := f.request(ctx, "POST /v1/caption", strings.NewReader("wait")), make(chan answer, 1)
	go func() { result <- send(r) }()
	<-f.started
	return result
}

// dial is a client that sends exactly what the test says.
func (f *fixture) dial(format string, args ...any) net.Conn {
	conn, err := net.Dial("tcp", f.address)
	require.NoError(f, err)
	f.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, format, args...)
	require.NoError(f, err)
	return conn
}

func (f *fixture) awaitMetric(line string) {
	f.Helper()
	require.EventuallyWithT(f, func(t *assert.CollectT) { assert.Contains(t, f.call("GET /metrics", "").body+"\n", line+"\n") },
		10*time.Second, 20*time.Millisecond)
}
