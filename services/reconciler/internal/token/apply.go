package token

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func (h handler) apply(ctx context.Context, token *liveToken, s snapshot, next step) error {
	if next == createSecret {
		return h.create(ctx, token, s)
	}
	secret, err := kube.Secret.Get(ctx, h.env.Kube, s.secretName())
	if err != nil || secret == nil || secret.Object.ResourceVersion != s.secret.ResourceVersion {
		return err // If it has changed, the next round plans again.
	}
	want := render(s, s.value())
	return secret.Patch(ctx, func(have *corev1.Secret) { s.written.SetMetadata(&have.ObjectMeta, &want.ObjectMeta) })
}

func (h handler) create(ctx context.Context, token *liveToken, s snapshot) error {
	random := make([]byte, 32)
	_, _ = rand.Read(random) // It never fails.
	if _, err := kube.Secret.Create(ctx, h.env.Kube, render(s, []byte(hex.EncodeToString(random)))); err != nil {
		return err
	}
	if s.token.Status.TokenDigest != "" {
		const message = "Secret %s was gone, so it holds a new token; Garage reads it when its Pods restart"
		h.env.Warn(ctx, token, reason.TokenReplaced, fmt.Sprintf(message, s.secretName()))
	}
	return nil
}
