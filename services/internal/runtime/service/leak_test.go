package service

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"k8s.io/client-go/rest"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestServeFinishesARequestThatIsUnderWay(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopping := make(chan struct{})
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		stop()
		<-stopping
		w.WriteHeader(http.StatusNoContent)
	})}
	server.RegisterOnShutdown(func() { close(stopping) })
	served := make(chan error)
	go func() { served <- Serve(ctx, server, listener) }()

	response, err := http.Get("http://" + listener.Addr().String())
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.Equal(t, http.StatusNoContent, response.StatusCode)
	assert.NoError(t, <-served)
}

func TestActStopsItsGatesAndQueuesWhileKubernetesIsDown(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
		stop()
	}))
	defer down.Close()
	client, err := kube.New(&rest.Config{Host: down.URL}, "test")
	require.NoError(t, err)

	gateStopped := false
	newGate := func(*Env) Gate {
		return Gate{Closed: func() error { return nil }, Run: func(ctx context.Context) {
			<-ctx.Done()
			gateStopped = true
		}}
	}
	env := &Env{
		Name: "test", Namespace: "test", Kube: client, Log: slog.New(slog.DiscardHandler),
		instance: &Instance{Definition: Definition{Gates: []NewGate{newGate}}},
	}
	err = env.Act(ctx, env.NewView(nil), []work.Loop{{Queue: work.NewQueue("Thing")}})
	assert.ErrorIs(t, err, context.Canceled)
	assert.True(t, gateStopped)
}
