# docker build --target manager .   or   --target toolbox
# hack/image builds the same two images where there is no Docker.
FROM --platform=$BUILDPLATFORM docker.io/library/golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
COPY api api
COPY cmd cmd
COPY internal internal
ARG TARGETARCH
# gRPC's debug pages use templates, which keep the linker from dropping any unused method.
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOARCH=$TARGETARCH go build -tags grpcnotrace -trimpath -ldflags '-s -w' -o /out/ \
    ./cmd/manager ./cmd/reins-slack ./cmd/reins-step ./cmd/reins-tool ./cmd/reins-git

FROM docker.io/library/busybox:1.37-musl AS toolbox
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/reins-step /out/reins-tool /out/reins-git /reins/bin/
ENV PATH=/reins/bin:/bin:/usr/bin
USER 65532:65532

FROM scratch AS manager
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/manager /out/reins-slack /
USER 65532:65532
ENTRYPOINT ["/manager"]
