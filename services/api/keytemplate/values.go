package keytemplate

import (
	"net/url"
)

// Values are what a template can use. An empty one is not known, and a template that uses it fails.
type Values struct {
	AccessKeyID, SecretAccessKey string
	// Endpoint and PublicEndpoint are URLs of the S3 API.
	Endpoint, PublicEndpoint string
	Region                   string
	// Bucket is the name of the key's one bucket. Buckets holds the names of all, and may be empty.
	Bucket  string
	Buckets []string
	// Sources holds those entries of other Secrets that exist and may be read.
	Sources map[Source]string
}

// dot is what a template sees. It has methods and no fields, so that a value which is not known can be an error.
type dot struct{ run *run }

// String keeps {{ . }} from printing anything of use.
func (dot) String() string { return "" }

func (d dot) AccessKeyID() string     { return d.run.values.AccessKeyID }
func (d dot) SecretAccessKey() string { return d.run.values.SecretAccessKey }
func (d dot) Buckets() []string       { return d.run.values.Buckets }

func (d dot) Endpoint() (string, error) {
	return known(d.run.values.Endpoint, "the endpoint is not known; set spec.connectTo.s3Endpoint on the GarageCluster, "+
		"or with usePublicEndpoint its spec.s3Api.publicEndpoint")
}

func (d dot) PublicEndpoint() (string, error) {
	return known(d.run.values.PublicEndpoint, "the cluster has no public address; set its spec.s3Api.publicEndpoint")
}

func (d dot) Region() (string, error) {
	return known(d.run.values.Region, "the region is not known; set spec.s3Api.region on the GarageCluster")
}

func (d dot) Bucket() (string, error) {
	return known(d.run.values.Bucket, "the key does not have exactly one bucket; give it one, or write the name out")
}

func (d dot) Host() (string, error) {
	endpoint, err := d.endpointURL()
	return endpoint.Host, err
}

func (d dot) Scheme() (string, error) {
	endpoint, err := d.endpointURL()
	return endpoint.Scheme, err
}

func (d dot) endpointURL() (url.URL, error) {
	text, err := d.Endpoint()
	if err != nil {
		return url.URL{}, err
	}
	endpoint, err := url.Parse(text)
	if err != nil {
		return url.URL{}, err
	}
	return *endpoint, nil
}

func known(value string, otherwise refusal) (string, error) {
	if value == "" {
		return "", otherwise
	}
	return value, nil
}
