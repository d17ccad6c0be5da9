package rlgateway.bench.overload;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** How the requests ended in one phase, under one kind of protection. */
final class Tally {
    static final String HEADINGS = "Goodput | p99 | Denied | Given up | Errors";

    /** Of the replies that took a worker: the fast ones would flatter both figures. */
    private final List<Long> latencies = new ArrayList<>();

    private int fastReplies;
    private int denied;
    int gaveUp;

    /** Any other ending, and requests that this machine was too busy to send in time. */
    int errors;

    void answered(int status, boolean fast, long latencyNanos) {
        if (status == 200 && !fast) {
            latencies.add(latencyNanos);
        } else if (status == 200) {
            fastReplies++;
        } else if (status == 429) {
            denied++;
        } else {
            errors++;
        }
    }

    /** @param capacity how many requests the workers could serve in the phase */
    String row(double capacity) {
        latencies.sort(null);
        double all = latencies.size() + fastReplies + denied + errors + gaveUp;
        return String.format(
                Locale.ROOT,
                "%.0f%% | %s | %.0f%% | %.0f%% | %d",
                100 * latencies.size() / capacity,
                latencies.isEmpty()
                        ? "-"
                        : TimeUnit.NANOSECONDS.toMillis(latencies.get(latencies.size() * 99 / 100)) + " ms",
                100 * denied / all,
                100 * gaveUp / all,
                errors);
    }
}
