package rlgateway.responder;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import rlgateway.client.key.Quotas;
import rlgateway.client.wire.Id;
import rlgateway.client.wire.Pdu;
import rlgateway.client.wire.Pdu.GuardBlock;
import rlgateway.client.wire.Pdu.ReportBlock;
import rlgateway.client.wire.Pdu.ResourceBlock;
import rlgateway.client.wire.Pdu.TrackerBlock;

/**
 * One server's buckets and trackers, on the caller's clock in milliseconds. The real service also adds a sample of its
 * own to a tracker at each grant; its value is unpublished, so that is not imitated.
 */
final class Ledger {
    private static final long SWEEP_EVERY_MILLIS = 10_000;
    /** Bounds memory under a key whose quotas are wider. */
    private static final int MOST_ENTRIES = 1 << 20;

    private final Quotas quotas;
    private final Map<Id, Window> windows = new HashMap<>();
    private final Map<Id, ArrayDeque<Expiring>> samples = new HashMap<>();
    private long sweptAt;

    private record Expiring(long value, long expiresAt) {}

    Ledger(Quotas quotas) {
        this.quotas = quotas;
    }

    /** Spends every token if all buckets have them and all guards pass, and otherwise none. */
    Pdu.RateResponse decide(Pdu.RateRequest request, long now) {
        sweep(now);
        boolean granted = true;
        var guards = new ArrayList<GuardBlock>();
        for (GuardBlock guard : request.guards()) {
            long latency = latency(guard.tracker(), now);
            granted &= latency < guard.thresholdMillis();
            guards.add(new GuardBlock(guard.tracker(), guard.thresholdMillis(), latency));
        }
        List<ResourceBlock> asked = request.resources();
        var deficits = new int[asked.size()];
        for (int i = 0; i < deficits.length; i++) {
            deficits[i] = deficit(asked, i, now);
            granted &= deficits[i] == 0;
        }
        var resources = new ArrayList<ResourceBlock>();
        for (int i = 0; i < deficits.length; i++) {
            ResourceBlock block = asked.get(i);
            if (granted) {
                windows.computeIfAbsent(block.id(), id -> new Window())
                        .spend(block.tokens(), block.windowMillis(), now);
            }
            resources.add(new ResourceBlock(block.id(), block.windowMillis(), used(block.id(), now), deficits[i]));
        }
        return new Pdu.RateResponse(guards, resources);
    }

    void record(ReportBlock report, long now) {
        sweep(now);
        TrackerBlock tracker = report.tracker();
        if (samples.containsKey(tracker.id()) || samples.size() < Math.min(quotas.trackers(), MOST_ENTRIES)) {
            ArrayDeque<Expiring> latest = samples.computeIfAbsent(tracker.id(), id -> new ArrayDeque<>());
            latest.add(new Expiring(report.observedMillis(), now + tracker.ttlMillis()));
            if (latest.size() > Math.min(tracker.maxSamples(), MOST_ENTRIES)) {
                latest.remove();
            }
        }
    }

    private int deficit(List<ResourceBlock> asked, int index, long now) {
        ResourceBlock block = asked.get(index);
        if (!windows.containsKey(block.id()) && windows.size() >= Math.min(quotas.buckets(), MOST_ENTRIES)) {
            return block.tokens();
        }
        long wanted = used(block.id(), now);
        for (ResourceBlock earlier : asked.subList(0, index + 1)) {
            wanted += earlier.id().equals(block.id()) ? earlier.tokens() : 0;
        }
        return (int) Math.max(0, Math.min(wanted - block.rate(), block.tokens()));
    }

    private long used(Id bucket, long now) {
        Window window = windows.get(bucket);
        return window == null ? 0 : window.used(now);
    }

    private long latency(TrackerBlock tracker, long now) {
        ArrayDeque<Expiring> latest = samples.get(tracker.id());
        if (latest == null) {
            return 0;
        }
        latest.removeIf(sample -> sample.expiresAt() <= now);
        return latest.size() < tracker.minSamples()
                ? 0
                : latest.stream().mapToLong(Expiring::value).min().orElse(0);
    }

    private void sweep(long now) {
        if (now - sweptAt >= SWEEP_EVERY_MILLIS) {
            sweptAt = now;
            windows.values().removeIf(window -> window.used(now) == 0);
            samples.values()
                    .removeIf(latest -> latest.isEmpty() || latest.getLast().expiresAt() <= now);
        }
    }

    /** A sliding window. Spends close in time merge and expire with the last of them, which bounds its size. */
    private static final class Window {
        private static final int SLICES = 128;

        private final ArrayDeque<Expiring> spends = new ArrayDeque<>(2);
        private long total;

        long used(long now) {
            while (!spends.isEmpty() && spends.getFirst().expiresAt() <= now) {
                total -= spends.remove().value();
            }
            return total;
        }

        void spend(int tokens, long windowMillis, long now) {
            long slice = Math.max(1, windowMillis / SLICES);
            long expiresAt = now + windowMillis;
            boolean merges = !spends.isEmpty() && spends.getLast().expiresAt() / slice == expiresAt / slice;
            spends.add(new Expiring(tokens + (merges ? spends.removeLast().value() : 0), expiresAt));
            total += tokens;
        }
    }
}
