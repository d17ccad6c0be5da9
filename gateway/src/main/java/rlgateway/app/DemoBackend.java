package rlgateway.app;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import java.util.Objects;
import rlgateway.rules.settings.Address;

/** The small service that the demo protects. It takes {@code ?ms=N} milliseconds to answer. */
final class DemoBackend implements AutoCloseable {
    private static final int MAX_DELAY_MILLIS = 10_000;

    private final Vertx vertx = Vertx.vertx(VertxSettings.options().setEventLoopPoolSize(1));
    private final HttpServer server = vertx.createHttpServer()
            .requestHandler(this::answer)
            .listen(0, "127.0.0.1")
            .await();

    String url() {
        return "http://127.0.0.1:" + server.actualPort();
    }

    /** Sends made-up clients to the gateway until this closes. */
    void sendTraffic(Address gateway) {
        DemoTraffic.start(vertx, gateway);
    }

    private void answer(HttpServerRequest request) {
        String query = Objects.requireNonNullElse(request.query(), "");
        int delay =
                query.matches("ms=[0-9]{1,5}") ? Math.min(Integer.parseInt(query.substring(3)), MAX_DELAY_MILLIS) : 0;
        vertx.setTimer(
                Math.max(1, delay),
                timer -> request.response()
                        .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain")
                        .end("Hello from the backend.\n"));
    }

    @Override
    public void close() {
        vertx.close().await();
    }
}
