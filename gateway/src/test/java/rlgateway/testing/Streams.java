package rlgateway.testing;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpConnectOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.HostAndPort;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** One HTTP/2 connection by prior knowledge. */
public final class Streams implements AutoCloseable {
    private static final HttpClientAgent CLIENT = Backend.VERTX.createHttpClient(new HttpClientOptions()
            .setProtocolVersion(HttpVersion.HTTP_2)
            .setHttp2ClearTextUpgrade(false)
            .setInitialSettings(new Http2Settings().setMaxHeaderListSize(1 << 20)));

    private final HttpClientConnection connection;

    public Streams(int port) {
        connection = await(CLIENT.connect(
                        new HttpConnectOptions().setHost("127.0.0.1").setPort(port))
                // Room for streams that a test leaves unread.
                .andThen(connected -> connected.result().setWindowSize(1 << 24).exceptionHandler(ignored -> {})));
    }

    public static <T> T await(Future<T> future) {
        return future.timeout(Await.DEADLINE.toSeconds(), TimeUnit.SECONDS).await();
    }

    public HttpClientConnection connection() {
        return connection;
    }

    /** A request that has yet to be written. Headers are whole lines. */
    public HttpClientRequest open(String method, String target, String... headers) {
        HttpClientRequest request = await(connection.request(
                new RequestOptions().setMethod(HttpMethod.valueOf(method)).setURI(target)));
        for (String line : headers) {
            String[] field = line.split(": ", 2);
            request.headers().add(field[0].toLowerCase(Locale.ROOT), field[1]);
        }
        return request.authority(HostAndPort.authority("gateway.test")).exceptionHandler(ignored -> {});
    }

    /** Call before the request is written. A response whose stream is reset is not complete. */
    public static Future<Response> responseTo(HttpClientRequest request) {
        return request.response().compose(response -> {
            Buffer body = Buffer.buffer();
            return response.handler(body::appendBuffer)
                    .exceptionHandler(ignored -> {})
                    .end()
                    .transform(end -> Future.succeededFuture(new Response(
                            response.statusCode(),
                            "",
                            response.headers(),
                            body.getBytes(),
                            response.trailers(),
                            end.succeeded())));
        });
    }

    public Response send(String method, String target, String body, String... headers) {
        HttpClientRequest request = open(method, target, headers);
        Future<Response> response = responseTo(request);
        if (body.isEmpty()) {
            request.end();
        } else {
            request.end(body);
        }
        return await(response);
    }

    public Response get(String target, String... headers) {
        return send("GET", target, "", headers);
    }

    @Override
    public void close() {
        connection.close();
    }
}
