# The image of joe-mcp: the program, root certificates, and a folder for its store.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /joe-mcp ./cmd/joe-mcp \
 && mkdir -p /folders/data /folders/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /folders/ /
COPY --from=build /joe-mcp /
USER 65532:65532
WORKDIR /data
VOLUME /data
ENV JOINERY_LISTEN=:8765
EXPOSE 8765
ENTRYPOINT ["/joe-mcp"]
CMD ["serve"]
