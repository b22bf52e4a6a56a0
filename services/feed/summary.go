package feed

import pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"

// Summarized is what the summaries of all kinds have in common.
type Summarized interface {
	GetMetadata() *pitcrewv1.Metadata
	GetState() *pitcrewv1.State
}

// Common returns the member of a summary, whatever its kind. If there is none, its getters return nil.
func Common(summary *pitcrewv1.Summary) Summarized {
	message := summary.ProtoReflect()
	if field := message.WhichOneof(message.Descriptor().Oneofs().Get(0)); field != nil {
		if member, ok := message.Get(field).Message().Interface().(Summarized); ok {
			return member
		}
	}
	return (*pitcrewv1.Bucket)(nil)
}
