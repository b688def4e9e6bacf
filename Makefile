# Each target installs the tools that it needs. docs/contributing.md describes them.
SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DEFAULT_GOAL := help
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory

export CGO_ENABLED := 0
export PATH := $(CURDIR)/bin:$(PATH)
# Set here, and never inherited, so that no target can reach a cluster of yours.
export KUBECONFIG := $(CURDIR)/bin/kubeconfig
export KUBEBUILDER_ASSETS := $(CURDIR)/bin
# Its entries name files by their full path, so checkouts cannot share it.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache

CHAOS_STEPS ?= 500
FUZZTIME ?= 20s
VERSION ?= $(shell sed -n 's/^version: //p' charts/reins/Chart.yaml)
PUBLISHED = $(or $(REGISTRY),$(error set REGISTRY, such as registry.example.com/reins))

.PHONY: help dev-up dev-down cli demo generate lint test test-unit test-oldest test-e2e test-install test-upgrade test-models chaos scale fuzz bench eval images dist

help: ## List the targets
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' Makefile | expand -t 14

dev-up: ## Start the local cluster and deploy Reins there; safe to run again
	@hack/devcluster up
	@$(MAKE) cli
	@hack/deploy

dev-down: ## Remove the local cluster
	@hack/local-model stop
	@hack/devcluster down

cli: ## Build bin/kubectl-reins
	@echo '==> Building kubectl-reins; the first build of everything takes some minutes' >&2
	@go build -ldflags '-s -w' -o bin/ ./cmd/kubectl-reins

demo: dev-up ## Have an agent investigate a broken service
	@examples/demo/run

generate: ## Rewrite deep copies, CRDs, the manager's role, install.yaml and docs/api.md
	@hack/generate

lint: ## Check the Go code, the shell scripts and the workflows
	@hack/tools golangci-lint actionlint shellcheck
	git grep -lE '^#!.*\b(ba)?sh$$|^# shellcheck shell=' -- ':!*.go' ':!*.md' | xargs bin/shellcheck --external-sources
	bin/actionlint
	bin/golangci-lint run

test: test-unit test-e2e test-install ## Run every test suite, and a short chaos run
	@$(MAKE) --assume-old=dev-up chaos CHAOS_STEPS=40

test-unit: ## Run the tests that need no cluster
	@hack/tools envtest helm e2e
	go test $$(go list ./... | grep -vE '/test/(e2e|install|upgrade|models|chaos|scale)$$')

test-oldest: ## Test the CRDs, policies, controllers and plugin on the oldest API server that the chart allows
	@hack/tools oldest helm
	TEST_ASSET_KUBE_APISERVER=$(CURDIR)/bin/oldest/kube-apiserver go test -count=1 -p=1 ./api/... ./internal/people/{cli,desk} ./internal/manager/{controller,trust}

test-e2e: dev-up ## Run the end-to-end suite; ARGS go to Ginkgo
	@hack/tools e2e
	go tool ginkgo --procs=4 --timeout=15m $(ARGS) ./test/e2e

test-install: dev-up ## Install from the chart and from a clone, then restore the dev install
	go test -count=1 -timeout=10m ./test/install

test-upgrade: dev-up ## Upgrade from the released commit, which must be in the Git history, with tasks under way
	go test -count=1 -timeout=20m ./test/upgrade

test-models: ## Test the provider against real llama.cpp and Ollama servers
	@hack/tools ollama
	LLAMA_SERVER=$$(hack/llama server) GGUF=$$(hack/llama model $(or $(LOCAL_MODEL),HuggingFaceTB/SmolLM3-3B)) go test -count=1 -timeout=30m -v ./test/models

chaos: dev-up ## Run CHAOS_STEPS steps under faults chosen by CHAOS_SEED
	CHAOS_STEPS=$(CHAOS_STEPS) go test -count=1 -timeout=60m -v ./test/chaos

scale: ## Run many tasks on simulated nodes
	@hack/tools envtest
	go test -count=1 -timeout=60m -v ./test/scale

fuzz: ## Run each fuzz target for FUZZTIME
	@hack/fuzz $(FUZZTIME)

bench: dev-up ## Time Reins beside the cluster's floor; ARGS go to test/bench
	@hack/tools e2e
	go run ./test/bench $(ARGS)

eval: dev-up ## Score a model on the scenarios; ARGS go to test/eval
	@model=$$(hack/local-model start); eval "$$model"; go run ./test/eval $(ARGS)

images: ## Push amd64 and arm64 images to REGISTRY, with Docker
	for image in manager toolbox; do \
	  docker buildx build --push --platform linux/amd64,linux/arm64 --target $$image --tag $(PUBLISHED)/$$image:$(VERSION) .; \
	done

dist: ## Write the packaged chart and install.yaml for REGISTRY's images to dist/
	@hack/package $(PUBLISHED) $(VERSION) dist
