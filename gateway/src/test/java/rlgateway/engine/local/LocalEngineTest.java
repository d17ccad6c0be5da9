package rlgateway.engine.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import rlgateway.engine.Claim;
import rlgateway.engine.Counter;
import rlgateway.engine.Engine;
import rlgateway.engine.ExactEngineContractTest;
import rlgateway.engine.Permit;
import rlgateway.engine.Verdict;
import rlgateway.rules.Key;
import rlgateway.rules.Rate;
import rlgateway.rules.Tracker;

class LocalEngineTest extends ExactEngineContractTest {
    private final List<String> events = new ArrayList<>();

    /** The JVM's monotonic clock may be negative, and pass zero. */
    private long nanos = -2_500_000_000L;

    private final LocalEngine engine = new LocalEngine(() -> nanos, (level, name, fields) -> events.add(name));
    private final Statistics statistics = engine.statistics();

    @Override
    protected Engine engine() {
        return engine;
    }

    @Override
    protected void advance(Duration time) {
        nanos += time.toNanos();
    }

    @Property(tries = 150, seed = "1")
    void agreesWithAListOfTimestampsOnAnyTraffic(@ForAll long seed) {
        new LocalEngineTest().compareWithTimestamps(seed, 300);
    }

    @Test
    void threadsThatRaceSpendExactlyTheLimitsInWhicheverOrderTheyNameThem() {
        AtomicIntegerArray spent = new AtomicIntegerArray(20);
        inThreads(thread -> {
            Random random = new Random(thread);
            for (int request = 0; request < 10_000; request++) {
                int[] keys = random.ints(0, spent.length()).distinct().limit(3).toArray();
                if (allows(IntStream.of(keys).mapToObj(key -> hourly(key, 2000)).toArray(Claim[]::new))) {
                    IntStream.of(keys).forEach(spent::incrementAndGet);
                }
            }
        });
        for (int key = 0; key < spent.length(); key++) {
            assertThat(spent.get(key) + allowedOf(2001 - spent.get(key), hourly(key, 2000)))
                    .isEqualTo(2000);
        }
    }

    @Test
    void threadsThatRaceNeverHoldMoreSlotsThanTheLimit() {
        Claim slot = new Claim.Slot(counter("slots", "a"), 2);
        AtomicInteger held = new AtomicInteger();
        inThreads(thread -> {
            for (int request = 0; request < 5_000; request++) {
                if (decide(slot) instanceof Verdict.Allowed allowed) {
                    assertThat(held.incrementAndGet()).isLessThanOrEqualTo(2);
                    held.decrementAndGet();
                    allowed.permit().release();
                }
            }
        });
        assertThat(statistics.slotsHeld(slot.rule())).isZero();
        assertThat(allowedOf(3, slot)).isEqualTo(2);
        assertThat(statistics.slotsHeld(slot.rule())).isEqualTo(2);
    }

    @Test
    void aFloodNeitherResetsFullKeysNorLocksOutNewOnes() {
        for (int maxKeys : new int[] {8, 100, 5000}) {
            advance(Duration.ofHours(2));
            engine.sweep();
            engine.maxKeys(Optional.of(maxKeys));
            int full = maxKeys / 2;
            IntStream.range(0, full).forEach(key -> allowedOf(3, hourly(key, 3)));

            inThreads(thread -> IntStream.range(0, 3000).forEach(key -> allowed(hourly(~(thread * 3000 + key), 3))));

            assertThat(statistics.keys()).isEqualTo(maxKeys);
            assertThat(IntStream.range(0, full).filter(key -> allows(hourly(key, 3))))
                    .isEmpty();
            assertThat(allowedOf(5, hourly(full, 3))).isEqualTo(3);
        }
        assertThat(statistics.evictions()).isGreaterThan(30_000);
        assertThat(statistics.fullEvictions()).isZero();
        assertThat(events).isEmpty();
    }

    @Test
    void lightKeysThatMoveBetweenShardsDuringASearchAreNotMissed() {
        engine.maxKeys(Optional.of(3));
        IntStream.range(0, 2).forEach(key -> allowedOf(3, hourly(key, 3)));

        inThreads(thread -> IntStream.range(0, 30_000).forEach(key -> allowed(hourly(~(thread * 30_000 + key), 3))));

        assertThat(statistics.fullEvictions()).isZero();
        assertThat(IntStream.range(0, 2).filter(key -> allows(hourly(key, 3)))).isEmpty();
    }

