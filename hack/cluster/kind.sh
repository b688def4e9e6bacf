# shellcheck shell=bash
# The driver of hack/devcluster for hosts with Docker.

NODE=reins-control-plane

# A node image works only with the kind that it was built for. This pair has the Kubernetes of hack/tools.
NODE_IMAGE=kindest/node:v1.34.3@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48

kind() { go run sigs.k8s.io/kind@v0.31.0 "$@" --name reins >&2; }

is_running() { [ "$(docker inspect --format '{{.State.Running}}' $NODE 2>/dev/null)" = true ]; }

docker_says() { docker info --format "$1" 2>/dev/null; }
is_rootless() { [[ $(docker_says '{{.SecurityOptions}}') == *rootless* ]]; }
# Docker Desktop and Colima keep containers in a virtual machine, also on Linux and under WSL2.
is_virtual() { [ "$(uname)" != Linux ] || [[ $(docker_says '{{.OperatingSystem}}') == *"Docker Desktop"* ]]; }

check_host() {
  docker info >/dev/null 2>&1 || die "Docker does not answer, and the kind cluster in $STATE needs it"
  if is_rootless && [ "$(docker_says '{{.CgroupVersion}} {{.CPUShares}} {{.MemoryLimit}} {{.PidsLimit}}')" != "2 true true true" ]; then
    die "rootless Docker needs cgroup v2, with cpu, memory and pids delegated to your user: see https://kind.sigs.k8s.io/docs/user/rootless/"
  fi
}

create() {
  kind create cluster --image $NODE_IMAGE --config "$ROOT/hack/cluster/kind.yaml"
  docker exec $NODE crictl pull docker.io/library/busybox:1.35 >&2
}

destroy() {
  check_host
  kind delete cluster
}

# addresses says where pods find this host, and where a server on it must listen for them. The host has no route to pods.
addresses() {
  local host listen peer
  if is_virtual; then
    host=$(docker exec $NODE getent ahostsv4 host.docker.internal | awk '{ print $1; exit }') listen=127.0.0.1
  elif is_rootless; then
    # Its bridge is in a network namespace of its own, from which only the host's outer address can be reached.
    host=$(ip -4 route show default | sed -n '1s/.* dev \([^ ]*\).*/\1/p' | xargs ip -4 -o address show dev | sed -n '1s/.* inet \([0-9.]*\).*/\1/p')
    # Other machines reach that address too. A pod's connections are made by a process of this host, and so come from it.
    peer=$host
  else
    host=$(docker inspect --format '{{.NetworkSettings.Networks.kind.Gateway}}' $NODE)
  fi
  [ -n "$host" ] || die "found no address at which pods can reach this host"
  printf 'HOST_IP=%s\nLISTEN_IP=%s\nFORWARD_PORTS=true\nPEER_IP=%s\n' "$host" "${listen:-$host}" "${peer:-}"
}

load() { kind load image-archive "$1"; }

# image compiles on the host, in the place of the Dockerfile's first stage. That stage needs buildx, which Ubuntu's
# docker.io and Colima lack.
image() {
  local named id context=$ROOT/bin/images/linux
  named=reins.invalid/$1:$(chart_version)
  mkdir -p "$context/out"
  # shellcheck disable=SC2046 # One word for each program.
  GOOS=linux GOARCH=$(docker version --format '{{.Server.Arch}}') \
    go -C "$ROOT" build -tags grpcnotrace -ldflags '-s -w' -o "$context/out/" $(grep -o '\./cmd/[a-z-]*' "$ROOT/Dockerfile")
  {
    printf 'FROM docker.io/library/alpine:3.22 AS build\nCOPY out /out\n'
    awk '/^FROM / { stages++ } stages > 1' "$ROOT/Dockerfile"
  } >"$context/Dockerfile"
  id=$(BUILDX_NO_DEFAULT_ATTESTATIONS=1 docker build --quiet --target "$1" --tag "$named" "$context")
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
