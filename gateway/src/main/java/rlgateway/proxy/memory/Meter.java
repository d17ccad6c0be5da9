package rlgateway.proxy.memory;

import io.vertx.core.http.HttpServerRequest;

/** Stands in a protocol's parser, where it can count what a client's bytes become before anything keeps it. */
interface Meter {
    /** What the parser keeps, apart from requests, now that it has been given this many more bytes. */
    long unparsedAfterRead(int bytes);

    RequestMemory claim(HttpServerRequest request);
}
