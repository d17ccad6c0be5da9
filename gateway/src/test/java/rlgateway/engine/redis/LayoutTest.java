package rlgateway.engine.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.engine.redis.TestWorker.counter;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import rlgateway.engine.Claim;
import rlgateway.engine.Counter;
import rlgateway.engine.Verdict;
import rlgateway.rules.Key;
import rlgateway.rules.Rate;
import rlgateway.rules.Tracker;
import rlgateway.rules.settings.RedisSettings;

/** Pins version 1 of the stored layout. The hashes were worked out from the manual's description, apart from the code. */
class LayoutTest {
    private static final long START = 1_800_000_000_000_000L;
    private static final Tracker INVENTORY = TestWorker.tracker("inventory", Duration.ofSeconds(30), 4, 2);

    private final RedisServer server = RedisServer.shared();
    private final RedisSettings settings = TestWorker.settings(server);
    private final String start = settings.prefix() + ":1:";
    private final AtomicLong micros = new AtomicLong(START);

    @Test
    void namesHoldAHashAndNeverTheClientsText() {
        var byAddress = new Counter("per-ip", new Key(List.of("192.0.2.7"), true), true, null);
        var twoValues = new Counter("exports", new Key(List.of("a", "é"), false), false, null);
        try (var worker = TestWorker.of(settings)) {
            worker.decide(
                    new Claim.Tokens(counter("plan", "alice"), new Rate(5, 60_000), 1),
                    new Claim.Tokens(byAddress, new Rate(5, 60_000), 1),
                    new Claim.Slot(byAddress, 1),
                    new Claim.Slot(twoValues, 1));
            worker.run(() -> worker.engine.measure(INVENTORY).report(5));
        }
        assertThat(server.keys(start + "*"))
                .containsExactlyInAnyOrder(
                        start + "{uv}:rate:plan:60000:-vKZcmcvrCbTXsnuLIt_Rg",
                        start + "{u0}:shadow-rate:per-ip:60000:EAuWe6clxfH3y-EuUM99IA",
                        start + "{u0}:shadow-slots:per-ip:EAuWe6clxfH3y-EuUM99IA",
                        start + "{d2}:slots:exports:1AEh7EJy0CHPYVNSh8ubIw",
                        start + "{dt}:tracker:inventory")
                .allSatisfy(key -> assertThat((Long) server.call("PTTL", key)).isPositive());
    }

    @Test
    void differentValuesNeverShareAName() {
        var layout = new Layout(settings);
        assertThat(Stream.of(
                                List.of("ab", "c"),
                                List.of("a", "bc"),
                                List.of("abc"),
                                List.of("abc", ""),
                                List.of("?"),
                                List.of("\uD800"),
                                List.of("é"),
                                List.of("\uDCC3\uDCA9"))
                        .map(values -> layout.slots(new Counter("b", new Key(values, false), false, null)))
                        .map(key -> new String(key.name(), ISO_8859_1)))
                .doesNotHaveDuplicates();
    }

    @Test
    void aWindowIsItsHeadAndThenItsOlderEntries() {
        try (var worker = onClock()) {
            for (long[] atAndCost : new long[][] {{0, 3}, {10, 1}, {2_000_000, 2}, {4_000_000, 7}}) {
                micros.set(START + atAndCost[0]);
                worker.decide(new Claim.Tokens(counter("plan", "alice"), new Rate(99, 60_000), atAndCost[1]));
            }
        }
        assertThat(doubles(server.call("GET", onlyKey())))
                .containsExactly(13, START + 10, START + 4_000_000, 7, START + 10, 4, START + 2_000_000, 2);
    }

    @Test
    void aWindowHasAtMost33EntriesAndExpiresJustAfterTheLast() {
        var claim = new Claim.Tokens(counter("plan", "alice"), new Rate(9999, 60_000), 1);
        try (var worker = onClock()) {
            for (int spend = 0; spend < 300; spend++) {
                micros.addAndGet(700_001);
                worker.decide(claim);
                assertThat((Long) server.call("STRLEN", onlyKey())).isLessThanOrEqualTo(16 + 33 * 16);
            }
        }
        server.call("DEL", onlyKey());
        try (var worker = TestWorker.of(settings)) {
            worker.decide(claim);
            worker.decide(claim);
        }
        long newestMillis = doubles(server.call("GET", onlyKey()))[2] / 1000;
        assertThat((Long) server.call("PEXPIRETIME", onlyKey()) - newestMillis)
                .isBetween(60_000L, 62_000L + TestWorker.PATIENT.toMillis());
    }

    @Test
    void aSlotIsAMemberScoredByTheEndOfItsLease() {
        try (var worker = onClock()) {
            worker.decide(new Claim.Slot(counter("exports", "alice"), 1));
        }
        List<?> members = (List<?>) server.call("ZRANGE", onlyKey(), 0, -1, "WITHSCORES");
        assertThat(doubles(members.get(0))).hasSize(2).endsWith(1);
        assertThat((long) Double.parseDouble((String) members.get(1)))
                .isEqualTo(START + settings.lease().toMillis() * 1000);
    }

    @Test
    void aTrackerIsAMessagePackMap() {
        try (var worker = onClock()) {
            for (long latency : new long[] {300, 110, 120}) {
                worker.run(() -> worker.engine.measure(INVENTORY).report(latency));
            }
            assertThat(worker.decide(new Claim.Guard("fast", INVENTORY, 100, false)))
                    .isInstanceOf(Verdict.Denied.class);
        }
        String now = "cf%016x".formatted(START);
        // The order of a map's fields is free.
        assertThat(HexFormat.of().formatHex(bytes(server.call("GET", onlyKey()))))
                .startsWith("85")
                .contains(
                        field("count") + "03",
                        field("times") + "92" + now + now,
                        field("lows") + "92" + "9302" + now + "6e" + "9303" + now + "78",
                        field("overdue") + "90",
                        field("closed") + "81cf%016x92%scf%016x".formatted(52967408660774L, now, START + 100_000));
    }

    private TestWorker onClock() {
        return new TestWorker(TestWorker.onClock(settings, () -> micros.get() * 1000));
    }

    private String onlyKey() {
        List<String> keys = server.keys(start + "*");
        assertThat(keys).hasSize(1);
        return keys.get(0);
    }

    private static String field(String name) {
        return "a" + name.length() + HexFormat.of().formatHex(bytes(name));
    }

    private static byte[] bytes(Object value) {
        return ((String) value).getBytes(ISO_8859_1);
    }

    private static long[] doubles(Object value) {
        var buffer = ByteBuffer.wrap(bytes(value)).order(ByteOrder.LITTLE_ENDIAN);
        long[] numbers = new long[buffer.remaining() / Double.BYTES];
        for (int at = 0; at < numbers.length; at++) {
            numbers[at] = (long) buffer.getDouble();
        }
        return numbers;
    }
}
