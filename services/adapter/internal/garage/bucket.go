package garage

import (
	"context"
	"time"
)

// ListLimit is where Garage silently cuts ListBuckets and ListKeys. A list this long proves no absence.
const ListLimit = 10_000

// Bucket is everything that Garage tells about a bucket.
type Bucket struct {
	ID            string    `json:"id"`
	Created       time.Time `json:"created"`
	GlobalAliases []string  `json:"globalAliases"`
	WebsiteAccess bool      `json:"websiteAccess"`
	WebsiteConfig *Website  `json:"websiteConfig"`
	// Keys omits a key that has a local alias for the bucket but never had a right on it.
	Keys   []BucketKey `json:"keys"`
	Quotas Quotas      `json:"quotas"`

	Objects                        int64 `json:"objects"`
	Bytes                          int64 `json:"bytes"`
	UnfinishedUploads              int64 `json:"unfinishedUploads"`
	UnfinishedMultipartUploads     int64 `json:"unfinishedMultipartUploads"`
	UnfinishedMultipartUploadParts int64 `json:"unfinishedMultipartUploadParts"`
	UnfinishedMultipartUploadBytes int64 `json:"unfinishedMultipartUploadBytes"`
}

func (b *Bucket) WellFormed() bool { return b.ID != "" }

// Website names the documents of a bucket that is served as a website.
type Website struct {
	IndexDocument string `json:"indexDocument,omitempty"`
	ErrorDocument string `json:"errorDocument,omitempty"`
}

// BucketKey is one key's rights on a bucket, and its own names for it.
type BucketKey struct {
	AccessKeyID  string      `json:"accessKeyId"`
	Name         string      `json:"name"`
	Permissions  Permissions `json:"permissions"`
	LocalAliases []string    `json:"bucketLocalAliases"`
}

// Permissions are a key's rights on a bucket. None implies another.
type Permissions struct {
	Read  bool `json:"read"`
	Write bool `json:"write"`
	Owner bool `json:"owner"`
}

// Quotas limit a bucket. Nil is no limit, and zero is a limit.
type Quotas struct {
	MaxSize    *int64 `json:"maxSize"`
	MaxObjects *int64 `json:"maxObjects"`
}

// ListedBucket is the little that ListBuckets tells. Only here do all local aliases show.
type ListedBucket struct {
	ID            string       `json:"id"`
	Created       time.Time    `json:"created"`
	GlobalAliases []string     `json:"globalAliases"`
	LocalAliases  []LocalAlias `json:"localAliases"`
}

// LocalAlias is a name for a bucket that only one key sees.
type LocalAlias struct {
	AccessKeyID string `json:"accessKeyId"`
	Alias       string `json:"alias"`
}

// NewBucket names a bucket to create. Both aliases are optional.
type NewBucket struct {
	GlobalAlias string         `json:"globalAlias,omitempty"`
	LocalAlias  *NewLocalAlias `json:"localAlias,omitempty"`
}

// NewLocalAlias is a new bucket's local alias, with the rights that its key gets.
type NewLocalAlias struct {
	AccessKeyID string      `json:"accessKeyId"`
	Alias       string      `json:"alias"`
	Allow       Permissions `json:"allow"`
}

// BucketUpdate changes a bucket's settings. A nil part is kept, and a given one is replaced whole.
type BucketUpdate struct {
	WebsiteAccess *WebsiteAccess `json:"websiteAccess,omitempty"`
	Quotas        *Quotas        `json:"quotas,omitempty"`
}

// WebsiteAccess turns hosting on, which needs IndexDocument, or off, which refuses both documents.
type WebsiteAccess struct {
	Enabled       bool   `json:"enabled"`
	IndexDocument string `json:"indexDocument,omitempty"`
	ErrorDocument string `json:"errorDocument,omitempty"`
}

// ListBuckets returns up to ListLimit buckets, in no stable order.
func (c *Client) ListBuckets(ctx context.Context) ([]ListedBucket, error) {
	return get[[]ListedBucket](ctx, c, "ListBuckets", nil)
}

// GetBucket returns the bucket with that whole id, or ErrNotFound.
func (c *Client) GetBucket(ctx context.Context, id string) (*Bucket, error) {
	return c.getBucket(ctx, "id", id)
}

// GetBucketByAlias returns the bucket that a global alias resolves to, or ErrNotFound.
func (c *Client) GetBucketByAlias(ctx context.Context, alias string) (*Bucket, error) {
	return c.getBucket(ctx, "globalAlias", alias)
}

