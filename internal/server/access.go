package server

import (
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// Listen opens a TCP address. Without an API key, it must be one that only this machine can reach.
func (s *Server) Listen(address string) (net.Listener, error) {
	resolved, err := s.resolve(address)
	if err != nil {
		return nil, err
	}
	return net.Listen("tcp", resolved.String())
}

func (s *Server) resolve(address string) (*net.TCPAddr, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err == nil && !resolved.IP.IsLoopback() && s.config.APIKey == "" {
		return nil, fmt.Errorf("other machines can reach %q, so it needs an API key: set REGIONCAP_API_KEY, or listen on 127.0.0.1", address)
	}
	return resolved, err
}

var sameOrigin http.CrossOriginProtection

// guarded lets through only the clients that may use the models.
func (s *Server) guarded(next handler) handler {
	return func(x *exchange) error {
		switch key := s.config.APIKey; {
		case sameOrigin.Check(x.r) != nil:
			return refuse(http.StatusForbidden, "other sites' pages may not call this server")
		case key != "" && !bears(x.r, key):
			x.w.Header().Set("WWW-Authenticate", "Bearer")
			return refuse(http.StatusUnauthorized, "the API key is missing or wrong: send it as Authorization: Bearer KEY")
		case key == "" && !namesLoopback(x.r.Host):
			// A site that points its own name at this machine is of the same origin, as far as a browser can tell.
			return refuse(http.StatusForbidden, "without an API key, the server answers only as localhost or a loopback address")
		}
		return next(x)
	}
}

func bears(r *http.Request, key string) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(strings.TrimSpace(token)), []byte(key)) == 1
}

func namesLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}
