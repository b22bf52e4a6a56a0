package validate

import (
	"net/netip"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/internal/optional"
)

// Bucket lists the faults of a bucket.
func Bucket(b *v1beta1.GarageBucket) field.ErrorList {
	var f faults
	f.clusterRef(spec.Child("clusterRef"), b.Spec.ClusterRef)
	f.bucketID(spec.Child("bucketId"), b.Spec.BucketID)
	f.globalAlias(b)
	f.localAliases(spec.Child("localAliases"), b.Spec.LocalAliases)
	f.keyPermissions(spec.Child("keyPermissions"), b)
	f.quotas(spec.Child("quotas"), optional.OrZero(b.Spec.Quotas))
	f.websiteExposure(b)
	f.lifecycle(spec.Child("lifecycle", "rules"), optional.OrZero(b.Spec.Lifecycle).Rules)
	f.cors(spec.Child("cors", "rules"), optional.OrZero(b.Spec.CORS).Rules)
	return f.list()
}

// BucketChange lists the faults of a write. The schema keeps clusterRef and bucketId from changing.
func BucketChange(old, next *v1beta1.GarageBucket) field.ErrorList {
	return field.ErrorList(introduced(Bucket, old, next))
}

// BucketWarnings lists the fields of a bucket that have no effect.
func BucketWarnings(b *v1beta1.GarageBucket) []string {
	var w warnings
	if q := optional.OrZero(b.Spec.Quotas); q.WarnAtPercent != nil && q.MaxSize == nil && q.MaxObjects == nil {
		w.add(spec.Child("quotas", "warnAtPercent"), "it has no effect without a quota; set maxSize or maxObjects")
	}
	if site := optional.OrZero(b.Spec.Website); !site.Enabled && site.ErrorDocument != "" {
		w.add(spec.Child("website", "errorDocument"), "it has no effect while the website is off; set enabled to true")
	}
	for i, rule := range optional.OrZero(b.Spec.CORS).Rules {
		for j, origin := range rule.AllowedOrigins {
			if origin != "*" && (strings.Contains(origin, "*") || strings.HasSuffix(origin, "/")) {
				w.add(spec.Child("cors", "rules").Index(i).Child("allowedOrigins").Index(j),
					"Garage compares origins whole, so %q may match nothing; list each as scheme://host, or use *", origin)
			}
		}
	}
	return w
}

func (f *faults) bucketID(at *field.Path, id string) {
	if id != "" && !hexID.MatchString(id) {
		f.invalid(at, id, "a bucket ID is 64 hex digits; copy the whole ID from `garage bucket info`")
	}
}

func (f *faults) globalAlias(b *v1beta1.GarageBucket) {
	if b.Spec.GlobalAlias != "" {
		f.alias(spec.Child("globalAlias"), b.Spec.GlobalAlias)
	} else if problem := aliasProblem(b.Name); problem != "" {
		f.required(spec.Child("globalAlias"), "the object's name %q cannot be the bucket's, as %s; set a name here",
			b.Name, problem)
	}
}

func (f *faults) alias(at *field.Path, alias string) {
	if problem := aliasProblem(alias); problem != "" {
		f.invalid(at, alias, "%s; choose another name", problem)
	}
}

var aliasPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]*[a-z0-9]$`)

func aliasProblem(alias string) string {
	_, notAddress := netip.ParseAddr(alias)
	switch {
	case len(alias) < 3 || len(alias) > 63:
		return "a bucket name has 3 to 63 characters"
	case !aliasPattern.MatchString(alias):
		return "a bucket name has only a-z, 0-9, dots and hyphens, with a letter or digit at each end"
	case notAddress == nil:
		return "a bucket name cannot be an IP address"
	case strings.Contains("."+alias, ".xn--"):
		return "no part of a bucket name can start with xn--"
	case strings.HasSuffix(alias, "-s3alias"):
		return "a bucket name cannot end in -s3alias"
	}
	return ""
}

func (f *faults) localAliases(at *field.Path, aliases []v1beta1.LocalAlias) {
	seen := sets.New[string]()
	for i, local := range aliases {
		f.name(at.Index(i).Child("keyRef"), local.KeyRef)
		f.alias(at.Index(i).Child("alias"), local.Alias)
		f.once(seen, at.Index(i), local.KeyRef+"/"+local.Alias, "remove one")
	}
}

func (f *faults) keyPermissions(at *field.Path, b *v1beta1.GarageBucket) {
	seen := sets.New[string]()
	for i, permission := range b.Spec.KeyPermissions {
		ref := at.Index(i).Child("keyRef")
		f.reference(ref, permission.KeyRef.Name, permission.KeyRef.Namespace)
		f.once(seen, ref, permission.KeyRef.From(b.Namespace).String(), "merge the two entries")
		f.access(at.Index(i), permission.Access)
	}
}

func (f *faults) access(at *field.Path, access v1beta1.Access) {
	if !access.Any() {
		f.required(at, "it grants nothing; set read, write or owner to true, or remove it")
	}
}

func (f *faults) quotas(at *field.Path, quotas *v1beta1.Quotas) {
	f.size(at.Child("maxSize"), quotas.MaxSize, 0)
	if n := ptr.Deref(quotas.MaxObjects, 0); n < 0 {
		f.invalid(at.Child("maxObjects"), n, "a quota cannot be negative; remove it for no limit")
	}
}
