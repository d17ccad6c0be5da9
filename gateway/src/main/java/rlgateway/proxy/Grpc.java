package rlgateway.proxy;

import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;

/** What the gateway knows of gRPC: how to recognise a call, and how to say no to one. */
final class Grpc {
    static final String STATUS = "grpc-status";
    static final String MESSAGE = "grpc-message";

    static final String DEADLINE_EXCEEDED = "4";
    static final String RESOURCE_EXHAUSTED = "8";
    static final String UNAVAILABLE = "14";

    private static final String MEDIA_TYPE = "application/grpc";

    private Grpc() {}

    static boolean isCall(HttpServerRequest http) {
        String type = http.version() == HttpVersion.HTTP_2 ? http.getHeader(HttpHeaders.CONTENT_TYPE) : null;
        return type != null
                && type.regionMatches(true, 0, MEDIA_TYPE, 0, MEDIA_TYPE.length())
                && !type.startsWith("-web", MEDIA_TYPE.length());
    }

    static String statusFor(int httpStatus) {
        return switch (httpStatus) {
            case 401 -> "16";
            case 403 -> "7";
            case 404 -> "12";
            case 408, 504 -> DEADLINE_EXCEEDED;
            case 413, 429, 431 -> RESOURCE_EXHAUSTED;
            case 502, 503 -> UNAVAILABLE;
            default -> "13";
        };
    }

    /** Makes a response that ends with its head. */
    static void answer(HttpServerResponse response, String status, String message) {
        response.setStatusCode(200)
                .headers()
                .set(HttpHeaders.CONTENT_TYPE, MEDIA_TYPE)
                .set(STATUS, status)
                .set(MESSAGE, message);
    }
}
