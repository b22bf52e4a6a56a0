// Package compute tests the compute service against a simulator of Google on loopback.
package compute

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2/jws" //nolint:staticcheck // It is what signs the assertions that the simulator checks.
)

// checkExchange, if set, judges each call to Compute Engine together with its reply.
var checkExchange func(t testing.TB, r *http.Request, request []byte, code int, reply []byte)

// google simulates the token server and the reservations of Compute Engine. It shares no type with the real client.
type google struct {
	*httptest.Server
	t   testing.TB
	key *rsa.PrivateKey

	mu       sync.Mutex
	serial   int
	requests int
	projects map[string]*project
}

// object is JSON whose shape the discovery document decides, not Go.
type object = map[string]any

// project is one test's part of Google.
type project struct {
	reservations map[string]object
	operations   map[string]*operation // By name, and by request ID.
	// paused keeps operations from ending.
	paused bool
	// refuse answers every change with an HTTP error, and fail ends every operation with an error.
	refuse *refusal
	fail   object
	// mute carries out changes, but loses the replies.
	mute bool
	// hidden keeps reservations from showing in reads.
	hidden bool
	// asked counts the changes that arrived, and done those that took effect, by verb.
	asked, done map[string]int
}

type refusal struct {
	code            int
	reason, message string
}

type operation struct {
	reply  object
	finish func(failed bool)
}

func newGoogle(t testing.TB) *google {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	g := &google{t: t, key: key, projects: map[string]*project{}}
	const zone = "/compute/v1/projects/{project}/zones/{zone}/"
	mux := http.NewServeMux()
	mux.HandleFunc("POST /token", g.token)
	mux.Handle("GET "+zone+"reservations/{name}", g.api(g.get))
	mux.Handle("GET "+zone+"operations/{name}", g.api(g.operation))
	mux.Handle("POST "+zone+"reservations", g.api(g.change("insert", g.insert)))
	mux.Handle("POST "+zone+"reservations/{name}/resize", g.api(g.change("resize", g.resize)))
	mux.Handle("DELETE "+zone+"reservations/{name}", g.api(g.change("delete", g.delete)))
	mux.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { t.Errorf("Google has no %s %s", r.Method, r.URL) })
	g.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.requests++
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(g.Close)
	return g
}

// with runs f on a project while no request is being served.
func (g *google) with(name string, f func(*project)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	f(g.project(name))
}

func (g *google) project(name string) *project {
	if g.projects[name] == nil {
		g.projects[name] = &project{
			reservations: map[string]object{}, operations: map[string]*operation{}, asked: map[string]int{},
			done: map[string]int{},
		}
	}
	return g.projects[name]
}

// keyFile returns a service-account key, whose token_uri must be ignored.
func (g *google) keyFile(account, project string) string {
	file, err := json.Marshal(object{
		"type": "service_account", "project_id": project, "client_email": account,
		"token_uri": g.URL + "/chosen-by-the-secret",
		"private_key": string(pem.EncodeToMemory(&pem.Block{
			Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(g.key),
		})),
	})
	require.NoError(g.t, err)
	return string(file)
}

