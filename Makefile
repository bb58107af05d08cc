export CGO_ENABLED = 0
# Property tests draw the same cases every time. Give another seed to hunt.
export RAPID_SEED ?= 1
FUZZTIME ?= 5m
# The profile that guides the compiler. PGO=off builds sooner, and the commands run about 5% slower.
export PGO ?= bench/cpu.pgo

PREFIX ?= /usr/local
# The platforms of make dist, as in TARGETS=linux_amd64. The default is those of .goreleaser.yaml.
TARGETS ?=
VERSION = $(shell sed -n 's/^\tVersion *= "\(.*\)"/\1/p' lib/command/definition.go)
COMMANDS = $(addprefix bin/,$(notdir $(wildcard cmd/*)))

# Calls $(1) with each folder under PREFIX, the mode of its files, and the files.
define each_installed
$(call $(1),bin,755,$(COMMANDS))
$(call $(1),share/man/man1,644,$(wildcard man/*.1))
$(call $(1),share/man/man7,644,$(wildcard man/*.7))
$(call $(1),share/bash-completion/completions,644,$(wildcard completions/bash/*))
$(call $(1),share/zsh/site-functions,644,$(wildcard completions/zsh/*))
$(call $(1),share/fish/vendor_completions.d,644,$(wildcard completions/fish/*))
endef
copy = @mkdir -p "$(DESTDIR)$(PREFIX)/$(1)" && install -m $(2) $(3) "$(DESTDIR)$(PREFIX)/$(1)"
remove = @rm -f $(foreach file,$(notdir $(3)),"$(DESTDIR)$(PREFIX)/$(1)/$(file)")

.PHONY: all example install uninstall dist generate test-install bench pgo test test-cluster test-spark test-s3 test-interop test-java test-stress test-race test-race-all test-portable fuzz test-differential lint clean

all:
	go build -trimpath -pgo $(PGO) -ldflags '-s -w' -o bin/ ./cmd/...

example: all
	cd examples && ../bin/pig report.pig

# It builds only if a source has changed since make, so that sudo make install needs no Go.
install:
	@test -x bin/pig && test -z "$$(find cmd lib pig* go.mod -newer bin/pig)" || $(MAKE) all
	$(call each_installed,copy)
	@echo "installed in $(DESTDIR)$(PREFIX)"

uninstall:
	$(call each_installed,remove)

# Archives and .deb packages, in dist/. Needs GoReleaser 2.
dist:
	sed '$(if $(TARGETS),s/targets: .*/targets: [$(TARGETS)]/)' .goreleaser.yaml | VERSION=$(VERSION) goreleaser release --snapshot --clean --config -

# Man pages, completions and the tables in docs/, after a change to an option, a function or a page.
generate:
	go run ./tools/manual

# Proves that the last commit runs when it is installed. Needs Linux and GoReleaser 2.
test-install:
	test/install.sh

# go test's cache does not see the RAPID variables, so other cases must pass it by.
test: all
	go test $(if $(filter-out 1,$(RAPID_SEED))$(RAPID_CHECKS),-count=1) ./...

# Checks the memory bounds and the limits on large inputs. Needs 8 GB in TMPDIR. STRESS=-short leaves out the spills of 1.6 GB.
test-stress: all
	go test -tags stress -timeout 1h -run Stress -v ./test $(STRESS)

# These run the tests and the commands under the race detector, with released memory poisoned. They need a C compiler.
# test-race takes the operators and the engine, and test-race-all takes everything.
RACE_TEST = CGO_ENABLED=1 GORACE='halt_on_error=1 atexit_sleep_ms=0' go test -race -tags poison -timeout 1h
test-race:
	RAPID_CHECKS=$${RAPID_CHECKS:-5} $(RACE_TEST) ./pigfilter ./pigsort ./piggroup ./pigjoin ./lib/base/memory ./lib/engine/... ./lib/io/stream
	$(RACE_TEST) ./test -run Oneliners

test-race-all:
	RAPID_CHECKS=$${RAPID_CHECKS:-25} $(RACE_TEST) ./...

# Runs the tests with the commands built without their assembly, as on any processor but amd64 with AVX2.
# PORTABLE names the packages.
PORTABLE = ./...
test-portable:
	go test -tags purego $(PORTABLE)

fuzz:
	test/fuzz $(FUZZTIME)

# Compares pig with Apache Pig on random scripts. Needs Maven and JDK 17.
test-differential: all
	oracle=$$(test/oracle/install) && go run ./test/differential -oracle "$$oracle" $(DIFFERENTIAL)

# Times the commands beside their peers. docs/performance.md lists what BENCH may hold.
bench: all
	go run ./bench $(BENCH)

# Rewrites the profile that guides the compiler, from jobs that are not the benchmark's.
pgo:
	go build -tags cpuprofile -o bin/profiling/ ./cmd/...
	PIG_CPU_PROFILES=$$PWD/bin/profiling PATH=$$PWD/bin/profiling:$$PATH bench/train
	go tool pprof -proto -output bench/cpu.pgo bin/profiling/*.pprof
	rm -r bin/profiling

# Runs pig on real Hadoop, on loopback. Needs Maven and JDK 17. CLUSTER= runs every conformance case, not a sample.
CLUSTER = -short
test-cluster: all
	hadoop=$$(test/cluster/install) && CLUSTER_HADOOP=$$hadoop \
		go test -count=1 -timeout 60m -exec "$$PWD/test/cluster/isolate" ./test/cluster -v $(CLUSTER)

# Runs pig on a standalone Spark, on loopback. Needs Linux, pip, Maven and JDK 17. It takes CLUSTER= too.
test-spark: all
	spark=$$(test/spark/install) && cache=$$(test/java/install) && SPARK_HOME=$$spark JAVA_CACHE=$$cache \
		go test -count=1 -timeout 60m -exec "$$PWD/test/cluster/isolate $$PWD/test/spark/with-cluster" ./test/spark -v $(CLUSTER)

# Runs scripts and commands with jars. Needs Maven and JDK 17.
test-java: all
	cache=$$(test/java/install) && JAVA_CACHE=$$cache go test -tags java -count=1 -timeout 30m ./test/java ./test/retry

# Runs the tests of remote files against a real S3 server, on loopback. Needs SeaweedFS's weed.
test-s3: all
	weed=$$(command -v weed) && S3_TEST_WEED=$$weed go test -count=1 ./test/remote

# Exchanges files with the tools of test/interop/requirements.txt, which it installs into a cache folder. Spark needs a JDK 17.
INTEROP_PYTHON = $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pigpipe/interop
test-interop: all
	test -d "$(INTEROP_PYTHON)" || python3 -m venv "$(INTEROP_PYTHON)"
	"$(INTEROP_PYTHON)/bin/pip" install --quiet --no-compile -r test/interop/requirements.txt
	"$(INTEROP_PYTHON)/bin/python" -B -m pytest -q -p no:cacheprovider test/interop

lint: all
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet -tags stress,cpuprofile,java ./...
	golangci-lint run
	ruff check .
	ruff format --check lib/udf/python bench
	mypy --strict --cache-dir /dev/null lib/udf/python bench
	test/java/lint

clean:
	rm -rf bin dist
