package rlgateway.engine.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.engine.redis.TestWorker.hourly;
import static rlgateway.testing.Await.until;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import rlgateway.engine.Claim;
import rlgateway.engine.Standing;
import rlgateway.engine.Verdict;
import rlgateway.rules.settings.RedisSettings;

class ClusterTest {
    private static final RedisCluster CLUSTER = new RedisCluster(15_000);

    private final RedisSettings settings = settings(TestWorker.PATIENT);
    private final Layout layout = new Layout(settings);
    private final TestWorker worker = TestWorker.of(settings);

    @AfterEach
    void closeWorker() {
        worker.close();
    }

    @AfterAll
    static void stopCluster() {
        CLUSTER.close();
    }

    @Test
    void theTagsHaveTheSlotsThatTheLayoutStates() {
        assertThat(Layout.TAGS.stream()
                        .map(tag ->
                                ((Long) CLUSTER.node(0).call("CLUSTER", "KEYSLOT", "rl:1:{" + tag + "}:x")).intValue()))
                .containsExactlyElementsOf(Layout.SLOTS);
    }

    @Test
    void keysSpreadOverTheShardsWithOneCallForEachTag() {
        long before = scriptCalls();
        assertThat(worker.decideTogether(IntStream.range(0, 900)
                        .mapToObj(key -> List.<Claim>of(hourly("k" + key, 1)))
                        .toList()))
                .allMatch(Verdict.Allowed.class::isInstance);
        assertThat(scriptCalls() - before).isEqualTo(16);
        for (int node = 0; node < 3; node++) {
            assertThat(CLUSTER.node(node).keys(settings.prefix() + "*")).hasSizeBetween(150, 450);
        }
    }

    @Test
    void aDenialUnderOneTagGivesBackWhatAnotherTook() {
        Claim.Tokens wide = inLane(0, 0, 10);
        Claim.Tokens narrow = inLane(15, 0, 1);
        var slot = new Claim.Slot(inLane(8, 0, 1).counter(), 1);
        assertThat(worker.allows(wide, narrow)).isTrue();
        assertThat(((Verdict.Denied) worker.decide(wide, slot, narrow)).standings())
                .extracting(Standing::remaining)
                .containsExactly(9L, 1L, 0L);
        assertThat(((Verdict.Allowed) worker.decide(wide, slot)).standings())
                .extracting(Standing::remaining)
                .containsExactly(8L, 0L);
    }

    @Test
    void racingRequestsThatSpanTagsAreNeverOverAdmittedAndLoseNoToken() {
        List<Claim> claims = List.of(inLane(1, 0, 70), inLane(14, 0, 50));
        try (var other = TestWorker.of(settings)) {
            long raced = Stream.of(worker, other)
                    .map(each -> CompletableFuture.supplyAsync(
                            () -> each.decideTogether(Collections.nCopies(300, claims)),
                            task -> new Thread(task).start()))
                    .toList()
                    .stream()
                    .flatMap(verdicts -> verdicts.join().stream())
                    .filter(Verdict.Allowed.class::isInstance)
                    .count();
            other.run(() -> {});
            worker.run(() -> {});
            assertThat(raced).isLessThanOrEqualTo(50);
            assertThat(remainingAfterOneMore(claims.get(0))).isEqualTo(69 - raced);
        }
    }

    @Test
    void aDenialHoldsWhileAnotherShardIsSilent() {
        Claim.Tokens live = inLane(0, 0, 1);
        Claim.Tokens silent = inLane(15, 0, 5);
        try (var hasty = TestWorker.of(settings(Duration.ofSeconds(1)))) {
            until("a verdict", () -> hasty.allows(inLane(0, 1, 999), inLane(15, 1, 999)));
            CLUSTER.node(2).freeze();
            assertThat(hasty.decide(live, silent)).isInstanceOf(Verdict.Undecided.class);
            assertThat(hasty.decide(live, silent)).isInstanceOf(Verdict.Denied.class);
        } finally {
            CLUSTER.node(2).thaw();
        }
    }

    @Test
    void countsFollowASlotThroughItsMigration() {
        int lane = 7;
        int slot = Layout.SLOTS.get(lane);
        RedisServer from = CLUSTER.node(1);
        RedisServer to = CLUSTER.node(2);
        List<List<Claim>> requests = IntStream.range(0, 3)
                .mapToObj(nth -> List.<Claim>of(inLane(lane, nth, 10)))
                .toList();
        assertThat(remaining(requests.subList(0, 2))).containsExactly(9L, 9L);

        to.call("CLUSTER", "SETSLOT", slot, "IMPORTING", CLUSTER.id(1));
        from.call("CLUSTER", "SETSLOT", slot, "MIGRATING", CLUSTER.id(2));
        migrate(from, to, from.keys(settings.prefix() + "*").subList(0, 1));
        assertThat(remaining(requests)).containsExactly(8L, 8L, 9L);

        migrate(from, to, (List<?>) from.call("CLUSTER", "GETKEYSINSLOT", slot, 9999));
        assertThat(remaining(requests)).containsExactly(7L, 7L, 8L);

        Stream.of(to, from, CLUSTER.node(0))
                .forEach(node -> node.call("CLUSTER", "SETSLOT", slot, "NODE", CLUSTER.id(2)));
        assertThat(remaining(requests)).containsExactly(6L, 6L, 7L);
    }

    @Nested
    class Contract extends RedisEngineTest {
        @Override
        RedisSettings settings() {
            return ClusterTest.settings(TestWorker.PATIENT);
        }
    }

    private static void migrate(RedisServer from, RedisServer to, List<?> keys) {
        for (Object key : keys) {
            assertThat(from.call("MIGRATE", "127.0.0.1", to.port(), key, 0, 20_000))
                    .isEqualTo("OK");
        }
    }

    private List<Long> remaining(List<List<Claim>> requests) {
        return worker.decideTogether(requests).stream()
                .map(verdict -> ((Verdict.Allowed) verdict).standings().get(0).remaining())
                .toList();
    }

    private long remainingAfterOneMore(Claim claim) {
        return remaining(List.of(List.of(claim))).get(0);
    }

    private Claim.Tokens inLane(int lane, int nth, long limit) {
        return IntStream.range(0, 9999)
                .mapToObj(key -> hourly("k" + key, limit))
                .filter(claim -> layout.slots(claim.counter()).lane() == lane)
                .skip(nth)
                .findFirst()
                .orElseThrow();
    }

    private static long scriptCalls() {
        return IntStream.range(0, 3)
                .mapToLong(node -> CLUSTER.node(node).scriptCalls())
                .sum();
    }

    private static RedisSettings settings(Duration timeout) {
        return TestWorker.settings(
                new RedisSettings.Cluster(List.of(CLUSTER.node(1).address())), timeout);
    }
}
