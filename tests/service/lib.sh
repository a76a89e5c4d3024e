# shellcheck shell=bash
# What the scenarios share. They change the system, so .ci/slow/package runs them in a virtual machine.
set -Eeuo pipefail
[ -e old.deb ] || { echo "run .ci/slow/package instead" >&2 && exit 2; }
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND"; journalctl --no-pager -n 60 -u "trapchess*"' ERR

url=http://127.0.0.1:8642
# shellcheck disable=SC2034
config=/etc/trapchess/trapchess.toml

step() { echo "-- $* ($SECONDS s)"; }
show() { systemctl show --value -p "$2" "$1"; }
has() { grep -- "$1" >/dev/null; }
operator() { runuser -u tester -- sudo trapchess "$@"; }
is() { [ "$(show "$1" "$2")" = "$3" ]; }
runs_anew() { is "$1" ActiveState active && ! is "$1" MainPID "$2"; }
healthy() { operator status "$@" >/dev/null 2>&1; }
logged() { journalctl -u "$1" | has "$2"; }
warned() { journalctl -u "$1" -p warning | has "$2"; }
# The trap on errors ignores a command behind `!`.
fails() { if "$@"; then return 1; fi; }
reports() { operator status --json | has "$1"; }
no_root_files() { [ -z "$(find -H /var/lib/trapchess* -user root)" ]; }

eventually() {
    local deadline=$((SECONDS + 240))
    until "$@"; do
        [ $SECONDS -lt $deadline ] || return 1
        sleep 1
    done
}

# configure FILE ACCOUNT: points a bot at the built-in server, which stands in for Lichess.
configure() {
    sed -i "s|^#url = .*lichess.*|url = \"$url\"|; s|^#pace = .*|pace = false|; s|^#difficulty = .*|difficulty = 3|" "$1"
    operator token "$2" --bot >"$(dirname "$1")/token"
}

id tester >/dev/null 2>&1 || useradd --create-home tester
echo 'tester ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/tester
