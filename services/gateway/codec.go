package gateway

import (
	"fmt"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// strictJSON is a codec that refuses unknown fields and enum names.
// Connect's own codec drops them, so a mistyped filter would match everything.
type strictJSON string

func withStrictJSON() connect.Option {
	return connect.WithOptions(connect.WithCodec(strictJSON("json")), connect.WithCodec(strictJSON("json; charset=utf-8")))
}

func (c strictJSON) Name() string { return string(c) }

func (strictJSON) Marshal(message any) ([]byte, error) {
	return protojson.Marshal(message.(proto.Message))
}

func (strictJSON) Unmarshal(data []byte, message any) error {
	if err := protojson.Unmarshal(data, message.(proto.Message)); err != nil {
		return fmt.Errorf("%w; proto/pitcrew/v1 has each request's fields", err)
	}
	return nil
}
