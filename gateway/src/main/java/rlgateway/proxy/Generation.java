package rlgateway.proxy;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import rlgateway.proxy.upstream.Pool;
import rlgateway.rules.Upstream;

/** A setup in use. A request keeps the one it started with, however many reloads it lives through. */
final class Generation {
    private final Setup setup;
    private final Map<String, Pool> pools;

    /** The open exchanges, and the worker itself while this is its current one. */
    private int users = 1;

    Generation(Setup setup, Map<String, Pool> pools) {
        this.setup = setup;
        this.pools = pools;
    }

    Setup setup() {
        return setup;
    }

    Pool pool(Upstream upstream) {
        return requireNonNull(pools.get(upstream.name()));
    }

    void retain() {
        users++;
    }

    void release() {
        if (--users == 0) {
            setup.unused().run();
        }
    }
}
