package rlgateway.engine.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.testing.Await.until;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import rlgateway.engine.Claim;
import rlgateway.engine.Measurement;
import rlgateway.engine.Verdict;
import rlgateway.rules.Tracker;
import rlgateway.rules.settings.RedisSettings;

/** Leases and hangs, which one gateway keeps telling the store about for the others' sake. In real time. */
class SharedStateTest {
    private static final RedisServer SERVER = RedisServer.start();
    private static final Claim.Slot SLOT = new Claim.Slot(TestWorker.counter("exports", "a"), 1);

    @AfterAll
    static void stopServer() {
        SERVER.close();
    }

    @Test
    void aLeaseThatTheStoreLosesIsPutBack() {
        RedisSettings settings = leasing(Duration.ofSeconds(2));
        try (var worker = TestWorker.of(settings)) {
            var held = (Verdict.Allowed) worker.decide(SLOT);
            SERVER.call("FLUSHALL");
            until("the renewal", () -> !slotKeys(settings).isEmpty());
            worker.run(held.permit()::release);
            assertThat(slotKeys(settings)).isEmpty();
        }
    }

    @Test
    void aReleaseThatFailsIsTriedAgain() {
        RedisSettings settings = leasing(Duration.ofSeconds(4));
        try (var worker = TestWorker.of(settings)) {
            var held = (Verdict.Allowed) worker.decide(SLOT);
            String key = slotKeys(settings).get(0);
            SERVER.call("ACL", "SETUSER", "default", "-zrem");
            worker.run(held.permit()::release);
            assertThat(SERVER.call("PERSIST", key)).isEqualTo(1L);
            SERVER.call("ACL", "SETUSER", "default", "+zrem");
            until("the second release", () -> slotKeys(settings).isEmpty());
        }
    }

    @Test
    void aHangOnOneGatewayClosesTheGuardOnAnotherUntilItEnds() {
        RedisSettings settings = TestWorker.settings(SERVER);
        Tracker tracker = TestWorker.tracker("db", Duration.ofMinutes(1), 4, 2);
        var guard = new Claim.Guard("fast", tracker, 40, false);
        try (var hanging = TestWorker.of(settings);
                var other = TestWorker.of(settings)) {
            for (int sample = 0; sample < 4; sample++) {
                other.run(() -> other.engine.measure(tracker).report(1));
            }
            assertThat(hanging.allows(guard)).isTrue();
            List<Measurement> stuck =
                    hanging.await(made -> made.accept(Stream.generate(() -> hanging.engine.measure(tracker))
                            .limit(4)
                            .toList()));
            hanging.run(() -> stuck.forEach(request -> request.waiting(0)));
            until("the guard to close", () -> !other.allows(guard));
            hanging.run(() -> stuck.forEach(Measurement::discard));
            until(
                    "the guard to open",
                    () -> other.decide(guard) instanceof Verdict.Allowed allowed
                            && allowed.standings().get(0).latencyMillis() == 1);
        }
    }

    private static List<String> slotKeys(RedisSettings settings) {
        return SERVER.keys(settings.prefix() + ":*:slots:*");
    }

    private static RedisSettings leasing(Duration lease) {
        RedisSettings usual = TestWorker.settings(SERVER);
        return new RedisSettings(usual.deployment(), usual.login(), 0, null, usual.timeout(), usual.prefix(), lease);
    }
}
