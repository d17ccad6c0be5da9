package rlgateway.proxy;

import io.netty.util.NetUtil;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.Http1ServerConfig;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import rlgateway.proxy.upstream.Connector;
import rlgateway.rules.Causes;
import rlgateway.rules.settings.Address;
import rlgateway.rules.settings.Configuration;
import rlgateway.rules.settings.Listener;
import rlgateway.rules.settings.ServerLimits;

/** One worker's share of the listening sockets. */
final class Listeners {
    private static final int MAX_STREAMS = 128;
    private static final int STREAM_WINDOW = 128 * 1024;

    /** Resets in ten seconds. Browsers cancel some streams; more than this is a rapid-reset flood. */
    private static final int MAX_RESETS = 500;

    /** The method, two spaces and the protocol. */
    private static final int REQUEST_LINE_EXTRA = 64;

    private record Opened(HttpServer server, ListenerTls tls) {}

    private final List<Opened> servers = new ArrayList<>();

    /** Gives the addresses that are listened on, with their real ports. */
    Future<List<Address>> open(Vertx vertx, Configuration configuration, ProxyWorker worker) {
        List<Future<Address>> opened = new ArrayList<>();
        for (Listener listener : configuration.listeners()) {
            Address address = listener.address();
            ListenerTls tls = new ListenerTls();
            HttpServer server = vertx.createHttpServer(options(listener, configuration.limits(), tls))
                    .connectionHandler(
                            connection -> ClientConnection.of(connection).established(connection))
                    .requestHandler(worker::handle)
                    .invalidRequestHandler(worker::handle)
                    .exceptionHandler(worker::connectionFailed);
            servers.add(new Opened(server, tls));
            // Workers that give Vert.x the same negative number share one free port.
            int port = address.port() == 0 ? -servers.size() : address.port();
            opened.add(server.listen(port, address.host())
                    .map(bound -> new Address(address.host(), bound.actualPort()))
                    .recover(cause -> Future.failedFuture(
                            new IOException("cannot listen on " + address + ": " + Causes.plain(cause), cause))));
        }
        return Future.all(opened).map(all -> opened.stream().map(Future::result).toList());
    }

    /** For the decoder that each connection puts in the place of Vert.x's. */
    static Http1ServerConfig http1Limits(ServerLimits limits) {
        return new Http1ServerConfig()
                .setMaxInitialLineLength(limits.maxUriSize() + REQUEST_LINE_EXTRA)
                .setMaxHeaderSize(limits.maxHeaderSize())
                .setMaxChunkSize(Connector.CHUNK_SIZE);
    }

    private static HttpServerOptions options(Listener listener, ServerLimits limits, ListenerTls tls) {
        HttpServerOptions options = new HttpServerOptions()
                .setAcceptBacklog(NetUtil.SOMAXCONN)
                .setTcpKeepAlive(true)
                .setPerFrameWebSocketCompressionSupported(false)
                .setPerMessageWebSocketCompressionSupported(false)
                .setUseProxyProtocol(listener.proxyProtocol())
                // Twice our limits, so that it is we who refuse a request just beyond them, with a log line.
                .setInitialSettings(new Http2Settings()
                        .setMaxConcurrentStreams(MAX_STREAMS)
                        .setInitialWindowSize(STREAM_WINDOW)
                        .setMaxHeaderListSize(2L * (limits.maxHeaderSize() + limits.maxUriSize())))
                // Room for every stream's window, so that one request that waits holds up no other.
                .setHttp2ConnectionWindowSize(MAX_STREAMS * STREAM_WINDOW)
                .setHttp2RstFloodMaxRstFramePerWindow(MAX_RESETS)
                .setHttp2RstFloodWindowDuration(10);
        if (!listener.certificates().isEmpty()) {
            tls.offer(listener.certificates(), options);
        }
        return options;
    }

    /** Serves new connections with these certificates. The listeners themselves must be the same as before. */
    Future<Void> renewCertificates(Configuration configuration) {
        List<Future<Boolean>> renewed = new ArrayList<>();
        for (int at = 0; at < servers.size(); at++) {
            Listener listener = configuration.listeners().get(at);
            if (!listener.certificates().isEmpty()) {
                Opened opened = servers.get(at);
                renewed.add(opened.server.updateSSLOptions(
                        options(listener, configuration.limits(), opened.tls).getSslOptions()));
            }
        }
        return Future.all(renewed).mapEmpty();
    }

    Future<Void> close() {
        return Future.join(servers.stream().map(opened -> opened.server.close()).toList())
                .mapEmpty();
    }
}
