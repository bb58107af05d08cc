export CGO_ENABLED = 0

.PHONY: all example bench test test-differential lint clean

all:
	go build -tags urfave_cli_no_docs -o bin/ ./cmd/...

example: all
	cd examples && ../bin/pig report.pig

test: all
	go test ./...

# Compares pig with Apache Pig on random scripts. Needs Maven and JDK 17.
test-differential: all
	oracle=$$(test/oracle/install) && go run ./test/differential -oracle "$$oracle" $(DIFFERENTIAL)

# Times the commands beside their peers. docs/performance.md lists what BENCH may hold.
bench: all
	go run ./bench $(BENCH)

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	golangci-lint run
	ruff check .
	ruff format --check lib/python
	mypy --strict --cache-dir /dev/null lib/python

clean:
	rm -rf bin dist
