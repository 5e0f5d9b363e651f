package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"net/url"

	lru "github.com/hashicorp/golang-lru/v2"

	"regioncap"
	"regioncap/internal/server"
)

// photosKept is enough for a few people who each ask several questions about their photo.
const photosKept = 4

// service gives the server the commands' own options and records.
type service struct {
	engines *engines
	encoded *lru.Cache[[sha256.Size]byte, encodedPhoto]
}

func newService(engines *engines) (*service, error) {
	encoded, err := lru.New[[sha256.Size]byte, encodedPhoto](photosKept)
	return &service{engines, encoded}, err
}

func (s *service) Prepare(operation string, query url.Values) (server.Work, error) {
	return map[string]func(url.Values) (server.Work, error){
		"caption": s.caption, "refer": s.refer, "detect": s.detect, "graph": s.graph,
	}[operation](query)
}

func (s *service) PrepareChat(query url.Values) (server.Chat, error) {
	var cmd captionCommand
	if err := parseQuery("caption", query, &cmd); err != nil {
		return nil, err
	}
	options, err := cmd.captionOptions()
	return func(ctx context.Context, photo []byte, onText func(string)) (regioncap.Caption, error) {
		return onAny(ctx, s.engines, func(e *regioncap.Engine) (regioncap.Caption, error) {
			return e.Stream(ctx, regioncap.Bytes(photo), options, onText)
		})
	}, cmp.Or(err, s.engines.all[0].CheckCaption(options))
}

func (s *service) caption(query url.Values) (server.Work, error) {
	chat, err := s.PrepareChat(query)
	return func(ctx context.Context, name string, photo []byte) (any, error) {
		caption, err := chat(ctx, photo, nil)
		return captionRecord{named: named{FileName: name}, Caption: caption}, err
	}, err
}

func (s *service) detect(query url.Values) (server.Work, error) {
	var cmd detectCommand
	if err := parseQuery("detect", query, &cmd); err != nil {
		return nil, err
	}
	options, err := cmd.options()
	return func(ctx context.Context, name string, photo []byte) (any, error) {
		return onAny(ctx, s.engines, func(e *regioncap.Engine) (detectRecord, error) {
			regions, err := e.Detect(ctx, regioncap.Bytes(photo), options)
			return detectRecord{named: named{FileName: name}, Regions: regions}, err
		})
	}, cmp.Or(err, s.engines.all[0].CheckDetect(options))
}

func (s *service) graph(query url.Values) (server.Work, error) {
	var cmd graphCommand
	if err := parseQuery("graph", query, &cmd); err != nil {
		return nil, err
	}
	options, err := cmd.options()
	return func(ctx context.Context, name string, photo []byte) (any, error) {
		return onAny(ctx, s.engines, func(e *regioncap.Engine) (graphRecord, error) {
			graph, err := e.Graph(ctx, regioncap.Bytes(photo), options)
			return graphRecord{named: named{FileName: name}, Triplets: graph}, err
		})
	}, cmp.Or(err, cmd.checkServed(), s.engines.all[0].CheckGraph(options))
}

func (s *service) refer(query url.Values) (server.Work, error) {
	var cmd referCommand
	if err := parseQuery("refer", query, &cmd); err != nil {
		return nil, err
	}
	cmd.Texts = query["text"]
	targets, err := cmd.targets()
	if err != nil || len(targets) != 1 {
		return nil, cmp.Or(err, errors.New("say which thing, with exactly one of text, box and point"))
	}
	options, err := cmd.options()
	return func(ctx context.Context, name string, data []byte) (any, error) {
		photo, err := s.encode(ctx, data)
		if err != nil {
			return nil, err
		}
		referent, err := photo.engine.Refer(ctx, photo.image, targets[0], options)
		return referRecord{named: named{FileName: name}, Text: targets[0].Text, Referent: referent}, err
	}, cmp.Or(err, cmd.checkServed(), s.engines.all[0].CheckRefer(options))
}

// checkServed refuses a checkpoint, since the server opens no file for a client.
func (f graphFlags) checkServed() error {
	if f.relationsModel() != "" {
		return errors.New("relations must be captioner or geometry")
	}
	return nil
}

func (s *service) encode(ctx context.Context, data []byte) (encodedPhoto, error) {
	key := sha256.Sum256(data)
	if photo, kept := s.encoded.Get(key); kept {
		return photo, nil
	}
	return onAny(ctx, s.engines, func(e *regioncap.Engine) (encodedPhoto, error) {
		image, err := e.Encode(ctx, regioncap.Bytes(data))
		if err == nil {
			s.encoded.Add(key, encodedPhoto{e, image})
		}
		return encodedPhoto{e, image}, err
	})
}

// onAny does work on the next engine that has room, unless ctx ends first.
func onAny[T any](ctx context.Context, engines *engines, work func(*regioncap.Engine) (T, error)) (result T, err error) {
	select {
	case e := <-engines.free:
		defer func() { engines.free <- e }()
		return work(e)
	case <-ctx.Done():
		return result, ctx.Err()
	}
}
