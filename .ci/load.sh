# shellcheck shell=bash
# What the load steps share.

. .ci/lib.sh
need jq
release_binary

# costs_no_more_than_the_release ARGUMENT...: under `lab load` with these arguments, CPU a move and memory are at
# most 10% above the last release's. Each figure is the best of five, taken in turns, since a shared machine's
# speed drifts.
costs_no_more_than_the_release() (
    local runs='' build figure ratio missed=()
    released_binary
    # Each is built with the profile that its packages use. Our release profile is meant to build quickly, and
    # makes more code, most of which an idle process has mapped.
    cargo build --quiet --profile dist --locked
    # Linux maps as much of a program as happens to be cached beside the pages that it uses, which depends on how
    # the file was written, by up to 2 MB. So both are read from the disk afresh, as after a boot. That takes
    # copies that no other process is running, in a folder that is not in memory, as /tmp may be.
    copies=$(mktemp -d "$CACHE/load-XXXX")
    trap 'rm -rf "$copies"' EXIT
    cp "${CARGO_TARGET_DIR:-target}/dist/trapchess" "$copies/ours"
    cp "$RELEASED_BIN" "$copies/released"
    for build in "$copies"/{ours,released}; do
        sync "$build"
        dd if="$build" iflag=nocache count=0 status=none
    done
    for _ in {1..5}; do
        for build in "$copies"/{ours,released}; do
            runs+=$("$TRAPCHESS_BIN" lab load "$@" --binary "$build" --json)$'\n'
        done
    done
    for figure in cpu_per_move_ms idle_mb peak_mb; do
        read -r ours released ratio < <(jq --slurp --raw-output --arg figure $figure '
            def best(turn): [.[range(turn; length; 2)][$figure]] | min;
            "\(best(0)) \(best(1)) \(100 * best(0) / best(1) | ceil)"' <<<"$runs")
        LC_ALL=C printf "%s: %.3f against the release's %.3f, %d%%\n" $figure "$ours" "$released" "$ratio"
        [ "$ratio" -le 110 ] || missed+=("$figure")
    done
    [ ${#missed[@]} = 0 ] || fail "over 110% of the release: ${missed[*]}"
)
