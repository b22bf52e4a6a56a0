package connection

import (
	"cmp"
	"context"
	"encoding/xml"
	"io"
	"net/http"
	"time"
)

// S3 is where a Garage serves S3. Any field may be empty, if it is neither stated nor found.
type S3 struct {
	// Public is the endpoint that applications are given.
	Public string
	// Direct is an endpoint that answered the adapter.
	Direct string
	Region string
}

// findS3 returns the S3 endpoints. It uses only an endpoint that the spec states or that has answered as Garage's S3.
func (r *Registry) findS3(ctx context.Context, t Target, managed bool) S3 {
	if managed {
		return S3{Public: t.StatedS3, Direct: t.NearbyS3, Region: t.StatedRegion}
	}
	for _, endpoint := range []string{t.StatedS3, t.NearbyS3} {
		if region := regionAt(ctx, r.HTTPFor(t), endpoint); region != "" {
			return S3{Public: cmp.Or(t.StatedS3, endpoint), Direct: endpoint, Region: region}
		}
	}
	return S3{Public: t.StatedS3, Region: t.StatedRegion}
}

// regionAt makes an anonymous request, which Garage refuses with an error that names its region.
func regionAt(ctx context.Context, client *http.Client, endpoint string) string {
	if endpoint == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint+"/", nil)
	if err != nil {
		return ""
	}
	response, err := client.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	var refusal struct {
		XMLName xml.Name `xml:"Error"`
		Region  string
	}
	if xml.NewDecoder(io.LimitReader(response.Body, 4096)).Decode(&refusal) != nil {
		return ""
	}
	return refusal.Region
}
