package rlgateway.app.admin;

import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.LinkedHashSet;
import java.util.Set;
import rlgateway.rules.Causes;
import rlgateway.rules.settings.Address;

/** The admin port's listener. It has a Vert.x of its own, so that nothing it does takes a worker's time. */
public final class AdminServer implements AutoCloseable {
    /** So that this port cannot use up the descriptors that clients need. */
    private static final int MAX_CONNECTIONS = 64;
    /** Longer than the usual time between scrapes. */
    private static final int IDLE_SECONDS = 90;

    private final Vertx vertx;
    private final AdminPaths paths;
    private final Set<HttpConnection> connections = new LinkedHashSet<>();
    private final Address address;

    /**
     * Listens before it returns.
     *
     * @throws IOException with a message for the operator
     */
    public AdminServer(Address listen, Administered gateway, Instruments instruments, VertxOptions options)
            throws IOException {
        InetSocketAddress socket = resolve(listen);
        vertx = Vertx.vertx(options.setEventLoopPoolSize(1).setWorkerPoolSize(2));
        paths = new AdminPaths(vertx, gateway, instruments, socket.getAddress().isLoopbackAddress());
        AsyncResult<HttpServer> bound = vertx.createHttpServer(
                        new HttpServerOptions().setHttp2ClearTextEnabled(false).setIdleTimeout(IDLE_SECONDS))
                .connectionHandler(this::accept)
                .exceptionHandler(peersFault -> {})
                .requestHandler(paths.router())
                .listen(SocketAddress.inetSocketAddress(socket))
                .transform(Future::succeededFuture)
                .await();
        if (bound.failed()) {
            vertx.close().await();
            throw cannotListen(listen, bound.cause());
        }
        address = new Address(listen.host(), bound.result().actualPort());
    }

    private static InetSocketAddress resolve(Address listen) throws IOException {
        try {
            return new InetSocketAddress(InetAddress.getByName(listen.host()), listen.port());
        } catch (UnknownHostException failure) {
            throw cannotListen(listen, failure);
        }
    }

    private static IOException cannotListen(Address listen, Throwable cause) {
        return new IOException("admin.listen: cannot listen on " + listen + ": " + Causes.plain(cause), cause);
    }

    /** The oldest gives way, so that idle connections never keep a liveness probe out. */
    private void accept(HttpConnection connection) {
        if (connections.size() >= MAX_CONNECTIONS) {
            HttpConnection oldest = connections.iterator().next();
            connections.remove(oldest);
            oldest.close();
        }
        connections.add(connection);
        connection.closeHandler(closed -> connections.remove(connection));
    }

    /** With the port that was taken. */
    public Address address() {
        return address;
    }

    @Override
    public void close() {
        vertx.close().await();
        paths.close();
    }
}
