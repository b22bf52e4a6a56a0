package bucket

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/inventory"
	"github.com/pitcrew/pitcrew/services/adapter/internal/plan"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// namedKeys is what the spec's references to GarageKeys come to.
type namedKeys struct {
	aliases     []garage.LocalAlias
	permissions []permission
	// names gives the name in Garage of each of their ids.
	names map[string]string
	// waiting is the first reference that leads nowhere yet.
	waiting error
}

type permission struct {
	inventory.Permission
	keyID string
}

func (p *pass) readKeys(ctx context.Context) (*namedKeys, error) {
	keys := &namedKeys{names: map[string]string{}}
	resolve := func(field string, ref kube.Ref) (id string, err error) {
		key, err := p.readKey(ctx, field, ref)
		if err == nil {
			keys.names[key.Status.AccessKeyID] = key.DisplayName()
			return key.Status.AccessKeyID, nil
		}
		if fault.Of(err).Class == fault.ClassTransient {
			return "", err
		}
		keys.waiting = cmp.Or(keys.waiting, err)
		return "", nil
	}
	want := func(alias garage.LocalAlias) { // Several entries may share a name, and so come to the same recorded alias.
		if !slices.Contains(keys.aliases, alias) {
			keys.aliases = append(keys.aliases, alias)
		}
	}
	for i, alias := range p.b.Spec.LocalAliases {
		id, err := resolve(fmt.Sprintf("spec.localAliases[%d].keyRef", i), kube.Ref{Namespace: p.b.Namespace, Name: alias.KeyRef})
		if err != nil {
			return nil, err
		}
		if id != "" {
			want(garage.LocalAlias{AccessKeyID: id, Alias: alias.Alias})
			continue
		}
		for _, recorded := range p.b.Status.ManagedLocalAliases { // A key that was retained, or whose cluster cannot be asked, still goes by it.
			if kept := (garage.LocalAlias{AccessKeyID: recorded.KeyID, Alias: alias.Alias}); records(kept)(recorded) && slices.Contains(p.localAliases(), kept) {
				want(kept)
				keys.names[recorded.KeyID] = cmp.Or(keys.names[recorded.KeyID], recorded.KeyName)
			}
		}
	}
	for i, entry := range inventory.BucketFacts(p.b).Permissions {
		id, err := resolve(fmt.Sprintf("spec.keyPermissions[%d].keyRef", i), entry.Key)
		if err != nil {
			return nil, err
		}
		if id != "" {
			keys.permissions = append(keys.permissions, permission{entry, id})
		}
	}
	return keys, nil
}

func (p *pass) readKey(ctx context.Context, field string, ref kube.Ref) (*v1beta1.GarageKey, error) {
	if err := p.grants.Check(ctx, field, p.reference(core.KindKey, ref)); err != nil {
		return nil, err
	}
	key, err := catalog.Key.Get(ctx, p.Env.Kube, ref)
	switch {
	case err != nil:
		return nil, err
	case key == nil || key.Deleting():
		return nil, fault.Waiting(reason.KeyNotReady, fmt.Sprintf("%s names GarageKey %s, which does not exist", field, ref), "create it, or remove the entry").For(core.KindKey, ref)
	case key.Object.Status.AccessKeyID == "":
		return nil, keyNotReady(ref)
	}
	same, err := p.SameGarage(ctx, p.site, p.b.Cluster(), key.Object.Cluster())
	if err != nil {
		return nil, fault.Waiting(reason.KeyNotReady, fmt.Sprintf("%s names GarageKey %s: %v", field, ref, err), "").For(core.KindKey, ref)
	}
	if !same {
		return nil, fault.Waiting(reason.OtherGarage, fmt.Sprintf("%s names GarageKey %s, which is in GarageCluster %s", field, ref, key.Object.Cluster()),
			"give both the same clusterRef")
	}
	return key.Object, nil
}

func keyNotReady(ref kube.Ref) error {
	return fault.Waiting(reason.KeyNotReady, fmt.Sprintf("waiting for GarageKey %s", ref), "").For(core.KindKey, ref)
}

// unmet returns what the bucket is waiting for, or nil once every key has at least the rights that the spec gives it.
func (k *namedKeys) unmet(have *garage.Bucket) error {
	for _, entry := range k.permissions {
		if plan.Without(entry.Access, rightsOf(have, entry.keyID)).Any() {
			return cmp.Or(k.waiting, keyNotReady(entry.Key))
		}
	}
	return k.waiting
}

func rightsOf(have *garage.Bucket, keyID string) v1beta1.Access {
	for _, key := range have.Keys {
		if key.AccessKeyID == keyID {
			return v1beta1.Access(key.Permissions)
		}
	}
	return v1beta1.Access{}
}
