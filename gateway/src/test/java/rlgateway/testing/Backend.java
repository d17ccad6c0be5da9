package rlgateway.testing;

import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import rlgateway.app.VertxSettings;

/** An upstream that a test scripts. It speaks HTTP/1, h2c and WebSocket. */
public final class Backend implements AutoCloseable {
    /** For every test's servers and clients. */
    public static final Vertx VERTX =
            Vertx.vertx(VertxSettings.options().setEventLoopPoolSize(1).setUseDaemonThread(true));

    private final HttpServer server;
    private final AtomicInteger requests = new AtomicInteger();

    public Backend(HttpServerOptions options, Handler<HttpServerRequest> handler) {
        server = VERTX.createHttpServer(options)
                .exceptionHandler(ignored -> {})
                .requestHandler(request -> {
                    requests.incrementAndGet();
                    handler.handle(request);
                })
                .listen()
                .await();
    }

    public Backend(Handler<HttpServerRequest> handler) {
        this(options(), handler);
    }

    public static HttpServerOptions options() {
        return new HttpServerOptions()
                .setHost("127.0.0.1")
                .setPort(0)
                .setMaxHeaderSize(1 << 17)
                .setMaxInitialLineLength(1 << 17);
    }

    /** Answers with JSON that has the request's method, target, body, and headers by lower-case name. */
    public static void echo(HttpServerRequest request) {
        JsonObject headers = new JsonObject();
        request.headers()
                .names()
                .forEach(name -> headers.put(
                        name.toLowerCase(Locale.ROOT),
                        String.join("|", request.headers().getAll(name))));
        request.body()
                .onSuccess(body -> request.response()
                        .putHeader("Content-Type", "application/json")
                        .end(JsonObject.of(
                                        "method",
                                        request.method().name(),
                                        "target",
                                        request.uri(),
                                        "headers",
                                        headers,
                                        "body",
                                        body.toString())
                                .encode()));
    }

    public int port() {
        return server.actualPort();
    }

    public String url() {
        return "http://127.0.0.1:" + port();
    }

    /** How many requests have reached it. */
    public int requests() {
        return requests.get();
    }

    @Override
    public void close() {
        server.close().await();
    }
}
