version: v2
clean: true
managed:
  enabled: true
  override:
    - file_option: go_package_prefix
      value: github.com/pitcrew/pitcrew/gen
plugins:
  - local: bin/tools/protoc-gen-go
    out: gen
    opt: paths=source_relative
  # Clients and handlers for connectrpc.com/connect.
  - local: bin/tools/protoc-gen-connect-go
    out: gen
    opt: paths=source_relative
  # The same for github.com/bufbuild/connect-go. One binary cannot link both.
  - local: bin/tools/protoc-gen-bufbuild-connect-go
    out: gen/bufbuild
    opt: paths=source_relative
