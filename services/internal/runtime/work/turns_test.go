package work

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

const passTime = 10 * time.Millisecond

// refOf reads "a1" as the name a1 in the namespace a.
func refOf(name string) kube.Ref { return kube.Ref{Namespace: name[:1], Name: name} }

func TestTheOrderOfPasses(t *testing.T) {
	// A name that ends in ! is added as urgent, and one that ends in ? as a sweep.
	for name, tc := range map[string]struct{ added, want string }{
		"namespaces take turns":                      {"a1 a2 a3 b1 b2 c1", "a1 b1 c1 a2 b2 a3"},
		"a name is handled once":                     {"a1 a2 a1 a1?", "a1 a2"},
		"a revocation goes first":                    {"a1 b1 b2 b3!", "b3 a1 b1 b2"},
		"a name that waits can become urgent":        {"a1 a2 a3? a2! a3! a2", "a2 a3 a1"},
		"revocations take turns":                     {"a1! a2! a3! b1! b2!", "a1 b1 a2 b2 a3"},
		"a flood of them lets other namespaces work": {"a1! a2! a3! a4 b1 b2 c1!", "a1 c1 b1 a2 b2 a3 a4"},
		"sweeps come last, and take turns":           {"a1? a2? b1? c1", "c1 a1 b1 a2"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				queue := NewQueue("Thing")
				for _, word := range strings.Fields(tc.added) {
					switch ref := refOf(word[:2]); word[2:] {
					case "!":
						queue.AddUrgent(t.Context(), ref)
					case "?":
						queue.Later(ref)
					default:
						queue.Add(t.Context(), ref)
					}
				}
				var order []string
				runFor(t, time.Second/2, Loop{Queue: queue, Handle: func(_ context.Context, ref kube.Ref) error {
					order = append(order, ref.Name)
					return nil
				}})
				assert.Equal(t, tc.want, strings.Join(order, " "))
				assert.Empty(t, queue.items)
				assert.Empty(t, queue.turns.pools)
				assert.Empty(t, queue.turns.owned)
			})
		})
	}
}

// site runs a loop over names of the form owner/pool/n. A pass hangs if its name holds "hangs".
type site struct {
	*Queue
	t     *testing.T
	start time.Time

	mu      sync.Mutex
	running map[string]int // by namespace
	ended   map[string]time.Duration
}

func newSite(t *testing.T) *site {
	s := &site{
		Queue: NewQueue("Thing"), t: t, start: time.Now(), running: map[string]int{}, ended: map[string]time.Duration{},
	}
	shares := Shares{Spare: 2, PerOwner: 12, Of: func(ref kube.Ref) Share {
		parts := strings.Split(ref.Name, "/")
		return Share{Owner: parts[0], Pool: parts[0] + "/" + parts[1]}
	}}
	go runFor(t, time.Hour, Loop{Queue: s.Queue, Workers: 4, Shares: shares, Handle: s.handle})
	return s
}

