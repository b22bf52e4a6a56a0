package version

import "strings"

// DefaultImage returns the makers' image of the default version, pinned by its digest.
func DefaultImage() string {
	return "dxflrs/garage:v" + Default.String() + "@" + Default.release().digest
}

// OfImage returns the version of an image. A known digest tells it, and otherwise a tag such as v2.3.0 does.
func OfImage(image string) (Version, bool) {
	_, tag, digest := split(image)
	if known := find(func(r release) bool { return r.digest == digest }); digest != "" && known.digest != "" {
		return known.Version, true
	}
	return Reported(tag)
}

// InRepository returns the image of the same version in another repository.
// It drops a digest that stands beside a tag, since a copy of an image need not have the same one.
func InRepository(image, repository string) string {
	switch own, tag, digest := split(image); {
	case own == repository:
		return image
	case tag != "":
		return repository + ":" + tag
	case digest != "":
		return repository + "@" + digest
	}
	return repository
}

func split(image string) (repository, tag, digest string) {
	repository, digest, _ = strings.Cut(image, "@")
	// A colon before the last slash belongs to a registry's port.
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository, tag = repository[:colon], repository[colon+1:]
	}
	return repository, tag, digest
}
