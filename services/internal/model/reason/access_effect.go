package reason

// More reasons of the section "Buckets, keys, tokens and grants".
var (
	BucketAdopted = access.add("BucketAdopted",
		"The object took its bucket through `spec.bucketId`, whether or not that field is still there.", "")
	ImportKeyRejected = access.add("ImportKeyRejected",
		"Garage does not take a pair of this form. Before 2.3 it takes only pairs like its own.",
		"Correct the source Secret, or upgrade Garage. The import is tried again.")
	SettingCannotWork = access.add("SettingCannotWork",
		"A CORS rule, a lifecycle rule or a website's document cannot do what it says. The other settings are in force.",
		"Correct the field that is named.")
	PreflightRefused = access.add("PreflightRefused",
		"Garage holds the CORS rules, but answers a preflight request in a way that a browser would not accept.",
		"Correct the rule that is named, or the proxy in front of S3.")
	WebAPIDisabled = access.add("WebAPIDisabled",
		"A bucket is a website, but its cluster serves none.", "Set the cluster's `webApi.enabled` to true.")
	WebsiteURLUnknown = access.add("WebsiteURLUnknown",
		"The Secret lacks the website's URL, because the bucket reports none.",
		"Turn on the bucket's `website`. On a handle, also state `webApi.rootDomain`.")
)
