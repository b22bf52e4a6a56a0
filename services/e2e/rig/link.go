package rig

import (
	"bytes"
	"math/rand/v2"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Trouble is what is wrong with a [Link]. With the zero value, the link works.
type Trouble struct {
	// Cut closes every connection, and each new one.
	Cut bool
	// Stall holds all bytes until the trouble ends, and then delivers them, even if their sender has gone.
	Stall bool
	// Delay holds each read of either side for this long.
	Delay time.Duration
	// Sever closes a connection at a random moment up to this long after its client has sent something.
	Sever time.Duration
}

// Link carries TCP connections to a server, and can be made to cut, stall or delay them.
type Link struct {
	Address string

	target string

	mu        sync.Mutex
	changed   *sync.Cond
	trouble   Trouble
	open      map[net.Conn]bool
	recording bool
	// sent holds what each client has sent since the recording began.
	sent map[net.Conn]*bytes.Buffer
}

// NewLink listens at an address, whose port may be 0, until the test ends.
func NewLink(t testing.TB, address, target string) *Link {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	require.NoError(t, err)
	l := &Link{Address: listener.Addr().String(), target: target, open: map[net.Conn]bool{}}
	l.changed = sync.NewCond(&l.mu)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { l.serve(client) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		l.Set(Trouble{Cut: true})
		running.Wait()
	})
	return l
}

// Set replaces the link's trouble.
func (l *Link) Set(trouble Trouble) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trouble = trouble
	if trouble.Cut {
		for conn := range l.open {
			_ = conn.Close()
		}
	}
	l.changed.Broadcast()
}

// Record starts to keep what clients send, and drops what was kept before.
func (l *Link) Record() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.recording, l.sent = true, map[net.Conn]*bytes.Buffer{}
}

// Sent returns the recording, one connection after another.
func (l *Link) Sent() (all []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, sent := range l.sent {
		all = append(all, sent.Bytes()...)
	}
	return all
}

func (l *Link) serve(client net.Conn) {
	l.track(client)
	defer l.drop(client)
	if l.isCut() {
		return
	}
	server, err := net.Dial("tcp", l.target)
	if err != nil {
		return
	}
	l.track(server)
	defer l.drop(server)
	if l.isCut() {
		return
	}
	var replies sync.WaitGroup
	replies.Go(func() { l.carry(server, client, false) })
	l.carry(client, server, true)
	replies.Wait()
}

// track notes an open connection, so that a later cut closes it.
func (l *Link) track(conn net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open[conn] = true
}

func (l *Link) isCut() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.trouble.Cut
}

func (l *Link) drop(conn net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.open, conn)
	_ = conn.Close()
}

// carry copies until either side fails, and then closes the receiver, which ends the other direction too.
func (l *Link) carry(from, to net.Conn, fromClient bool) {
	defer to.Close()
	buffer := make([]byte, 64<<10)
	for {
		n, readErr := from.Read(buffer)
		trouble := l.recordAndWait(from, buffer[:n], fromClient)
		time.Sleep(trouble.Delay)
		_, writeErr := to.Write(buffer[:n])
		if readErr != nil || writeErr != nil {
			return
		}
		if fromClient && trouble.Sever > 0 {
			time.AfterFunc(rand.N(trouble.Sever), func() {
				_ = from.Close()
				_ = to.Close()
			})
		}
	}
}

// recordAndWait records data, waits out a stall, and returns the trouble that then applies.
func (l *Link) recordAndWait(from net.Conn, data []byte, fromClient bool) Trouble {
	l.mu.Lock()
	defer l.mu.Unlock()
	if fromClient && l.recording {
		if l.sent[from] == nil {
			l.sent[from] = new(bytes.Buffer)
		}
		l.sent[from].Write(data)
	}
	for l.trouble.Stall {
		l.changed.Wait()
	}
	return l.trouble
}