func (g *google) token(w http.ResponseWriter, r *http.Request) {
	assertion := r.FormValue("assertion")
	claims, err := jws.Decode(assertion)
	w.Header().Set("Content-Type", "application/json")
	if err != nil || jws.Verify(assertion, &g.key.PublicKey) != nil || claims.Iss == "revoked" ||
		claims.Aud != g.URL+"/token" ||
		claims.Scope != "https://www.googleapis.com/auth/compute" ||
		r.FormValue("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer" {
		http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
		return
	}
	fmt.Fprint(w, `{"access_token":"granted","token_type":"Bearer","expires_in":3600}`)
}

// call is one request. Its answer is an object or a *refusal.
type call struct {
	*project
	*http.Request
	body object
}

func (g *google) api(answer func(call) any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		c := call{project: g.project(r.PathValue("project")), Request: r}
		_ = json.Unmarshal(request, &c.body)
		c.endOperations()

		code, reply := http.StatusOK, any(&refusal{http.StatusUnauthorized, "authError", "Invalid credentials."})
		if r.Header.Get("Authorization") == "Bearer granted" {
			reply = answer(c)
		}
		if no, refused := reply.(*refusal); refused {
			code, reply = no.code, object{
				"error": object{
					"code": no.code, "message": no.message,
					"errors": []object{{"reason": no.reason, "message": no.message}},
				},
			}
		}
		body, _ := json.Marshal(reply)
		if checkExchange != nil {
			checkExchange(g.t, r, request, code, body)
		}
		if c.mute && r.Method != http.MethodGet {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(code)
		_, _ = w.Write(body)
	}
}

// endOperations lets time pass between one request and the next.
func (p *project) endOperations() {
	for _, op := range p.operations {
		if p.paused || op.reply["status"] == "DONE" {
			continue
		}
		op.reply["status"] = "DONE"
		if op.finish(p.fail != nil); p.fail != nil {
			op.reply["error"], op.reply["httpErrorStatusCode"] =
				object{"errors": []object{p.fail}}, http.StatusServiceUnavailable
		} else {
			p.done[op.reply["operationType"].(string)]++
		}
	}
}

var notFound = &refusal{http.StatusNotFound, "notFound", "The resource was not found."}

func (g *google) get(c call) any {
	if reservation := c.reservations[c.PathValue("name")]; reservation != nil && !c.hidden {
		return reservation
	}
	return notFound
}

func (g *google) operation(c call) any {
	if op := c.operations[c.PathValue("name")]; op != nil {
		return op.reply
	}
	return notFound
}

// change starts an operation, unless its request ID has been seen.
func (g *google) change(verb string, start func(call) (func(failed bool), *refusal)) func(call) any {
	return func(c call) any {
		id := c.URL.Query().Get("requestId")
		assert.NoError(g.t, uuid.Validate(id))
		c.asked[verb]++
		if known := c.operations[id]; known != nil {
			return known.reply
		}
		if c.refuse != nil {
			return c.refuse
		}
		finish, no := start(c)
		if no != nil {
			return no
		}
		g.serial++
		name := fmt.Sprint("operation-", g.serial)
		op := &operation{
			object{
				"kind": "compute#operation", "name": name, "operationType": verb, "status": "RUNNING",
				"clientOperationId": id,
			}, finish,
		}
		c.operations[id], c.operations[name] = op, op
		return op.reply
	}
}

func machines(reservation object) object { return reservation["specificReservation"].(object) }

func (g *google) insert(c call) (func(bool), *refusal) {
	name, r := c.body["name"].(string), c.body
	if c.reservations[name] != nil {
		return nil, &refusal{http.StatusConflict, "alreadyExists", "The resource already exists."}
	}
	g.serial++
	zone := "https://www.googleapis.com" + path.Dir(c.URL.Path)
	maps.Copy(r, object{
		"kind": "compute#reservation", "id": fmt.Sprint(g.serial), "status": "CREATING",
		"zone": zone, "selfLink": zone + "/reservations/" + name,
		"creationTimestamp": "2030-01-01T00:00:00.000-08:00", "shareSettings": object{"shareType": "LOCAL"},
		"specificReservationRequired": r["specificReservationRequired"] == true,
	})
	machines(r)["inUseCount"] = "0"
	machine := machines(r)["instanceProperties"].(object)
	machine["minCpuPlatform"] = cmp.Or(machine["minCpuPlatform"], "Any CPU Platform")
	disks, _ := machine["localSsds"].([]any)
	for _, disk := range disks {
		disk.(object)["interface"] = cmp.Or(disk.(object)["interface"], "SCSI")
	}
	c.reservations[name] = r
	return func(failed bool) {
		if r["status"] = "READY"; failed {
			delete(c.reservations, name)
		}
	}, nil
}

func (g *google) resize(c call) (func(bool), *refusal) {
	return c.alter("UPDATING", func(r object) { machines(r)["count"] = c.body["specificSkuCount"] })
}

func (g *google) delete(c call) (func(bool), *refusal) {
	return c.alter("DELETING", func(r object) { delete(c.reservations, r["name"].(string)) })
}

func (c call) alter(meanwhile string, effect func(object)) (func(bool), *refusal) {
	r := c.reservations[c.PathValue("name")]
	if r == nil {
		return nil, notFound
	}
	if r["status"] != "READY" {
		return nil, &refusal{http.StatusBadRequest, "resourceNotReady", "The resource is not ready."}
	}
	r["status"] = meanwhile
	return func(failed bool) {
		if r["status"] = "READY"; !failed {
			effect(r)
		}
	}, nil
}
