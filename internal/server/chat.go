package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"time"

	"regioncap"
)

// modelName is the only model listed. A request may name any.
const modelName = "regioncap"

// completion is OpenAI's answer, or one chunk of it.
type completion struct {
	ID      string   `json:"id"`
	Object  string   `json:"object"`
	Created int64    `json:"created"`
	Model   string   `json:"model"`
	Choices []choice `json:"choices"`
	Usage   *usage   `json:"usage,omitempty"`
}

type choice struct {
	Index        int                     `json:"index"`
	Message      *speech                 `json:"message,omitempty"`
	Delta        *speech                 `json:"delta,omitempty"`
	FinishReason *regioncap.FinishReason `json:"finish_reason"`
}

type speech struct {
	Role    string `json:"role,omitempty"`
	Content string `json:"content"`
}

type usage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
}

func usageOf(c regioncap.Caption) *usage {
	return &usage{c.PromptTokens, c.GeneratedTokens, c.PromptTokens + c.GeneratedTokens}
}

func (s *Server) chat(x *exchange) error {
	service, err := s.admit(x)
	if err != nil {
		return err
	}
	options, err := x.options()
	if err != nil {
		return err
	}
	body, err := s.receive(x)
	if err != nil {
		return err
	}
	request, err := parseChat(body)
	if err != nil {
		return badRequest(err)
	}
	prompt, photo, err := request.question()
	if err != nil {
		return badRequest(err)
	}
	request.addOptions(options, prompt)
	chat, err := service.PrepareChat(options)
	if err != nil {
		return badRequest(err)
	}

	answer := completion{ID: "chatcmpl-" + rand.Text(), Created: time.Now().Unix(), Model: cmp.Or(request.Model, modelName)}
	var onText func(string)
	if request.Stream {
		onText = func(piece string) { answer.sendDelta(x, piece, nil) }
	}
	var caption regioncap.Caption
	err = s.run(x, func(ctx context.Context) (err error) {
		caption, err = chat(ctx, photo, onText)
		return err
	})
	switch {
	case err != nil:
		return err
	case request.Stream:
		answer.endStream(x, caption, request.StreamOptions.IncludeUsage)
		return nil
	}
	answer.Object, answer.Usage = "chat.completion", usageOf(caption)
	answer.Choices = []choice{{Message: &speech{"assistant", caption.Text}, FinishReason: &caption.FinishReason}}
	return x.reply(http.StatusOK, answer)
}

// sendDelta starts the stream only with the first text, so that whatever fails before it still gets its own status.
func (c completion) sendDelta(x *exchange, text string, finish *regioncap.FinishReason) {
	delta := speech{Content: text}
	if !x.streaming {
		delta.Role = "assistant"
	}
	c.sendChunk(x, []choice{{Delta: &delta, FinishReason: finish}})
}

func (c completion) sendChunk(x *exchange, choices []choice) {
	c.Object, c.Choices = "chat.completion.chunk", choices
	_ = x.event(c) // strings and integers always encode
}

func (c completion) endStream(x *exchange, caption regioncap.Caption, withUsage bool) {
	c.sendDelta(x, "", &caption.FinishReason)
	if withUsage {
		c.Usage = usageOf(caption)
		c.sendChunk(x, []choice{})
	}
	x.send([]byte("data: [DONE]\n\n"))
}

func listModels(x *exchange) error {
	model := map[string]any{"id": modelName, "object": "model", "created": 0, "owned_by": modelName}
	return x.reply(http.StatusOK, map[string]any{"object": "list", "data": []any{model}})
}

func inOpenAIForm(next handler) handler {
	return func(x *exchange) error {
		x.openAI = true
		return next(x)
	}
}

func openAIFailure(code int, reason string) any {
	kind := "invalid_request_error"
	if code >= http.StatusInternalServerError {
		kind = "server_error"
	}
	return map[string]any{"error": map[string]any{"message": reason, "type": kind, "param": nil, "code": nil}}
}
