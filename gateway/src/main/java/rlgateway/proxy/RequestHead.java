package rlgateway.proxy;

import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.HostAndPort;
import java.util.List;
import java.util.Map;
import rlgateway.proxy.headers.HeaderSettings;
import rlgateway.proxy.headers.HopByHop;
import rlgateway.proxy.headers.Inbound;
import rlgateway.rules.ClientAddressing;
import rlgateway.rules.Hosts;
import rlgateway.rules.IpAddress;
import rlgateway.rules.Refusal;
import rlgateway.rules.Request;
import rlgateway.rules.Target;
import rlgateway.rules.settings.ServerLimits;

/** Reads a request's head, and refuses any that the gateway and a backend could understand differently. */
final class RequestHead {
    private RequestHead() {}

    /** Refuses a request whose end is in doubt, or that is too large to have been read whole. */
    static void checkFraming(HttpServerRequest http, boolean multiplexed, ServerLimits limits) throws Refusal {
        Throwable unreadable = multiplexed ? null : http.decoderResult().cause();
        if (unreadable instanceof TooLongHttpLineException
                || (http.uri() != null && http.uri().length() > limits.maxUriSize())) {
            throw new Refusal(414, "The request target is longer than " + limits.maxUriSize() + " bytes.");
        }
        if (unreadable instanceof TooLongHttpHeaderException
                || (multiplexed && checkedSize(http.headers()) > limits.maxHeaderSize())) {
            throw new Refusal(431, "The request's headers are larger than " + limits.maxHeaderSize() + " bytes.");
        }
        if (unreadable != null) {
            throw new Refusal(400, "The request is not valid HTTP, or its length is ambiguous.");
        }
        if (http.version() == null) {
            throw new Refusal(505, "This version of HTTP is not supported.");
        }
        MultiMap headers = http.headers();
        if (headers.contains(HttpHeaders.TRANSFER_ENCODING)) {
            List<String> codings = headers.getAll(HttpHeaders.TRANSFER_ENCODING);
            if (http.version() != HttpVersion.HTTP_1_1
                    || codings.size() > 1
                    || !codings.get(0).equalsIgnoreCase("chunked")) {
                throw new Refusal(400, "The only Transfer-Encoding is chunked, given once, in HTTP/1.1.");
            }
            // The one spelling that Web Proxy knows.
            headers.set(HttpHeaders.TRANSFER_ENCODING, HttpHeaders.CHUNKED);
        }
    }

    /** HTTP/2 can carry octets in a value that would end the line in HTTP/1.1. */
    private static long checkedSize(MultiMap headers) throws Refusal {
        long size = 0;
        for (Map.Entry<String, String> line : headers) {
            String value = line.getValue();
            for (int at = 0; at < value.length(); at++) {
                if (HeaderSettings.isControl(value.charAt(at)) || (at == 0 && value.charAt(0) <= ' ')) {
                    throw new Refusal(400, "A header value holds a control character or starts with a space.");
                }
            }
            size += line.getKey().length() + value.length() + 2;
        }
        return size;
    }

    static Inbound read(
            HttpServerRequest http, ClientConnection connection, ClientAddressing addressing, String requestId)
            throws Refusal {
        Target target = Target.of(http.method().name(), http.uri());
        MultiMap headers = http.headers();
        String authority = authority(http, connection.multiplexed());
        String host = Hosts.nameOf(authority);
        if (target.authority() != null) {
            authority = target.authority();
            host = Hosts.nameOf(authority);
        }
        if (host.isEmpty() && http.version() != HttpVersion.HTTP_1_0) {
            throw new Refusal(400, "The request names no host.");
        }
        String expectation = headers.get(HttpHeaders.EXPECT);
        if (expectation != null && !expectation.equalsIgnoreCase("100-continue")) {
            throw new Refusal(417, "The only expectation is 100-continue.");
        }
        IpAddress peer = connection.peer();
        Request request = new Request(
                http.method().name(), http.isSSL() ? "https" : "http", host, target, headers, peer, addressing);
        return new Inbound(
                request,
                headers,
                authority,
                peer,
                addressing.trustedProxies().contains(peer),
                connection.multiplexed(),
                isWebSocket(http),
                requestId);
    }

    private static String authority(HttpServerRequest http, boolean multiplexed) throws Refusal {
        List<String> lines = http.headers().getAll(HttpHeaders.HOST);
        if (lines.size() > 1) {
            throw new Refusal(400, "The Host header is repeated.");
        }
        HostAndPort parsed = http.authority();
        if (parsed == null && (!lines.isEmpty() || http.version() != HttpVersion.HTTP_1_0)) {
            throw new Refusal(400, "The request has no valid Host header.");
        }
        if (parsed == null) {
            return "";
        }
        return multiplexed ? parsed.toString() : lines.get(0);
    }

    /** No other upgrade is passed on: what follows it could be requests that admission never sees. */
    private static boolean isWebSocket(HttpServerRequest http) {
        MultiMap headers = http.headers();
        return headers.contains(HttpHeaders.UPGRADE, HttpHeaders.WEBSOCKET, true)
                && http.version() == HttpVersion.HTTP_1_1
                && http.method().equals(HttpMethod.GET)
                && Upload.declaredLength(http, false) == 0
                && HopByHop.of(headers).names("upgrade");
    }
}
