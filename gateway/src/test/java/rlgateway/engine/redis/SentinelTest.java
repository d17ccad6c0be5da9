package rlgateway.engine.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.engine.redis.TestWorker.hourly;
import static rlgateway.testing.Await.until;

import java.util.List;
import org.junit.jupiter.api.Test;
import rlgateway.engine.EngineError;
import rlgateway.engine.Verdict;
import rlgateway.rules.settings.Address;
import rlgateway.rules.settings.RedisSettings;

class SentinelTest {
    private final TestWorker.Log log = new TestWorker.Log();

    @Test
    void passesOverADeadSentinelFollowsAPlannedFailoverAndOutlivesTheSentinels() {
        try (var group = new RedisSentinels(30_000);
                var worker =
                        worker("main", new Address("127.0.0.1", RedisServer.freePort()), group.sentinel.address())) {
            assertThat(worker.allows(hourly("a", 1))).isTrue();
            until("replication", () -> !group.replica.keys("*").isEmpty());

            until("the failover to start", () -> "OK".equals(group.sentinel.call("SENTINEL", "FAILOVER", "main")));
            until("the move", () -> log.lines.contains("redis_connected server " + group.replica.address()));
            assertThat(worker.decide(hourly("a", 1))).isInstanceOf(Verdict.Denied.class);

            group.sentinel.kill();
            log.lines.clear();
            until("both sentinels to fail", () -> log.count("redis_discovery_failed") >= 2);
            assertThat(worker.allows(hourly("b", 1))).isTrue();
            assertThat(group.replica.keys("*")).hasSize(2);
        }
    }

    @Test
    void namesAPrimaryThatTheSentinelDoesNotKnow() {
        try (var sentinel = RedisServer.sentinel();
                var worker = worker("mian", sentinel.address())) {
            assertThat(worker.decide(hourly("a", 1))).isEqualTo(new Verdict.Undecided(EngineError.PROTOCOL));
            assertThat(log.lines).anyMatch(line -> line.contains("monitors no primary named mian"));
        }
    }

    private TestWorker worker(String primary, Address... sentinels) {
        var deployment = new RedisSettings.Sentinel(List.of(sentinels), primary, RedisSettings.Login.NONE);
        return TestWorker.of(TestWorker.settings(deployment, TestWorker.PATIENT), log);
    }
}
