FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/bdsl ./cmd/bdsl && mkdir /out/policy /out/state

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/bdsl /usr/bin/bdsl
COPY --from=build /out/policy /policy
COPY --from=build --chown=65532:65532 /out/state /state
# SQLite has no /tmp here.
ENV BDSL_POLICY=/policy BDSL_STATE=/state SQLITE_TMPDIR=/state
USER 65532:65532
VOLUME /state
EXPOSE 8787
ENTRYPOINT ["bdsl"]
# Publish the port on the host's loopback only (-p 127.0.0.1:8787:8787), or replace --plaintext with TLS.
CMD ["serve", "--listen", "0.0.0.0:8787", "--plaintext", "--json"]
