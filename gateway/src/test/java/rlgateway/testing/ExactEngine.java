package rlgateway.testing;

import java.util.concurrent.atomic.AtomicInteger;
import rlgateway.engine.redis.RedisServer;

/** The engines that keep every kind of rule, for tests that must hold on both. */
public enum ExactEngine {
    LOCAL,
    REDIS;

    private static final AtomicInteger PREFIXES = new AtomicInteger();

    /** Starts a gateway with counters of its own. Without a verdict it answers 503, which no test expects. */
    public RunningGateway start(Backend backend, String hocon) {
        String engine = this == LOCAL ? "" : """
                engine { type = redis, url = "%s", timeout = 5s, prefix = exact%d }
                defaults { fail = close, fail-status = 503 }
                """.formatted(RedisServer.shared().url(), PREFIXES.incrementAndGet());
        return RunningGateway.start(engine + "defaults.upstream = \"" + backend.url() + "\"\n" + hocon);
    }
}
