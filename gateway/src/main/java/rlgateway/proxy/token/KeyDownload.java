package rlgateway.proxy.token;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.SocketAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Iterator;
import java.util.concurrent.TimeUnit;
import rlgateway.client.dns.DnsResolver;
import rlgateway.client.dns.ResolverSettings;

/** Gets the document at {@code jwks-url}, within bounds of time and size. It follows no redirect. */
final class KeyDownload {
    private static final int MAX_BYTES = 1 << 20;
    private static final int CONNECT_MILLIS = 2_000;
    private static final int RESPONSE_MILLIS = 5_000;

    private final Context context;
    private final URI url;
    private final DnsResolver resolver;
    private final HttpClientAgent client;

    KeyDownload(Context context, URI url, ResolverSettings resolverSettings) {
        this.context = context;
        this.url = url;
        this.resolver = new DnsResolver(resolverSettings);
        this.client = context.owner()
                .createHttpClient(new HttpClientOptions()
                        .setKeepAlive(false)
                        .setConnectTimeout(CONNECT_MILLIS)
                        .setMaxHeaderSize(32 * 1024));
    }

    /** Call it on the context. */
    Future<String> get() {
        String host = url.getHost().replaceAll("[\\[\\]]", "");
        return Future.fromCompletionStage(resolver.addresses(host), context)
                .compose(answer -> connect(host, answer.value().iterator()))
                .compose(request -> request.send()
                        .compose(KeyDownload::body)
                        .timeout(RESPONSE_MILLIS, TimeUnit.MILLISECONDS)
                        .onComplete(ended -> request.connection().close()));
    }

    private Future<HttpClientRequest> connect(String host, Iterator<InetAddress> addresses) {
        boolean tls = "https".equalsIgnoreCase(url.getScheme());
        int port = url.getPort() >= 0 ? url.getPort() : tls ? 443 : 80;
        String path = url.getRawPath().isEmpty() ? "/" : url.getRawPath();
        RequestOptions options = new RequestOptions()
                .setServer(SocketAddress.inetSocketAddress(new InetSocketAddress(addresses.next(), port)))
                .setSsl(tls)
                .setHost(host)
                .setPort(port)
                .setURI(url.getRawQuery() == null ? path : path + "?" + url.getRawQuery())
                .putHeader("Accept", "application/json")
                .putHeader("User-Agent", "rl-gateway");
        return client.request(options)
                .recover(failure -> addresses.hasNext() ? connect(host, addresses) : Future.failedFuture(failure));
    }

    private static Future<String> body(HttpClientResponse response) {
        // The future reports failures; without a handler Vert.x would log them as well.
        response.exceptionHandler(failure -> {});
        if (response.statusCode() != 200) {
            return Future.failedFuture("status " + response.statusCode());
        }
        return Future.future(result -> {
            Buffer body = Buffer.buffer();
            response.handler(chunk -> {
                if (body.length() + chunk.length() > MAX_BYTES) {
                    result.tryFail("larger than 1 MiB");
                } else {
                    body.appendBuffer(chunk);
                }
            });
            response.end().onComplete(ended -> result.tryComplete(body.toString()), result::tryFail);
        });
    }

    void close() {
        client.close();
        resolver.close();
    }
}
