package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"regioncap"
	"regioncap/engine"
	"regioncap/engine/photo"
)

// statusClientLeft is nginx's code for a request that nobody is waiting for. Only the metrics see it.
const statusClientLeft = 499

// exchange is one request and its answer.
type exchange struct {
	w        http.ResponseWriter
	r        *http.Request
	control  *http.ResponseController
	patience time.Duration

	name      string // of the photo, once it is known
	held      int64  // bytes of the body in memory
	openAI    bool   // errors take OpenAI's form
	streaming bool   // the answer has begun as events
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, h handler) {
	w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src blob: data:; frame-ancestors 'none'")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	x := &exchange{w: w, r: r, control: http.NewResponseController(w), patience: s.config.Patience}
	err := func() error {
		defer func() { s.bodies.giveBack(x.held) }()
		return h(x)
	}()
	if err == nil {
		return
	}
	code := statusOf(err)
	switch {
	case code == http.StatusInternalServerError && r.Context().Err() != nil:
		code = statusClientLeft
	case code == http.StatusInternalServerError:
		s.config.Log.Printf("%s: %v", r.Pattern, err)
	}
	x.fail(code, err.Error())
}

// refusal is an error that has its own status.
type refusal struct {
	code   int
	reason string
}

func (r *refusal) Error() string { return r.reason }

func refuse(code int, format string, args ...any) error {
	return &refusal{code, fmt.Sprintf(format, args...)}
}

func badRequest(err error) error { return refuse(http.StatusBadRequest, "%v", err) }

func statusOf(err error) int {
	switch refused, ok := errors.AsType[*refusal](err); {
	case ok:
		return refused.code
	case errors.Is(err, photo.ErrTooLarge):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, photo.ErrFormat), errors.Is(err, photo.ErrInvalid), errors.Is(err, regioncap.ErrOutside):
		return http.StatusBadRequest
	case errors.Is(err, engine.ErrOutOfMemory):
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}

// fail tells the client what went wrong, if it is still there.
func (x *exchange) fail(code int, reason string) {
	var failure any = map[string]string{"file_name": x.name, "error": reason}
	if x.openAI {
		failure = openAIFailure(code, reason)
	}
	if x.streaming {
		_ = x.event(failure)
		return
	}
	if code == http.StatusServiceUnavailable {
		x.w.Header().Set("Retry-After", "1")
	}
	// The connection ends, since the rest of its body may never come.
	x.w.Header().Set("Connection", "close")
	if x.control.EnableFullDuplex() == nil && x.reply(code, failure) == nil && code != http.StatusRequestTimeout {
		x.discardBody()
	}
}

func (x *exchange) reply(code int, value any) error {
	body, err := encode(value)
	if err != nil {
		return err
	}
	x.w.Header().Set("Content-Type", "application/json")
	x.w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	x.w.WriteHeader(code)
	x.send(body)
	return nil
}

// event sends a value as a server-sent event.
func (x *exchange) event(value any) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	if !x.streaming {
		x.streaming = true
		x.w.Header().Set("Content-Type", "text/event-stream")
		x.w.Header().Set("Cache-Control", "no-cache")
	}
	x.send(fmt.Appendf(nil, "data: %s\n", data))
	return nil
}

// send returns no error, because a failed write ends the request's context, and there is nobody left to tell.
func (x *exchange) send(data []byte) {
	_ = x.control.SetWriteDeadline(time.Now().Add(x.patience))
	_, _ = x.w.Write(data)
	_ = x.control.Flush()
}

// encode writes a line of JSON, as the command line does.
func encode(value any) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return line.Bytes(), err
}
