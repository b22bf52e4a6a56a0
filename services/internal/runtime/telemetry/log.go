package telemetry

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"go.opentelemetry.io/otel/trace"
	"k8s.io/klog/v2"
)

// NewLogger returns a logger that adds the context's trace id to each record, and sends client-go's errors to it.
func NewLogger(out io.Writer, format, level string) (*slog.Logger, error) {
	var threshold slog.Level
	if threshold.UnmarshalText([]byte(level)) != nil {
		return nil, fmt.Errorf("--log-level is %q; use debug, info, warn or error", level)
	}
	handlerAt := func(level slog.Level) slog.Handler {
		if format == "json" {
			return slog.NewJSONHandler(out, &slog.HandlerOptions{Level: level})
		}
		return slog.NewTextHandler(out, &slog.HandlerOptions{Level: level})
	}
	if format != "json" && format != "text" {
		return nil, fmt.Errorf("--log-format is %q; use text or json", format)
	}
	// The level must stay this high, because client-go's verbose levels print request bodies, Secrets included.
	klog.SetSlogLogger(slog.New(handlerAt(slog.LevelError)))
	return slog.New(traceHandler{handlerAt(threshold)}), nil
}

type traceHandler struct{ slog.Handler }

func (h traceHandler) Handle(ctx context.Context, record slog.Record) error {
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		record.AddAttrs(slog.String("trace_id", span.TraceID().String()))
	}
	return h.Handler.Handle(ctx, record)
}

func (h traceHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return traceHandler{h.Handler.WithAttrs(attrs)}
}

func (h traceHandler) WithGroup(name string) slog.Handler {
	return traceHandler{h.Handler.WithGroup(name)}
}
