package rlgateway.admission;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.Claim;
import rlgateway.engine.Clock;
import rlgateway.engine.Standing;
import rlgateway.engine.Verdict;
import rlgateway.rules.Tracker;

/** The latency that a remote engine last gave for each tracker, which only verdicts reveal. It is kept to be shown. */
final class RemoteLatencies {
    /** Workers share the readings, so they write one only this often. */
    private static final long RENEW_NANOS = 100_000_000;

    private record Reading(long latencyMillis, long atNanos) {}

    private final Clock clock;
    /** By the trackers' names, which come from configurations. */
    private final Map<String, Reading> readings = new ConcurrentHashMap<>();

    RemoteLatencies(Clock clock) {
        this.clock = clock;
    }

    void note(Verdict verdict) {
        if (verdict instanceof Verdict.Allowed allowed) {
            note(allowed.standings());
        } else if (verdict instanceof Verdict.Denied denied) {
            note(denied.standings());
        }
    }

    private void note(List<Standing> standings) {
        for (int at = 0; at < standings.size(); at++) {
            Standing standing = standings.get(at);
            if (standing.claim() instanceof Claim.Guard guard) {
                Reading last = readings.get(guard.tracker().name());
                long now = clock.nanos();
                if (last == null || now - last.atNanos() >= RENEW_NANOS) {
                    readings.put(guard.tracker().name(), new Reading(standing.latencyMillis(), now));
                }
            }
        }
    }

    @Nullable
    Long latest(Tracker tracker) {
        Reading last = readings.get(tracker.name());
        return last == null || clock.nanos() - last.atNanos() > tracker.ttl().toNanos() ? null : last.latencyMillis();
    }
}
