#!/bin/bash
# Installs the last commit from a clone, from its archive and from its .deb, removes the clone,
# and has each pig run a script with none of the commands on the PATH.
# Needs Linux, git, goreleaser and dpkg-deb.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
	echo "install.sh: $*" >&2
	exit 1
}

# With the same flags as the release, every build here shares its compiled packages.
export GOFLAGS="${GOFLAGS:-} -trimpath" CGO_ENABLED=0
git -c advice.detachedHead=false clone --quiet "file://$root" clone
make -s -C clone install PREFIX="$work/make"
make -s -C clone install PREFIX=/usr DESTDIR="$work/staged"
[[ -x staged/usr/bin/pig ]] || fail "make install ignores DESTDIR"
make -s -C clone uninstall PREFIX=/usr DESTDIR="$work/staged"
[[ -z $(find staged -type f) ]] || fail "make uninstall leaves files behind"
(cd clone && GOBIN=$work/go/bin go install ./cmd/...)
make -s -C clone dist TARGETS="linux_$(go env GOARCH)"
mkdir archive
tar -xzf clone/dist/*.tar.gz -C archive --strip-components=1
dpkg-deb --extract clone/dist/*.deb deb
mv clone/examples examples
rm -rf clone

for prefix in archive deb/usr; do
	diff <(cd make && find . -type f | sort) \
		<(cd "$prefix" && find ./bin ./share -type f ! -path "*/doc/*" | sed s/vendor-completions/site-functions/ | sort) ||
		fail "$prefix does not hold what make install does"
done

# The PATH has the system's tools, but nothing of a pigpipe that is installed there.
mkdir tools
find /usr/bin/ /bin/ -maxdepth 1 ! -type d ! -name 'pig*' -exec ln -sf -t tools {} +
for prefix in make go archive deb/usr; do
	rows=$(cd examples && env -i PATH="$work/tools" HOME="$work" "$work/$prefix/bin/pig" report.pig)
	[[ $rows == $'(edge,2,90.0)\n(storage,2,20.0)' ]] || fail "$prefix/bin/pig printed: $rows"
	echo "ok	$prefix/bin/pig runs a script"
done
