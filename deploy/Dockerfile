# Build from the repository's root: docker build -f deploy/Dockerfile .
FROM golang:1.26.8 AS build
ENV CGO_ENABLED=0
WORKDIR /src
COPY go.mod go.sum ./
RUN ["go", "mod", "download"]
COPY . .
ARG VERSION=dev
ENV GOFLAGS="'-ldflags=-s -w -X github.com/pitcrew/pitcrew/services/internal/runtime/version.stamp=$VERSION'"
RUN ["go", "build", "-buildvcs=false", "-o", "/out/", "./services/cmd/pitcrew", "./services/cmd/probe"]

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /
USER 65532:65532
ENTRYPOINT ["/pitcrew"]
