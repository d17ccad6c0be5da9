package rlgateway.proxy.upstream;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpConnectOptions;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.SocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import rlgateway.proxy.loop.Flushes;
import rlgateway.proxy.loop.VertxInternals;
import rlgateway.rules.Upstream;

/** Opens connections to upstream servers from one worker. */
public final class Connector {
    /** Larger reads mean fewer, larger writes to the client; beyond this they gain nothing. */
    public static final int CHUNK_SIZE = 64 * 1024;

    /** Streams on one HTTP/2 connection, unless its server allows fewer. */
    static final int MAX_STREAMS = 100;

    static final int STREAM_WINDOW = 256 * 1024;
    private static final int MAX_RESPONSE_HEAD = 128 * 1024;

    /** Ours fires first, and says why; Vert.x's then frees the socket, which it would keep for a minute. */
    private static final int TIMEOUT_MARGIN_MILLIS = 250;

    /** Vert.x sets these for a whole client. */
    private record Kind(boolean multiplexed, long connectTimeoutMillis) {}

    private final Vertx vertx;
    private final Flushes flushes;
    private final Map<Kind, HttpClientAgent> clients = new HashMap<>();

    public Connector(Vertx vertx, Flushes flushes) {
        this.flushes = flushes;
        this.vertx = vertx;
    }

    private HttpClientAgent newClient(Kind kind) {
        int timeout = (int) Math.min(kind.connectTimeoutMillis + TIMEOUT_MARGIN_MILLIS, Integer.MAX_VALUE);
        HttpClientOptions options = new HttpClientOptions()
                .setConnectTimeout(timeout)
                .setMaxChunkSize(CHUNK_SIZE)
                .setMaxHeaderSize(MAX_RESPONSE_HEAD)
                .setForceSni(true)
                .setTcpKeepAlive(true);
        if (kind.multiplexed) {
            options.setProtocolVersion(HttpVersion.HTTP_2)
                    .setHttp2ClearTextUpgrade(false)
                    .setUseAlpn(true)
                    .setInitialSettings(new Http2Settings()
                            .setPushEnabled(false)
                            .setInitialWindowSize(STREAM_WINDOW)
                            .setMaxHeaderListSize(MAX_RESPONSE_HEAD));
        }
        return vertx.createHttpClient(options);
    }

    private HttpClientAgent client(Upstream upstream, boolean multiplexed) {
        return clients.computeIfAbsent(
                new Kind(multiplexed, upstream.connectTimeout().toMillis()), this::newClient);
    }

    /** Makes the clients that this upstream needs, so that its first request does not wait for their classes. */
    void prepare(Upstream upstream) {
        upstream.servers().forEach(server -> client(upstream, server.protocol() == Upstream.Protocol.H2C));
    }

    /** Fails with a {@link TimeoutException} if connecting and any handshake take longer than the upstream allows. */
    Future<HttpClientConnection> connect(Upstream upstream, Endpoint endpoint, boolean multiplexed) {
        long timeout = upstream.connectTimeout().toMillis();
        HttpConnectOptions options = new HttpConnectOptions()
                .setServer(SocketAddress.inetSocketAddress(endpoint.address()))
                .setHost(Objects.requireNonNullElse(
                        upstream.sni(), endpoint.server().host()))
                .setPort(endpoint.server().port());
        if (endpoint.server().protocol() == Upstream.Protocol.HTTPS) {
            options.setSsl(true).setSslOptions(tls(upstream, multiplexed));
        }
        Future<HttpClientConnection> connecting =
                client(upstream, multiplexed).connect(options).map(this::prepared);
        return connecting
                .timeout(timeout, TimeUnit.MILLISECONDS)
                .onFailure(late -> connecting.onSuccess(HttpConnection::close));
    }

    private static ClientSSLOptions tls(Upstream upstream, boolean multiplexed) {
        ClientSSLOptions tls = new ClientSSLOptions()
                .setHostnameVerificationAlgorithm("HTTPS")
                .setUseAlpn(multiplexed)
                .setSslHandshakeTimeout(upstream.connectTimeout().toMillis() + TIMEOUT_MARGIN_MILLIS)
                .setSslHandshakeTimeoutUnit(TimeUnit.MILLISECONDS);
        String ca = upstream.caPem();
        return ca == null ? tls : tls.setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(ca)));
    }

    private HttpClientConnection prepared(HttpClientConnection connection) {
        flushes.defer(VertxInternals.channel(connection));
        // A failure reaches the request that it concerns; without a handler Vert.x would log it as well.
        connection.exceptionHandler(ignored -> {});
        if (connection.protocolVersion() == HttpVersion.HTTP_2) {
            // Room for every stream's window, so that one stalled client holds up no other.
            connection.setWindowSize(MAX_STREAMS * STREAM_WINDOW);
        } else {
            VertxInternals.channel(connection)
                    .pipeline()
                    .addBefore(VertxInternals.CONNECTION_HANDLER, null, new ResponseFilter());
        }
        return connection;
    }
}
