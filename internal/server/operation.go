package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"time"
)

// operation answers a photo with the record that the command of that name would write.
func (s *Server) operation(name string) handler {
	return func(x *exchange) error {
		service, err := s.admit(x)
		if err != nil {
			return err
		}
		options, err := x.options()
		if err != nil {
			return err
		}
		work, err := service.Prepare(name, options)
		if err != nil {
			return badRequest(err)
		}
		photo, err := s.receive(x)
		if err != nil {
			return err
		}
		if kind, parameters, _ := mime.ParseMediaType(x.r.Header.Get("Content-Type")); kind == "multipart/form-data" {
			if x.name, photo, err = formImage(multipart.NewReader(bytes.NewReader(photo), parameters["boundary"])); err != nil {
				return badRequest(fmt.Errorf("the form: %w", err))
			}
		}
		var record any
		start := time.Now()
		err = s.run(x, func(ctx context.Context) (err error) {
			record, err = work(ctx, x.name, photo)
			return err
		})
		if err != nil {
			return err
		}
		x.w.Header().Set("Server-Timing", fmt.Sprintf("engine;dur=%.3f", time.Since(start).Seconds()*1000))
		return x.reply(http.StatusOK, record)
	}
}

// options is the query. Unlike URL.Query, it drops nothing that it cannot read.
func (x *exchange) options() (url.Values, error) {
	options, err := url.ParseQuery(x.r.URL.RawQuery)
	if err != nil {
		return nil, badRequest(fmt.Errorf("the query: %w", err))
	}
	return options, nil
}

// formImage returns a form's only field. Any other is refused, since a client that sent options there would miss them.
func formImage(form *multipart.Reader) (name string, photo []byte, err error) {
	for {
		part, err := form.NextPart()
		switch {
		case err == io.EOF && photo != nil: //nolint:errorlint // a form that is cut off wraps io.EOF
			return name, photo, nil
		case err == io.EOF: //nolint:errorlint // as above
			return "", nil, errors.New(`it has no field "image"`)
		case err != nil:
			return "", nil, err
		case part.FormName() != "image":
			return "", nil, fmt.Errorf(`it has a field %.60q, but the photo goes in "image", and options in the query`, part.FormName())
		case photo != nil:
			return "", nil, errors.New("it has several photos: send one in each request")
		}
		name = part.FileName()
		if photo, err = io.ReadAll(part); err != nil {
			return "", nil, err
		}
	}
}
