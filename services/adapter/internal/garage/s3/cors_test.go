package s3

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
)

func TestCORSRulesAreSentAsBrowsersNeedThem(t *testing.T) {
	type list = []string
	for name, tc := range map[string]struct {
		written v1beta1.CORSRule
		sent    []CORSRule
	}{
		"each origin gets a rule": {
			v1beta1.CORSRule{ID: "a", AllowedOrigins: list{"https://a", "https://b"}, AllowedMethods: list{"PUT"}},
			[]CORSRule{
				{ID: "a", AllowedOrigin: list{"https://a"}, AllowedMethod: list{"PUT"}},
				{ID: "a", AllowedOrigin: list{"https://b"}, AllowedMethod: list{"PUT"}},
			},
		},
		"* stands alone": {
			v1beta1.CORSRule{AllowedOrigins: list{"https://a", "*"}}, []CORSRule{{AllowedOrigin: list{"*"}}},
		},
		"an origin is spelt as a browser spells it": {
			v1beta1.CORSRule{AllowedOrigins: list{"HTTPS://A:443/", "https://a", "http://a:8080", "app://Mine/"}},
			[]CORSRule{
				{AllowedOrigin: list{"https://a"}}, {AllowedOrigin: list{"http://a:8080"}}, {AllowedOrigin: list{"app://Mine"}},
			},
		},
		"request headers are in lower case": {
			v1beta1.CORSRule{AllowedOrigins: list{"*"}, AllowedHeaders: list{"Content-Type"}, ExposeHeaders: list{"ETag"}},
			[]CORSRule{{AllowedOrigin: list{"*"}, AllowedHeader: list{"content-type"}, ExposeHeader: list{"ETag"}}},
		},
		"a pattern of headers becomes *": {
			v1beta1.CORSRule{AllowedOrigins: list{"*"}, AllowedHeaders: list{"a", "x-amz-*"}, ExposeHeaders: list{"x-*"}},
			[]CORSRule{{AllowedOrigin: list{"*"}, AllowedHeader: list{"*", "authorization"}, ExposeHeader: list{"*"}}},
		},
	} {
		assert.Equal(t, tc.sent, CORSRules(&v1beta1.CORS{Rules: []v1beta1.CORSRule{tc.written}}), name)
	}
}

func TestWhichPreflightAnswersABrowserAccepts(t *testing.T) {
	asked := preflight{origin: "https://a", method: "PUT", headers: []string{"content-type"}}
	for name, tc := range map[string]struct {
		status                 int
		origins                []string
		methods, headers, flaw string
	}{
		"the very request":       {200, []string{"https://a"}, "GET, PUT", "a, Content-Type", ""},
		"wildcards":              {204, []string{"*"}, "*", "*", ""},
		"a refusal":              {403, []string{"*"}, "*", "*", "403"},
		"joined origins":         {200, []string{"https://a, https://b"}, "*", "*", "Allow-Origin"},
		"a proxy's second value": {200, []string{"https://a", "*"}, "*", "*", "Allow-Origin"},
		"another method":         {200, []string{"*"}, "GET", "*", "method PUT"},
		"a pattern of headers":   {200, []string{"*"}, "*", "content-*", "header"},
	} {
		flaw := asked.flawOf(&http.Response{StatusCode: tc.status, Header: http.Header{
			"Access-Control-Allow-Origin":  tc.origins,
			"Access-Control-Allow-Methods": {tc.methods},
			"Access-Control-Allow-Headers": {tc.headers},
		}})
		assert.Equal(t, tc.flaw == "", flaw == "", name)
		assert.Contains(t, flaw, tc.flaw, name)
	}
}
