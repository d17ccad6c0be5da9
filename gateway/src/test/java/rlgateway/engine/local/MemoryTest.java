package rlgateway.engine.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import rlgateway.engine.Claim;
import rlgateway.engine.Counter;
import rlgateway.rules.Events;
import rlgateway.rules.Key;
import rlgateway.rules.Rate;

class MemoryTest {
    private static final long MEGABYTE = 1_000_000;
    private static final Rate RATE = new Rate(100, 32_000);
    private static final String LONG_PREFIX = "k".repeat(200);

    private final long heapBefore = heapInUse();
    private long millis;
    private final LocalEngine engine = new LocalEngine(() -> millis * 1_000_000, Events.NONE);

    @Test
    void aMillionLongKeysFitIn150MegabytesAndAreGivenBack() {
        engine.maxKeys(Optional.of(1_000_000));
        spendFromEach(1_000_000, LONG_PREFIX);
        millis += 5000;
        spendFromEach(500_000, LONG_PREFIX);
        assertHolds(1_000_000, 150 * MEGABYTE);

        millis += RATE.windowMillis();
        engine.sweep();
        assertHolds(0, 10 * MEGABYTE);
    }

    @Test
    void autoFitsHalfTheHeapEvenWhenEveryKeyIsBusy() {
        long heap = 128 * MEGABYTE;
        int keys = Evictor.auto(heap);
        // One spend at the end of each cell, and one at the start of the 33rd.
        for (millis = 999; millis < RATE.windowMillis(); millis += 1000) {
            spendFromEach(keys, "");
        }
        millis = RATE.windowMillis();
        spendFromEach(keys, "");
        assertHolds(keys, heap / 2 + 5 * MEGABYTE);
        assertThat(Evictor.auto(8_000 * MEGABYTE)).isEqualTo(1_000_000);
    }

    @Test
    void aFloodPastMaxKeysTakesNoMoreMemory() {
        engine.maxKeys(Optional.of(1000));
        spendFromEach(300_000, "");
        assertHolds(1000, 10 * MEGABYTE);
    }

    private void spendFromEach(int keys, String prefix) {
        for (int key = 0; key < keys; key++) {
            Counter counter = new Counter("bucket", new Key(List.of(prefix + key), false), false, null);
            engine.decide(List.of(new Claim.Tokens(counter, RATE, 1)), "", verdict -> {});
        }
    }

    private void assertHolds(int keys, long mostBytes) {
        assertThat(heapInUse() - heapBefore).isLessThanOrEqualTo(mostBytes);
        assertThat(engine.statistics().keys()).isEqualTo(keys);
    }

    private static long heapInUse() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        // The serial collector leaves some garbage in place in all but every fourth full collection.
        long least = Long.MAX_VALUE;
        for (int collection = 0; collection < 4; collection++) {
            memory.gc();
            least = Math.min(least, memory.getHeapMemoryUsage().getUsed());
        }
        return least;
    }
}
