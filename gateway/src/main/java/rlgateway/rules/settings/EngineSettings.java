package rlgateway.rules.settings;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The {@code engine} block.
 *
 * @param maxKeys the bound on counters in this process; empty for {@code auto}
 * @param breaker null when it is off
 */
public record EngineSettings(
        Store store, Optional<Integer> maxKeys, @Nullable Breaker breaker) {
    public record Breaker(int failures, Duration probeEvery) {}

    /** The settings of one engine type. Equal values mean that a reload can keep the engine's clients. */
    public interface Store {
        /** The value of {@code engine.type}. */
        String type();
    }

    public record Local() implements Store {
        @Override
        public String type() {
            return "local";
        }
    }
}
