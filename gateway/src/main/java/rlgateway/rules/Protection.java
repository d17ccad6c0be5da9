package rlgateway.rules;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rules of a location, inherited ones included, each once. Those that the location puts in shadow say so themselves.
 *
 * @param failLocalShare the part of each limit that this process admits under {@link Fail#LOCAL}
 */
public record Protection(
        List<Bucket> buckets,
        List<Guard> guards,
        List<Tracker> reports,
        @Nullable Template label,
        Fail fail,
        int failStatus,
        double failLocalShare) {

    /** What happens when the engine gives no decision. */
    public enum Fail {
        OPEN,
        CLOSE,
        LOCAL
    }

    /** Whether the verdict may depend on the configured engine, and so on {@link #fail}. */
    public boolean asksEngine() {
        return buckets.stream().anyMatch(bucket -> !bucket.shadow() && bucket.scope() == Scope.ENGINE)
                || guards.stream()
                        .anyMatch(guard -> !guard.shadow() && guard.tracker().scope() == Scope.ENGINE);
    }

    boolean restricts() {
        for (Bucket bucket : buckets) {
            if (!bucket.shadow()) {
                return true;
            }
        }
        for (Guard guard : guards) {
            if (!guard.shadow()) {
                return true;
            }
        }
        return false;
    }
}
