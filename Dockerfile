FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /hooksim ./cmd/hooksim && mkdir /data

# There is no shell here, so --probe-cmd and hooks need an image of your own with this binary in it.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /hooksim /hooksim
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
WORKDIR /data
ENV HOOKSIM_LISTEN=0.0.0.0:8780
EXPOSE 8780
HEALTHCHECK --interval=5s --timeout=3s CMD ["/hooksim", "health"]
ENTRYPOINT ["/hooksim"]
CMD ["serve"]
