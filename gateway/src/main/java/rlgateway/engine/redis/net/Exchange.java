package rlgateway.engine.redis.net;

import io.vertx.redis.client.Response;
import org.jspecify.annotations.Nullable;

/** Something to ask a server. Each sending ends in one call of {@link #answered} or {@link #failed}. */
public interface Exchange {
    /** A connection is ready: write to it, or do nothing if the answer is no longer wanted. */
    void writeTo(Connection connection);

    void answered(@Nullable Response reply);

    void failed(Fault fault);
}
