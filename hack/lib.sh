# shellcheck shell=bash
# Sourced by the scripts in this folder.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Outside the checkout, so that every clone finds the same tools and the running cluster.
CACHE=${REINS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/reins}
export PATH=$ROOT/bin:$PATH CGO_ENABLED=0

say() { echo "==> $*" >&2; }
die() { echo "error: $*" >&2; exit 1; }
has() { command -v "$1" >/dev/null; }

# wait_for WHAT COMMAND... retries COMMAND for up to three minutes.
wait_for() {
  local what=$1 deadline=$((SECONDS + 180))
  shift
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || die "timed out waiting for $what"
    sleep 0.2
  done
}

# lock NAME waits for other runs that took the same name, and holds until this shell ends.
lock() {
  mkdir -p "$CACHE"
  exec 9>"$CACHE/$1.lock"
  if has flock; then flock 9; fi
}

# detach LOG COMMAND... starts a daemon. It inherits no descriptor, or it would hold its callers' locks for ever.
detach() {
  local log=$1
  shift
  (
    for fd in /dev/fd/*; do
      fd=${fd##*/}
      ((fd <= 2)) || eval "exec $fd>&-"
    done
    if has setsid; then exec setsid "$@"; fi
    exec nohup "$@"
  ) </dev/null >"$log" 2>&1 &
}

chart_version() { sed -n 's/^appVersion: *"\(.*\)"/\1/p' "$ROOT/charts/reins/Chart.yaml"; }

# render [HELM FLAGS] prints a whole install.
render() { helm template reins "$ROOT/charts/reins" --namespace reins-system --set createNamespace=true "$@"; }
