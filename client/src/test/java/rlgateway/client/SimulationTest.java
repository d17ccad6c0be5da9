package rlgateway.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Repeat one run with {@code -Dsimulation.seed=N -Dsimulation.runs=1}, or search further with more runs. */
class SimulationTest {
    @Test
    void eachRequestEndsOnceWithAVerdictThatAServerGaveAndNothingLeaks() {
        long first = Long.getLong("simulation.seed", 0);
        long runs = Long.getLong("simulation.runs", 60);
        var endings = new TreeSet<String>();
        for (long seed = first; seed < first + runs; seed++) {
            try {
                new Simulation(seed)
                        .run()
                        .forEach(result -> endings.add(
                                result instanceof Result.Failed failed
                                        ? failed.cause().name()
                                        : result.isGranted() ? "grant" : "denial"));
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("the simulation failed with seed " + seed, e);
            }
        }
        if (runs >= 60) {
            assertThat(endings).containsExactly("CANCELLED", "IO", "PROTOCOL", "TIMEOUT", "denial", "grant");
        }
    }
}
