package hub

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
)

// download writes the file to w, and fails unless it matches its checksum.
func (s *server) download(ctx context.Context, file remoteFile, w io.Writer) error {
	sum := newChecksum(file)
	t := transfer{server: s, file: file, destination: io.MultiWriter(w, sum)}
	// A broken connection is taken up where it ended, for as long as that gains ground.
	for fruitless := 0; t.received < file.size; {
		before := t.received
		err := t.resume(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		var broken brokenError
		if err != nil && !errors.As(err, &broken) {
			return err
		}
		if fruitless++; t.received > before {
			fruitless = 0
		}
		if fruitless > maxRetries {
			return fmt.Errorf("the download was cut off after %d of %d bytes: %w", t.received, file.size, err)
		}
	}
	if got := hex.EncodeToString(sum.Sum(nil)); got != file.etag {
		return fmt.Errorf("the download is damaged: its checksum is %s, not %s", got, file.etag)
	}
	return nil
}

// newChecksum returns the hash that an etag is: SHA-256 for a large file, and git's blob id for a small one.
func newChecksum(file remoteFile) hash.Hash {
	if len(file.etag) == hex.EncodedLen(sha256.Size) {
		return sha256.New()
	}
	sum := sha1.New()
	sum.Write(fmt.Appendf(nil, "blob %d\x00", file.size))
	return sum
}

// transfer is a download that may take several connections.
type transfer struct {
	server      *server
	file        remoteFile
	destination io.Writer
	received    int64
}

// resume copies what one connection gives of the rest of the file.
func (t *transfer) resume(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	response, err := t.server.request(ctx, http.MethodGet, name{t.file.repo, t.file.commit}, t.file.path, t.received)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body := bufio.NewReader(watchedBody{response.Body, t.server.stall, ctx, cancel})

	switch response.StatusCode {
	case http.StatusPartialContent: // The checksum would expose a wrong range.
	case http.StatusOK:
		if isWebPage(body) && !slices.Contains([]string{".html", ".md"}, path.Ext(t.file.path)) {
			return errors.New("the server sent an HTML page in its place; check for a proxy or a sign-in page")
		}
		// A server that knows no ranges starts again from the first byte.
		if _, err := io.CopyN(io.Discard, body, t.received); err != nil {
			return err
		}
	default:
		return fmt.Errorf("%s answered %s", response.Request.URL.Host, response.Status)
	}
	n, err := io.CopyN(t.destination, body, t.file.size-t.received)
	t.received += n
	return err
}

func isWebPage(body *bufio.Reader) bool {
	start, _ := body.Peek(512) // The next read meets any error again.
	return strings.HasPrefix(http.DetectContentType(start), "text/html")
}

// brokenError is a connection's failure, which unlike a full disk is worth another try.
type brokenError struct{ cause error }

func (e brokenError) Error() string { return e.cause.Error() }

// watchedBody reads a response, and cancels its request if a read stalls. Every
// error is a brokenError, even the end, since the reader stops at the file's size.
type watchedBody struct {
	body   io.Reader
	stall  time.Duration
	ctx    context.Context
	cancel context.CancelCauseFunc
}

func (w watchedBody) Read(p []byte) (int, error) {
	watchdog := time.AfterFunc(w.stall, func() { w.cancel(fmt.Errorf("no data came for %v", w.stall)) })
	defer watchdog.Stop()
	n, err := w.body.Read(p)
	if err != nil {
		return n, brokenError{cmp.Or(context.Cause(w.ctx), err)}
	}
	return n, nil
}
