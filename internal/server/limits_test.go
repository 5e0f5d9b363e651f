package server

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const postHeader = "POST /v1/caption HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"

func statusOn(t *testing.T, conn net.Conn) int {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode
}

func TestTheBodyIsBounded(t *testing.T) {
	f := start(t, Config{}, 1)
	largest := strings.Repeat("x", maxBody)
	assert.Equal(t, http.StatusOK, f.call("POST /v1/caption", largest).code)
	ofUnknownLength := io.MultiReader(strings.NewReader(largest + "x"))
	assert.Equal(t, http.StatusRequestEntityTooLarge, send(f.request(t.Context(), "POST /v1/caption", ofUnknownLength)).code)
	assert.Equal(t, http.StatusRequestEntityTooLarge, statusOn(t, f.dial(postHeader, maxBody+1)), "before the body comes")
	assert.Equal(t, http.StatusRequestEntityTooLarge, statusOn(t, f.dial(postHeader+"%s", 32*maxBody, strings.Repeat(largest, 32))),
		"to a client that first sends it all")
	assert.Equal(t, http.StatusRequestHeaderFieldsTooLarge, f.call("POST /v1/caption?prompt="+largest[:2*maxHeaderBytes], "").code)
}

func TestAllBodiesTogetherAreBounded(t *testing.T) {
	f := start(t, Config{}, 1)
	var unfinished []net.Conn
	for range bodiesInFlight {
		unfinished = append(unfinished, f.dial(postHeader+"%s", maxBody, strings.Repeat("x", maxBody-1)))
	}
	f.awaitMetric(fmt.Sprint("regioncap_body_bytes ", float64(bodiesInFlight*(maxBody-1))))
	assert.Equal(t, http.StatusServiceUnavailable, f.call("POST /v1/caption", strings.Repeat("x", 100)).code)

	for _, conn := range unfinished {
		require.NoError(t, conn.Close())
	}
	f.awaitMetric("regioncap_body_bytes 0")
	assert.Equal(t, http.StatusOK, f.call("POST /v1/caption", strings.Repeat("x", 100)).code)
}

func TestOverloadGetsOnlyAnswersAnd503s(t *testing.T) {
	const queue, clients = 4, 40
	f := start(t, Config{}, queue)
	answers := make(chan answer)
	for range clients {
		go func() { answers <- f.call("POST /v1/caption", "wait") }()
	}
	for range clients - queue {
		got := <-answers
		require.Equal(t, http.StatusServiceUnavailable, got.code, got.body)
		assert.Equal(t, "1", got.header.Get("Retry-After"))
	}
	assert.Equal(t, http.StatusServiceUnavailable, statusOn(t, f.dial(postHeader, 1000)), "before the body comes")
	assert.Equal(t, http.StatusOK, f.call("GET /healthz", "").code)
	assert.Equal(t, http.StatusOK, f.call("GET /readyz", "").code)
	f.awaitMetric("regioncap_queue_requests 4")

	close(f.proceed)
	for range queue {
		assert.Equal(t, http.StatusOK, (<-answers).code)
	}
	f.awaitMetric("regioncap_queue_requests 0")
}

func TestTheQueueIsCheckedAgainAfterAnUpload(t *testing.T) {
	f := start(t, Config{}, 1)
	slow := f.dial("POST /v1/caption HTTP/1.1\r\nHost: localhost\r\nContent-Length: 3\r\nExpect: 100-continue\r\n\r\n")
	require.Equal(t, http.StatusContinue, statusOn(t, slow))
	f.occupy(t.Context()) // which the slow client does not keep out
	_, err := io.WriteString(slow, "cat")
	require.NoError(t, err)
	assert.Equal(t, http.StatusServiceUnavailable, statusOn(t, slow))
}

func TestADisconnectCancelsTheWork(t *testing.T) {
	f := start(t, Config{}, 1)
	ctx, leave := context.WithCancel(t.Context())
	f.occupy(ctx)
	leave()
	<-f.cancelled
	f.awaitMetric(`regioncap_requests_total{code="499",path="/v1/caption"} 1`)
	assert.Equal(t, http.StatusOK, f.call("POST /v1/caption", "cat").code)
}

func TestSlowClientsAreDropped(t *testing.T) {
	const patience = 400 * time.Millisecond
	f := start(t, Config{Patience: patience}, 3)
	patient := f.occupy(t.Context())

	silent, inHeader := f.dial(""), f.dial("POST /v1/caption HTTP/1.1\r\n")
	stalled := f.dial(postHeader+"%s", maxBody, strings.Repeat("x", maxBody-1))
	trickling := f.dial(postHeader, maxBody)
	go func() {
		for range time.Tick(patience / 10) {
			if _, err := io.WriteString(trickling, "x"); err != nil {
				return
			}
		}
	}()
	chat := chatAbout("say, then ramble", `"stream": true,`)
	f.dial("POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", len(chat), chat) // and never reads

	assert.Equal(t, http.StatusRequestTimeout, statusOn(t, stalled))
	assert.Equal(t, http.StatusRequestTimeout, statusOn(t, trickling))
	for _, conn := range []net.Conn{silent, inHeader} {
		_, err := io.ReadAll(conn)
		assert.NoError(t, err, "the server hangs up")
	}
	<-f.cancelled

	close(f.proceed)
	assert.Equal(t, http.StatusOK, (<-patient).code, "work may take longer than a client may")
}