func (c *Client) getBucket(ctx context.Context, name, value string) (*Bucket, error) {
	query, err := queryFor("GetBucketInfo", name, value)
	if err != nil {
		return nil, err
	}
	return get[*Bucket](ctx, c, "GetBucketInfo", query)
}

// CreateBucket makes a bucket, or returns ErrAliasTaken. Without an alias, each call makes one more.
func (c *Client) CreateBucket(ctx context.Context, bucket NewBucket) (*Bucket, error) {
	return post[*Bucket](ctx, c, "CreateBucket", nil, bucket)
}

// UpdateBucket changes a bucket's settings. It may be repeated.
func (c *Client) UpdateBucket(ctx context.Context, id string, update BucketUpdate) (*Bucket, error) {
	query, err := queryFor("UpdateBucket", "id", id)
	if err != nil {
		return nil, err
	}
	return post[*Bucket](ctx, c, "UpdateBucket", query, update)
}

// DeleteBucket deletes a bucket, or returns ErrBucketNotEmpty or ErrNotFound. Unfinished uploads do not stop it.
func (c *Client) DeleteBucket(ctx context.Context, id string) error {
	return c.delete(ctx, "DeleteBucket", id)
}

func (c *Client) delete(ctx context.Context, call, id string) error {
	query, err := queryFor(call, "id", id)
	if err != nil {
		return err
	}
	_, err = post[none](ctx, c, call, query, nil)
	return err
}

type aliasChange struct {
	BucketID    string `json:"bucketId"`
	GlobalAlias string `json:"globalAlias,omitempty"`
	AccessKeyID string `json:"accessKeyId,omitempty"`
	LocalAlias  string `json:"localAlias,omitempty"`
}

// AddGlobalAlias names a bucket for everyone, or returns ErrAliasTaken. It may be repeated.
func (c *Client) AddGlobalAlias(ctx context.Context, bucketID, alias string) (*Bucket, error) {
	return post[*Bucket](ctx, c, "AddBucketAlias", nil, aliasChange{BucketID: bucketID, GlobalAlias: alias})
}

// RemoveGlobalAlias takes a name from a bucket, or returns ErrAliasAbsent or ErrLastAlias.
func (c *Client) RemoveGlobalAlias(ctx context.Context, bucketID, alias string) (*Bucket, error) {
	return post[*Bucket](ctx, c, "RemoveBucketAlias", nil, aliasChange{BucketID: bucketID, GlobalAlias: alias})
}

// AddLocalAlias names a bucket for one key, or returns ErrAliasTaken. It may be repeated.
func (c *Client) AddLocalAlias(ctx context.Context, bucketID, keyID, alias string) (*Bucket, error) {
	return post[*Bucket](ctx, c, "AddBucketAlias", nil, aliasChange{
		BucketID: bucketID, AccessKeyID: keyID, LocalAlias: alias,
	})
}

// RemoveLocalAlias takes one key's name from a bucket, or returns ErrAliasAbsent or ErrLastAlias.
func (c *Client) RemoveLocalAlias(ctx context.Context, bucketID, keyID, alias string) (*Bucket, error) {
	return post[*Bucket](ctx, c, "RemoveBucketAlias", nil, aliasChange{
		BucketID: bucketID, AccessKeyID: keyID, LocalAlias: alias,
	})
}

type permissionChange struct {
	BucketID    string      `json:"bucketId"`
	AccessKeyID string      `json:"accessKeyId"`
	Permissions Permissions `json:"permissions"`
}

// Allow gives a key the rights that are true in rights, and leaves the others as they are.
func (c *Client) Allow(ctx context.Context, bucketID, keyID string, rights Permissions) (*Bucket, error) {
	return post[*Bucket](ctx, c, "AllowBucketKey", nil, permissionChange{bucketID, keyID, rights})
}

// Deny takes from a key the rights that are true in rights, and leaves the others as they are.
func (c *Client) Deny(ctx context.Context, bucketID, keyID string, rights Permissions) (*Bucket, error) {
	return post[*Bucket](ctx, c, "DenyBucketKey", nil, permissionChange{bucketID, keyID, rights})
}

// CleanupIncompleteUploads aborts a bucket's unfinished uploads that are older than age, and returns how many.
func (c *Client) CleanupIncompleteUploads(ctx context.Context, bucketID string, age time.Duration) (int64, error) {
	body := struct {
		BucketID      string `json:"bucketId"`
		OlderThanSecs int64  `json:"olderThanSecs"`
	}{bucketID, int64(age / time.Second)}
	reply, err := post[struct{ UploadsDeleted int64 }](ctx, c, "CleanupIncompleteUploads", nil, body)
	return reply.UploadsDeleted, err
}
