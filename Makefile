export CGO_ENABLED = 0

.PHONY: all test lint clean

all:
	go build -tags urfave_cli_no_docs -o bin/ ./cmd/...

test: all
	go test ./...

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	golangci-lint run

clean:
	rm -rf bin dist
