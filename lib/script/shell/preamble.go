package shell

// The pieces of bash that come before the pipelines, each only if they need it.
// Every command here that bash does not have built in costs a small script a millisecond.

const setClock = `now=${PIG_NOW:-$(date +%s)000} # one CurrentTime() for all stages
`

const keepStdout = `exec 8>&1 # where System.out leads, since a stage's own output is rows
export PIG_STDOUT=8
`

// Bash can be kept from reporting a killed stage only by redirecting its own standard error.
// SIGINT is left out, since bash may outlive the Ctrl-C that stops its stages.
const failedFunction = `
# Bash would report a killed stage at length. So it is muted, and the stages write their messages to 9.
exec 9>&2
BASH_XTRACEFD=9

# failed STAGE...: end the script after a pipeline of these stages. One that was killed could not say so itself.
failed() {
  local statuses=("${PIPESTATUS[@]}") status worst=1 hint=
  for status in "${statuses[@]}"; do
    if ((status > 128 && status != 130)); then
      ((status != 137)) || hint=', as when the system runs out of memory'
      printf '%s: killed by SIG%s%s\n' "$1" "$(kill -l "$status")" "$hint" >&2
      exit 1
    fi
    ((status < worst)) || worst=$status
    shift
  done
  exit "$worst"
}
`

const cleanUp = `
# However the script ends, stop its stages and remove what is temporary or unfinished.
scratch=()
%sclean_up() {
  trap '' HUP INT TERM
  if kill %%1; then wait; fi 2>/dev/null
%s  if ((${#scratch[@]})); then rm -rf -- "${scratch[@]}"; fi
}
trap clean_up EXIT
`

const cleanUpDrafts = `  if ((${#drafts[@]})); then %s "${drafts[@]}" || :; fi
`

const nameClusterFolder = `work=%s/${tmp##*/}-$$-$RANDOM$RANDOM # the temporary folder on the cluster
drafts[0]=$work
`

// An output is made as HIDDEN/NAME and moved into its parent folder. That is one rename
// with every system's mv, and it fails rather than go inside a folder that a rival has just made.
const storeFunctions = `
# refuse_existing PATH PLACE: a STORE replaces nothing.
refuse_existing() {
  if [[ -e $1 || -L $1 ]]; then
    printf 'pig: %soutput %s already exists\n' "${2:+$2: }" "$1" >&2
    exit 1
  fi
}

# begin N PATH: make ${output[N]}, where PATH is written under a hidden name.
begin() {
  local near=$2
  [[ $near == /* ]] || near=./$near
  while near=${near%/*}; [[ ! -d $near/ ]]; do :; done
  local hidden=$near/.pig-${PIG_RUN-}$$-$1-$RANDOM
  scratch+=("$hidden")
  output[$1]=$hidden/${2##*/}
  mkdir -- "$hidden" "${output[$1]}"
}

# commit N PATH PLACE: give the finished output its name, unless that has been taken meanwhile.
commit() {
  local parent=. written=${output[$1]}
  [[ $2 != */* ]] || parent=${2%/*}
  [[ -d $parent/ ]] || mkdir -p -- "$parent"
  [[ ! -d $written ]] || : >"$written/_SUCCESS"
  refuse_existing "$2" "$3"
  mv -n -- "$written" "$parent/" || :
  if [[ -e $written ]]; then
    refuse_existing "$2" "$3"
    exit 1
  fi
}
`

const replaceFunction = `
# replace N PATH PLACE: commit in place of what is there, as -overwrite asks.
replace() {
  if [[ ! -e $2 && ! -L $2 ]]; then commit "$@"; return; fi
  : >"${output[$1]}/_SUCCESS"
  pig --line "$3" --replace "$2" -- "${output[$1]}" || exit 1
}
`

const makeTemporaryFolder = `
tmp=$(mktemp -d "${TMPDIR:-/tmp}/pig.${PIG_RUN-}XXXXXX")
scratch+=("$tmp")
`