    @Test
    void whenAllKeysAreFullTheOneThatFreesSoonestGoesAndIsLogged() {
        engine.maxKeys(Optional.of(5));
        for (int key = 0; key <= 5; key++) {
            allowed(hourly(key, 1));
            advance(MINUTE);
        }
        assertThat(IntStream.rangeClosed(1, 5).filter(key -> allows(hourly(key, 1))))
                .isEmpty();
        assertThat(events).containsExactly("full_key_evicted");
        assertThat(statistics.fullEvictions()).isEqualTo(1);
        assertThat(allows(hourly(0, 1))).isTrue();
    }

    @Test
    void anExpiredKeyMakesRoomWithoutAnEviction() {
        engine.maxKeys(Optional.of(2));
        allowed(hourly(0, 100));
        allowed(tokens("short", "a", 1, SECOND, 1));
        advance(SECOND);
        allowed(hourly(1, 100));
        assertThat(statistics.keys()).isEqualTo(2);
        assertThat(statistics.evictions()).isZero();
    }

    @Test
    void slotsAreNeverEvicted() {
        engine.maxKeys(Optional.of(2));
        Claim slot = new Claim.Slot(counter("held", "a"), 1);
        Permit permit = allowed(slot).permit();
        IntStream.range(0, 500).forEach(key -> allowed(hourly(key, 1)));
        assertThat(allows(slot)).isFalse();
        permit.release();
        assertThat(allows(slot)).isTrue();
    }

    @Test
    void shadowKeysNeverEvictEnforcedOnes() {
        engine.maxKeys(Optional.of(4));
        IntStream.range(0, 4).forEach(key -> allowed(hourly(key, 100)));
        for (int key = 0; key < 100; key++) {
            Counter counter = new Counter("trial", new Key(List.of("" + key), false), true, null);
            allowed(new Claim.Tokens(counter, new Rate(1, 60_000), 1));
        }
        for (int key = 0; key < 4; key++) {
            assertThat(allowed(hourly(key, 100)).standings().get(0).remaining()).isEqualTo(98);
        }
        assertThat(statistics.keys()).isEqualTo(4);
    }

    @Test
    void aLowerMaxKeysTakesEffectAndKeepsTheFullKeys() {
        IntStream.range(0, 3000).forEach(key -> allowed(hourly(key, key < 50 ? 1 : 10)));
        engine.maxKeys(Optional.of(200));
        engine.sweep();
        assertThat(statistics.keys()).isEqualTo(200);
        assertThat(IntStream.range(0, 50).filter(key -> allows(hourly(key, 1)))).isEmpty();
    }

    @Test
    void countsSurviveTheGrowthAndCompactionOfTheirTable() {
        for (int spend = 0; spend < 3; spend++) {
            IntStream.range(0, 300).forEach(key -> allowed(hourly(key, 3)));
            advance(Duration.ofMinutes(5));
        }
        IntStream.range(0, 40_000).forEach(key -> allowed(tokens("brief", "" + key, 1, SECOND, 1)));
        advance(SECOND);
        engine.sweep();
        assertThat(statistics.keys()).isEqualTo(300);
        for (int key = 0; key < 300; key++) {
            assertThat(denied(tokens("hourly", "" + key, 3, Duration.ofHours(1), 2))
                            .get(0)
                            .retryMillis())
                    .isEqualTo(Duration.ofMinutes(50).minus(SECOND).toMillis());
        }
    }

    @Test
    void readingStatisticsTakesNoProbe() {
        Tracker tracker = tracker("read", 8, 2);
        report(tracker, 300, 500);
        engine.measure(tracker).waiting(0);
        denied(guard(tracker, 100));
        advance(SECOND);
        assertThat(statistics.read(tracker)).isEqualTo(new Statistics.TrackerReading(300, 2, 1));
        assertThat(statistics.guardOpen(tracker, 100)).isFalse();
        assertThat(statistics.guardOpen(tracker, 301)).isTrue();
        assertThat(allowedOf(2, guard(tracker, 100))).isEqualTo(1);
    }

    @Test
    void samplesSurviveAChangeOfTheTrackersSettings() {
        report(tracker("resized", 4, 2), 10, 500, 500, 500);
        assertThat(allows(guard(tracker("resized", 2, 2), 100))).isFalse();
        report(tracker("resized", 16, 2), 500, 500, 500);
        assertThat(statistics.read(tracker("resized", 16, 2))).isEqualTo(new Statistics.TrackerReading(10, 7, 0));
    }

    private Claim hourly(int key, long limit) {
        return tokens("hourly", "" + key, limit, Duration.ofHours(1), 1);
    }

    private static void inThreads(IntConsumer work) {
        IntStream.range(0, 4)
                .mapToObj(thread ->
                        CompletableFuture.runAsync(() -> work.accept(thread), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
