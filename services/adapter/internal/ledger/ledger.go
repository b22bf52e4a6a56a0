// Package ledger records the rights that rest on a grant, where no tenant can erase the record.
//
// A key's own status will not do: whoever may edit the key can take its finalizer off and delete it, and then nothing
// would say what to revoke when the grant goes. So each such key has a ConfigMap in Pitcrew's own namespace.
// The leading adapter is their only writer. It reads them once when it starts to lead, and needs no feed for them.
package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

const (
	// Label marks the ledger's ConfigMaps. Its value is the version of their format.
	Label   = "pitcrew.dev/key-record"
	version = "1"
	dataKey = "record.json"
)

// Record is what was given to the key of one GarageKey.
type Record struct {
	UID         types.UID `json:"uid"`
	Namespace   string    `json:"namespace"`
	Name        string    `json:"name"`
	AccessKeyID string    `json:"accessKeyId"`
	// OtherAccessKeyIDs holds the ids of the pairs that have the same rights during a rotation.
	OtherAccessKeyIDs []string `json:"otherAccessKeyIds,omitempty"`

	ClusterNamespace string `json:"clusterNamespace"`
	ClusterName      string `json:"clusterName"`

	// Buckets holds the ids of the buckets on which the key was given rights.
	Buckets    []string `json:"buckets,omitempty"`
	AllBuckets bool     `json:"allBuckets,omitempty"`
}

// Key returns the name of the GarageKey, which may no longer exist.
func (r Record) Key() kube.Ref { return kube.Ref{Namespace: r.Namespace, Name: r.Name} }

// Cluster returns the name of the key's GarageCluster.
func (r Record) Cluster() kube.Ref {
	return kube.Ref{Namespace: r.ClusterNamespace, Name: r.ClusterName}
}

// Given returns the record as the access model takes it.
func (r Record) Given() access.Given { return access.Given{Buckets: r.Buckets, All: r.AllBuckets} }

// Ledger is safe for concurrent use.
type Ledger struct {
	client    *kube.Client
	namespace string

	// loading is held alone while the records are read and shared by writes, so that no read misses a write.
	loading sync.RWMutex
	loaded  atomic.Bool
	mu      sync.RWMutex
	records map[types.UID]Record
}

// New returns a ledger that has not been read yet.
func New(client *kube.Client, namespace string) *Ledger {
	return &Ledger{client: client, namespace: namespace, records: map[types.UID]Record{}}
}

// Load reads the records, unless they are known to be up to date.
func (l *Ledger) Load(ctx context.Context) error {
	if l.loaded.Load() {
		return nil
	}
	l.loading.Lock()
	defer l.loading.Unlock()
	if l.loaded.Load() {
		return nil
	}
	stored, err := kube.ConfigMap.List(ctx, l.client, l.namespace, Label+"="+version)
	if err != nil {
		return err
	}
	records := map[types.UID]Record{}
	for _, live := range stored {
		var record Record
		if err := json.Unmarshal([]byte(live.Object.Data[dataKey]), &record); err != nil {
			return fmt.Errorf("ConfigMap %s is damaged (%w); restore it; or delete it, "+
				"after which a key in it that has no GarageKey keeps its rights for good", live.Ref(), err)
		}
		records[record.UID] = record
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.records = records
	l.loaded.Store(true)
	return nil
}

// Invalidate makes the next Load read the records again. Call it when leadership ends.
func (l *Ledger) Invalidate() { l.loaded.Store(false) }

// Select returns the loaded records that match, in order of UID.
func (l *Ledger) Select(match func(Record) bool) []Record {
	l.mu.RLock()
	defer l.mu.RUnlock()
	var found []Record
	for _, record := range l.records {
		if match(record) {
			found = append(found, record)
		}
	}
	slices.SortFunc(found, func(a, b Record) int { return cmp.Compare(a.UID, b.UID) })
	return found
}

// Get returns the loaded record of a GarageKey.
func (l *Ledger) Get(uid types.UID) (Record, bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	record, found := l.records[uid]
	return record, found
}

// Put stores a record, in place of any other with its UID.
func (l *Ledger) Put(ctx context.Context, record Record) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	name := l.nameOf(record.UID)
	return l.write(func() error {
		_, err := kube.ConfigMap.Apply(ctx, l.client, &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: name.Namespace, Name: name.Name, Labels: map[string]string{Label: version},
			},
			Data: map[string]string{dataKey: string(data)},
		})
		return err
	}, func() { l.records[record.UID] = record })
}

// Drop removes the record of a GarageKey, if it has one.
func (l *Ledger) Drop(ctx context.Context, uid types.UID) error {
	if _, found := l.Get(uid); !found {
		return nil
	}
	return l.write(func() error {
		stored, err := kube.ConfigMap.Get(ctx, l.client, l.nameOf(uid))
		if stored == nil {
			return err
		}
		return stored.Delete(ctx)
	}, func() { delete(l.records, uid) })
}

func (l *Ledger) write(store func() error, remember func()) error {
	l.loading.RLock()
	defer l.loading.RUnlock()
	if err := store(); err != nil {
		l.Invalidate() // The write may have taken effect all the same.
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	remember()
	return nil
}

func (l *Ledger) nameOf(uid types.UID) kube.Ref {
	return kube.Ref{Namespace: l.namespace, Name: "pitcrew-key-" + string(uid)}
}
