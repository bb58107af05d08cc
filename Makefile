export CGO_ENABLED = 0
# Property tests draw the same cases every time. Give another seed to hunt.
export RAPID_SEED ?= 1
FUZZTIME ?= 5m

.PHONY: all example bench test test-stress test-race fuzz test-differential lint clean

all:
	go build -tags urfave_cli_no_docs -o bin/ ./cmd/...

example: all
	cd examples && ../bin/pig report.pig

test: all
	go test ./...

# Checks the memory bounds and the limits on large inputs. Needs 8 GB in TMPDIR.
test-stress: all
	go test -tags stress -timeout 1h -run Stress -v ./test

# Runs the tests with the commands built for the race detector too. Needs a C compiler.
test-race:
	CGO_ENABLED=1 GORACE='halt_on_error=1 atexit_sleep_ms=0' RAPID_CHECKS=$${RAPID_CHECKS:-25} go test -race -timeout 1h ./...

fuzz:
	test/fuzz $(FUZZTIME)

# Compares pig with Apache Pig on random scripts. Needs Maven and JDK 17.
test-differential: all
	oracle=$$(test/oracle/install) && go run ./test/differential -oracle "$$oracle" $(DIFFERENTIAL)

# Times the commands beside their peers. docs/performance.md lists what BENCH may hold.
bench: all
	go run ./bench $(BENCH)

lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet -tags stress ./...
	golangci-lint run
	ruff check .
	ruff format --check lib/python
	mypy --strict --cache-dir /dev/null lib/python

clean:
	rm -rf bin dist