func (s *site) handle(ctx context.Context, ref kube.Ref) error {
	s.mu.Lock()
	s.running[ref.Namespace]++
	s.mu.Unlock()
	select {
	case <-ctx.Done():
	case <-time.After(passTime):
	}
	if strings.Contains(ref.Name, "hangs") {
		<-ctx.Done()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running[ref.Namespace]--
	s.ended[ref.Namespace+" "+ref.Name] = time.Since(s.start)
	return nil
}

// addMany adds names made from a format and the numbers from 1 to count, and lets their passes start.
func (s *site) addMany(add func(context.Context, kube.Ref), namespace, format string, count int) {
	for i := range count {
		add(s.t.Context(), kube.Ref{Namespace: namespace, Name: fmt.Sprintf(format, i+1)})
	}
	synctest.Wait()
}

func (s *site) later(_ context.Context, ref kube.Ref) { s.Later(ref) }

func (s *site) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestShares(t *testing.T) {
	for name, test := range map[string]func(*testing.T, *site){
		"one name does not wait for another namespace's 400": func(t *testing.T, s *site) {
			s.addMany(s.Add, "busy", "admin/garage/%d", 400)
			s.addMany(s.Add, "quiet", "admin/garage/%d", 1)
			s.pass(time.Minute)
			assert.Equal(t, passTime, s.ended["quiet admin/garage/1"])
			assert.Len(t, s.ended, 401)
		},
		"nor for its long passes in the same pool": func(t *testing.T, s *site) {
			s.addMany(s.Add, "busy", "admin/garage/hangs-%d", 30)
			s.addMany(s.AddUrgent, "busy", "admin/garage/urgent-hangs-%d", 30)
			s.addMany(s.Add, "quiet", "admin/garage/%d", 1)
			s.pass(time.Second)
			assert.Equal(t, passTime, s.ended["quiet admin/garage/1"])
			assert.Equal(t, 5, s.running["busy"])
		},
		"a pool that hangs costs another pool no time": func(t *testing.T, s *site) {
			s.addMany(s.Add, "a", "a/hangs/%d", 30)
			s.addMany(s.Add, "a", "a/healthy/%d", 40)
			s.pass(time.Second)
			assert.Equal(t, 10*passTime, s.ended["a a/healthy/40"])
			assert.Equal(t, 4, s.running["a"])
		},
		"nor does it slow another pool's sweep": func(t *testing.T, s *site) {
			s.addMany(s.Add, "tenant", "tenant/hangs/%d", 30)
			s.addMany(s.later, "a", "a/healthy/%d", 40)
			s.pass(time.Second)
			assert.Equal(t, 40*passTime, s.ended["a a/healthy/40"])
		},
		"many pools of one owner are bounded together": func(t *testing.T, s *site) {
			s.addMany(s.Add, "tenant", "tenant/hangs-%d/1", 100)
			s.addMany(s.Add, "a", "a/healthy/%d", 40)
			s.pass(time.Second)
			assert.Equal(t, 12, s.running["tenant"])
			assert.Equal(t, 10*passTime, s.ended["a a/healthy/40"])
		},
		"a guest cannot use its own pools to put off its revocation": func(t *testing.T, s *site) {
			s.addMany(s.AddUrgent, "guest", "guest/hangs-%d/1", 100)
			s.addMany(s.AddUrgent, "guest", "admin/garage/%d", 1)
			s.pass(time.Second)
			assert.Equal(t, passTime, s.ended["guest admin/garage/1"])
		},
		"many namespaces cannot grow a pool past its spare workers": func(t *testing.T, s *site) {
			for i := range 20 {
				s.addMany(s.Add, fmt.Sprint(i), "admin/hangs/%d", 1)
			}
			assert.Len(t, s.running, 6)
		},
		"steady work lets one sweep through each second": func(t *testing.T, s *site) {
			s.addMany(s.Add, "busy", "admin/garage/%d", 4000)
			s.addMany(s.later, "quiet", "admin/garage/%d", 3)
			s.pass(2500 * time.Millisecond)
			assert.Contains(t, s.ended, "quiet admin/garage/2")
			assert.NotContains(t, s.ended, "quiet admin/garage/3")
		},
	} {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, newSite(t)) }) })
	}
}

func TestAFailedRevocationIsRetriedAheadOfOtherWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue, tries := NewQueue("Thing"), 0
		for i := range 400 {
			queue.Add(t.Context(), refOf(fmt.Sprint("a", i)))
		}
		queue.AddUrgent(t.Context(), refOf("a-revoked"))
		others := func(ref kube.Ref) bool { return ref.Name != "a-revoked" } // A restart does not demote it either.
		runFor(t, 200*time.Millisecond, Loop{Queue: queue, Urgent: others,
			Handle: func(_ context.Context, ref kube.Ref) error {
				time.Sleep(passTime)
				if ref.Name != "a-revoked" {
					return nil
				}
				tries++
				return errors.New("oops")
			}})
		assert.Equal(t, 2, tries)
	})
}

func TestANameThatIsAddedDuringItsPassGetsOneMoreAfterIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue, start := NewQueue("Thing"), time.Now()
		queue.Add(t.Context(), refOf("a1"))
		var began []time.Duration
		runFor(t, time.Second, Loop{Queue: queue, Workers: 4, Handle: func(ctx context.Context, ref kube.Ref) error {
			began = append(began, time.Since(start))
			if len(began) == 1 {
				queue.Add(ctx, ref)
				queue.AddUrgent(ctx, ref)
			}
			time.Sleep(passTime)
			return nil
		}})
		assert.Equal(t, []time.Duration{0, passTime}, began)
	})
}
