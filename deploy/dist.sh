#!/bin/sh
# Builds the archives of a release, and their checksums. `make dist` sets the variables.
set -eu
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$DIST"

archives=
for platform in $PLATFORMS; do
  os=${platform%/*} arch=${platform#*/}
  name=pitcrew_${VERSION}_${os}_$arch
  mkdir -p "$stage/$name/deploy"
  # shellcheck disable=SC2086 # DIST_FLAGS is a list.
  GOOS=$os GOARCH=$arch go build $DIST_FLAGS -ldflags "-s -w $LDFLAGS" -o "$stage/$name/pitcrew" ./services/cmd/pitcrew
  cp -R LICENSE README.md docs "$stage/$name"
  cp -R deploy/chart deploy/examples "$stage/$name/deploy"
  tar -czf "$DIST/$name.tar.gz" -C "$stage" "$name"
  archives="$archives $name.tar.gz"
done

cd "$DIST"
sum="shasum -a 256"
if command -v sha256sum >/dev/null; then sum=sha256sum; fi
# shellcheck disable=SC2086 # Both are lists.
$sum $archives >"pitcrew_${VERSION}_checksums.txt"
cat "pitcrew_${VERSION}_checksums.txt"
