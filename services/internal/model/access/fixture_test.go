package access_test

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// theID is the bucket that the tables are about. Its alias is "photos", and so is the name of its objects.
const theID = "b1"

// fact adds something to the world of a table's case.
type fact func(*access.World)

func worldOf(facts ...fact) access.World {
	w := access.World{
		Grants:  access.Grants{In: map[string][]access.Grant{}, Labels: map[string]labels.Set{}},
		Buckets: map[access.Name]access.Bucket{}, Stored: map[string]access.StoredBucket{}, Aliases: map[string]string{},
	}
	for _, add := range facts {
		add(&w)
	}
	return w
}

func photosOf(namespace string) access.Name { return access.Name{Namespace: namespace, Name: "photos"} }

func appOf(namespace string) access.Name { return access.Name{Namespace: namespace, Name: "app"} }

// grants lets the keys and buckets of one namespace refer to something in another.
func grants(in, from string, to v1beta1.GrantTo) fact {
	return func(w *access.World) {
		w.Grants.In[in] = append(w.Grants.In[in], access.Grant{
			Name: access.Name{Namespace: in, Name: from},
			From: []v1beta1.GrantFrom{{Kind: core.KindKey, Namespace: from}, {Kind: core.KindBucket, Namespace: from}},
			To:   []v1beta1.GrantTo{to},
		})
	}
}

func admitted(namespace string) fact {
	return grants(home, namespace, v1beta1.GrantTo{Kind: core.KindCluster})
}

func wholeCluster(namespace string) fact {
	return grants(home, namespace, v1beta1.GrantTo{Kind: core.KindCluster, BucketScope: v1beta1.ScopeCluster})
}

func sharesBuckets(in, with string) fact {
	return grants(in, with, v1beta1.GrantTo{Kind: core.KindBucket})
}

// stored puts the bucket into Garage, with the mark of each namespace's object.
func stored(markedBy ...string) fact {
	return func(w *access.World) {
		bucket := access.StoredBucket{ID: theID, Aliases: []string{"photos"}, Unused: len(markedBy) == 0}
		for _, namespace := range markedBy {
			bucket.Marks = append(bucket.Marks, access.NewMark(photosOf(namespace), "x"))
		}
		w.Stored[theID], w.Aliases["photos"] = bucket, theID
	}
}

func unlisted(w *access.World) { w.Stored[theID] = access.StoredBucket{ID: theID, Unlisted: true} }

// object adds a namespace's GarageBucket.
func object(namespace string, traits ...func(*access.Bucket)) fact {
	return func(w *access.World) {
		b := access.Bucket{Name: photosOf(namespace), Cluster: cluster, Alias: "photos"}
		for _, add := range traits {
			add(&b)
		}
		w.Buckets[b.Name] = b
	}
}

func claiming(b *access.Bucket)   { b.ID = theID }
func adopting(b *access.Bucket)   { b.Adopts = theID }
func stale(b *access.Bucket)      { b.Stale = true }
func unrecorded(b *access.Bucket) { b.Unrecorded = true }

func onFakeGarage(b *access.Bucket) {
	b.Cluster, b.OtherGarage = access.Name{Namespace: b.Name.Namespace, Name: fakeCluster}, true
}

func offeringTo(namespace string) func(*access.Bucket) {
	return func(b *access.Bucket) {
		b.Offers = append(b.Offers, access.Offer{Key: appOf(namespace), Access: read.access()})
	}
}

// ownedBy adds the bucket, and the object that made it.
func ownedBy(namespace string, traits ...func(*access.Bucket)) fact {
	return func(w *access.World) {
		stored(namespace)(w)
		object(namespace, append(traits, claiming)...)(w)
	}
}

func keyOf(namespace string, requests ...access.Request) access.Key {
	return access.Key{Name: appOf(namespace), Cluster: cluster, Requests: requests}
}

func withAllBuckets(key access.Key) access.Key {
	key.AllBuckets = new(read.access())
	return key
}

var (
	byID    = access.Request{ID: theID, Access: read.access()}
	byAlias = access.Request{Alias: "photos", Access: read.access()}
)

func byReference(namespace string) access.Request {
	return access.Request{Bucket: photosOf(namespace), Access: read.access()}
}

func reasonOf(refusal *fault.Fault) string {
	if refusal == nil {
		return ""
	}
	return refusal.Reason
}
