package rig

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
)

// Impersonating returns a fault that makes a Garage pass its ids off as another Garage's.
// claimed maps each id that the Garage has to the one that it shows, which must be of the same length.
func Impersonating(claimed map[string]string) Fault {
	var inward, outward []string
	for own, shown := range claimed {
		inward, outward = append(inward, shown, own), append(outward, own, shown)
	}
	toOwn, toShown := strings.NewReplacer(inward...), strings.NewReplacer(outward...)
	return func(_ string, w http.ResponseWriter, r *http.Request, garage http.Handler) bool {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		r.Body = io.NopCloser(strings.NewReader(toOwn.Replace(string(body))))
		r.URL.RawQuery = toOwn.Replace(r.URL.RawQuery)
		reply := httptest.NewRecorder()
		garage.ServeHTTP(reply, r)
		w.Header().Set("Content-Type", reply.Header().Get("Content-Type"))
		w.WriteHeader(reply.Code)
		_, _ = toShown.WriteString(w, reply.Body.String()) // The caller may have hung up.
		return true
	}
}
