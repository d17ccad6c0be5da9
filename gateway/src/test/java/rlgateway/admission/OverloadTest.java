package rlgateway.admission;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import rlgateway.admission.OverloadSimulation.Figures;
import rlgateway.rules.Tracker;

/** Guards and adaptive limits before a simulated backend: 20 workers of 50 ms unless a test says otherwise. */
class OverloadTest {
    private static final int OVERLOAD = 1200;

    private final OverloadSimulation adaptive =
            new OverloadSimulation(Rules.of(Rules.bucket("a").adaptive()));

    private static OverloadSimulation guarded(int maxSamples) {
        Tracker tracker = Rules.tracker("t", maxSamples, 8, Tracker.Measure.HEAD);
        return new OverloadSimulation(Rules.of().guard("g", tracker, 100, false).reports(tracker));
    }

    private static void assertHolds(Figures figures, double goodput, long p99Millis) {
        assertThat(figures.goodput()).isGreaterThanOrEqualTo(goodput);
        assertThat(figures.p99Millis()).isLessThanOrEqualTo(p99Millis);
    }

    private static void assertHoldsWhileCapacityHalves(
            OverloadSimulation backend, double goodput, long p99Millis, long halvedP99Millis) {
        assertHolds(backend.run(OVERLOAD, 30), goodput, p99Millis);
        backend.workers = 10;
        assertHolds(backend.run(OVERLOAD, 30), goodput, halvedP99Millis);
        backend.workers = 20;
        assertHolds(backend.run(OVERLOAD, 30), goodput, p99Millis);
    }

    @Test
    void withoutProtectionTheBackendWorksOnlyForClientsThatHaveLeft() {
        assertThat(new OverloadSimulation(Rules.of()).run(OVERLOAD, 60).goodput())
                .isLessThan(0.1);
    }

    @Test
    void aGuardKeepsTheBackendUseful() {
        assertHoldsWhileCapacityHalves(guarded(128), 0.9, 750, 1400);
        assertHoldsWhileCapacityHalves(guarded(16), 0.8, 450, 850);
    }

    @Test
    void anAdaptiveLimitKeepsTheQueueShortAndDoesNotDrift() {
        assertHoldsWhileCapacityHalves(adaptive, 0.95, 120, 200);
        assertHolds(adaptive.run(OVERLOAD, 200), 0.95, 120);
    }

    @Test
    void anAdaptiveLimitCopesWithLatenciesThatVaryWidely() {
        adaptive.spread = Random::nextExponential;
        assertHoldsWhileCapacityHalves(adaptive, 0.9, 350, 350);
    }

    @Test
    void aLongTailDoesNotPassForAQueue() {
        adaptive.spread = random -> Math.exp(1.3 * random.nextGaussian() - 0.845);
        assertHolds(adaptive.run(OVERLOAD, 60), 0.85, 600);
        adaptive.workers = 300;
        adaptive.run(OVERLOAD, 30);
        assertThat(adaptive.run(OVERLOAD, 30).denied()).isLessThan(0.01);
    }

    @Test
    void gatewaysThatShareABackendDoNotDriveEachOthersLimitsUp() {
        for (int gateways = 2; gateways <= 4; gateways++) {
            adaptive.run(OVERLOAD, 3);
            adaptive.addGateway();
            adaptive.run(OVERLOAD, 60);
            assertHolds(adaptive.run(OVERLOAD, 20), 0.95, 150);
        }
    }

    @Test
    void adaptiveSlotsAreCountedInThisProcessWhateverTheEngine() {
        adaptive.ask(adaptive.sharing, Rules.of(Rules.bucket("a").adaptive()));
        assertThat(adaptive.local.statistics().slotsHeld("a")).isEqualTo(1);
        assertThat(adaptive.remote.labels).isEmpty();
    }

    @Test
    void anAdaptiveLimitLearnsThatTheWorkItselfHasBecomeSlower() {
        adaptive.run(OVERLOAD, 15);
        adaptive.serviceMillis = 150;
        adaptive.run(OVERLOAD, 20);
        assertHolds(adaptive.run(OVERLOAD, 30), 0.95, 350);
    }

    @Test
    void anAdaptiveLimitComesDownToASmallBackend() {
        adaptive.workers = 2;
        adaptive.run(120, 90);
        assertHolds(adaptive.run(120, 60), 0.95, 300);
    }

    @Test
    void anAdaptiveLimitGetsOutOfTheWayOfAHealthyBackendWithoutGrowingForEver() {
        adaptive.workers = 300;
        adaptive.run(3000, 4);
        assertThat(adaptive.run(3000, 30).denied()).isZero();
        assertThat(adaptive.shared.adaptiveLimit("a").orElseThrow()).isBetween(200, 500);
    }

    @Test
    void inventedKeysShareOneAdaptiveLimitBeyondABound() {
        Rules rules = Rules.of(Rules.bucket("a").adaptive());
        for (int key = 0; key < 3 * AdaptiveLimits.MOST; key++) {
            new Exchange(adaptive.alone, rules.request("key" + key)).finish();
        }
        assertThat(adaptive.shared.adaptiveLimit("a")).hasValue((AdaptiveLimits.MOST + 1) * AdaptiveLimit.START);
    }
}
