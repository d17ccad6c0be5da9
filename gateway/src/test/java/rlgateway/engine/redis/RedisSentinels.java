package rlgateway.engine.redis;

import static rlgateway.testing.Await.until;

import java.util.List;

/** A primary named {@code main}, its replica, and a sentinel that decides alone. */
public final class RedisSentinels implements AutoCloseable {
    public final RedisServer primary = RedisServer.start();
    public final RedisServer replica = RedisServer.start("replicaof 127.0.0.1 " + primary.port());
    public final RedisServer sentinel;

    public RedisSentinels(int downAfterMillis) {
        until(
                "the replica to catch up",
                () -> replica.info("master_link_status").equals("up"));
        sentinel = RedisServer.sentinel(
                "sentinel monitor main 127.0.0.1 " + primary.port() + " 1",
                "sentinel down-after-milliseconds main " + downAfterMillis,
                "sentinel failover-timeout main 5000");
        until(
                "the sentinel to know the replica",
                () -> sentinel.call("SENTINEL", "REPLICAS", "main").toString().contains("master-link-status, ok"));
    }

    @Override
    public void close() {
        List.of(sentinel, replica, primary).forEach(RedisServer::close);
    }
}
