package rlgateway.rules;

import java.time.Duration;
import java.util.Optional;

/**
 * Passes while its tracker's latency is below the threshold.
 *
 * @param threshold empty for requests that the guard skips
 */
public record Guard(String name, Tracker tracker, Table<Optional<Duration>> threshold, boolean shadow) {
    public Guard inShadow() {
        return new Guard(name, tracker, threshold, true);
    }
}
