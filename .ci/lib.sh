# shellcheck shell=bash
# What the CI scripts share. Source it from the repository root.

# Toolchains and images that are worth keeping between runs.
# shellcheck disable=SC2034
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/trapchess-ci

# The commit of the last release, whose users main must not break.
RELEASE=040f30b

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# skip_part REASON: says, here and in the run's summary, that a part of this step did not run.
skip_part() {
    echo "SKIPPED in $0: $*" | tee -a "${SKIPPED:-/dev/null}" >&2
}

# skip REASON: the same for the rest of the step, which ends here.
skip() {
    skip_part "$@"
    exit 0
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need PACKAGE...: installs the Debian packages that are missing.
need() {
    local package missing=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} = 0 ] && return
    as_root apt-get -qq update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null
}

# These install a browser, unless its variable names one or the PATH has it.
need_chromium() {
    [ -n "${CHROMIUM:-}" ] || command -v chromium-headless-shell >/dev/null || need chromium-headless-shell
}

need_firefox() {
    [ -n "${FIREFOX:-}" ] || command -v firefox-esr >/dev/null || need firefox-esr
}

# Builds this checkout with optimisation, unless TRAPCHESS_BIN names a binary, and exports its path under that name.
release_binary() {
    if [ -z "${TRAPCHESS_BIN:-}" ]; then
        cargo build --release --locked
        TRAPCHESS_BIN=${CARGO_TARGET_DIR:-target}/release/trapchess
    fi
    TRAPCHESS_BIN=$(realpath "$TRAPCHESS_BIN")
    export TRAPCHESS_BIN
}

# ignored_tests COUNT CARGO-ARGUMENT... -- FILTER...: runs tests that are marked #[ignore], and prints their output.
# Fails unless exactly COUNT of them pass, since cargo succeeds when a filter matches nothing.
ignored_tests() {
    local output
    output=$(cargo test --locked "${@:2}" --ignored --show-output 2>&1) || fail "$(tail -n 60 <<<"$output")"
    grep -q "^test result: ok. $1 passed" <<<"$output" || fail "expected $1 tests to run: $(tail -n 5 <<<"$output")"
    echo "$output"
}

# Extracts the last release from our history, once, and exports the folder as RELEASED_SOURCE. Leave it unchanged.
released_source() {
    export RELEASED_SOURCE=$CACHE/release-$RELEASE/source
    [ -d "$RELEASED_SOURCE" ] && return
    git cat-file -e "$RELEASE^{commit}" 2>/dev/null || skip "this checkout's history lacks the release, $RELEASE"
    rm -rf "$RELEASED_SOURCE.part"
    mkdir -p "$RELEASED_SOURCE.part"
    git archive "$RELEASE" | tar -x -C "$RELEASED_SOURCE.part"
    mv "$RELEASED_SOURCE.part" "$RELEASED_SOURCE"
}

# Builds the last release, once, and exports its binary as RELEASED_BIN.
released_binary() {
    released_source
    export RELEASED_BIN=$CACHE/release-$RELEASE/trapchess
    [ -x "$RELEASED_BIN" ] && return
    local target=$CACHE/release-$RELEASE/target
    cargo build --quiet --release --locked --manifest-path "$RELEASED_SOURCE/Cargo.toml" --target-dir "$target"
    mv "$target/release/trapchess" "$RELEASED_BIN"
    rm -rf "$target"
}

# bootstrap_debian TARGET OPTION...: makes a minimal Debian 12 with mmdebstrap, from this machine's mirror.
bootstrap_debian() {
    # shellcheck disable=SC2016
    as_root mmdebstrap --quiet --variant=apt --aptopt='Acquire::Check-Valid-Until "false"' "${@:2}" bookworm "$1" \
        "$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)"
}

# holds CLAIM JQ-FILTER: the claim about the lines of JSON in $runs is true, or the step fails.
holds() {
    # shellcheck disable=SC2154
    jq --slurp --exit-status "$2" <<<"$runs" >/dev/null || fail "$1"
    echo "ok: $1"
}

# crates_in_binary TARGET: prints "NAME VERSION: LICENCE" for each crate that the binary is built from.
crates_in_binary() {
    cargo tree --locked --edges normal --target "$1" --prefix none --format '{p}: {l}' |
        sed -E 's/ \([^)]*\):/:/; s/ \(\*\)$//' | sort -u
}

# play_under COMMAND...: serves in a fresh folder with the binary that COMMAND runs, and plays a whole game.
play_under() (
    player=$PWD/tests/service/play.py
    folder=$(mktemp -d)
    cd "$folder" || exit
    printf 'difficulty = 2\nstate_dir = "state"\n[clock]\npace = false\n' >trapchess.toml
    "$@" serve --listen 127.0.0.1:0 >address 2>log &
    server=$!
    trap 'kill $server 2>/dev/null; wait; rm -rf "$folder"' EXIT
    until url=$(grep -osm 1 'http://127.0.0.1:[0-9]*' address); do
        kill -0 $server 2>/dev/null || fail "the server ended: $(cat log)"
        sleep 0.2
    done
    python3 "$player" "$url" "$("$@" token Visitor)" TrapBot || fail "no whole game; the log: $(cat log)"
)

# steps SCRIPT...: runs them all, and fails at the end if any did. What they skip is added to the file $SKIPPED.
steps() {
    local script start failed=()
    for script in "$@"; do
        echo "== $script"
        start=$SECONDS
        "$script" || failed+=("$script")
        echo "-- $script took $((SECONDS - start)) s"
    done
    [ ${#failed[@]} = 0 ] || fail "${failed[*]}$([ ! -s "$SKIPPED" ] || { echo && cat "$SKIPPED"; })"
}

# Prints the summary of a run in which nothing failed.
summary() {
    if [ -s "$SKIPPED" ]; then
        echo "The checks that ran passed in $SECONDS s, but not all of them ran:"
        cat "$SKIPPED"
    else
        echo "All checks passed in $SECONDS s, and none was skipped."
    fi
}
