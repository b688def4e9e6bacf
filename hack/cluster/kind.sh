# shellcheck shell=bash
# The driver of hack/devcluster for hosts with Docker.

NODE=reins-control-plane

kind() { go run sigs.k8s.io/kind@v0.33.0 "$@" --name reins >&2; }

is_running() { [ "$(docker inspect --format '{{.State.Running}}' $NODE 2>/dev/null)" = true ]; }

check_host() { docker info >/dev/null 2>&1 || die "Docker does not answer, and the kind cluster in $STATE needs it"; }

create() {
  kind create cluster --config "$ROOT/hack/cluster/kind.yaml"
  docker exec $NODE crictl pull docker.io/library/busybox:1.35 >&2
  route_to_pods 2>/dev/null || say "The host has no route to pods, which the alert tests need: that takes Linux, and root or sudo"
}

# The ranges are kind's defaults for pods and Services.
route_to_pods() {
  local address as_root=(env)
  [ "$EUID" = 0 ] || as_root=(sudo --non-interactive)
  address=$(docker inspect --format '{{.NetworkSettings.Networks.kind.IPAddress}}' $NODE)
  for range in 10.244.0.0/16 10.96.0.0/16; do
    [[ $(ip route show $range) == *"via $address "* ]] || "${as_root[@]}" ip route add $range via "$address" || return
  done
}

destroy() {
  check_host
  kind delete cluster
}

host_ip() {
  if [ "$(uname)" = Linux ]; then
    docker inspect --format '{{.NetworkSettings.Networks.kind.Gateway}}' $NODE
  else
    docker exec $NODE getent ahostsv4 host.docker.internal | awk '{ print $1; exit }'
  fi
}

load() { kind load image-archive "$1"; }

image() {
  local named id
  named=reins.invalid/$1:$(chart_version)
  id=$(docker build --quiet --provenance=false --target "$1" --tag "$named" "$ROOT")
  docker tag "$named" "reins.invalid/$1:${id:7:16}"
  kind load docker-image "$named" "reins.invalid/$1:${id:7:16}"
  echo "reins.invalid/$1:${id:7:16}"
}

kill_part() {
  if [ "$1" = kubelet ]; then
    docker exec $NODE systemctl restart kubelet
  else
    docker exec $NODE sh -c 'crictl stop --timeout 0 $(crictl ps --quiet --name kube-apiserver)' >/dev/null
  fi
}
