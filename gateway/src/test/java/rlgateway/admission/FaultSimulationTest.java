package rlgateway.admission;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static rlgateway.admission.Rules.bucket;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import rlgateway.admission.DistantEngine.Line;
import rlgateway.engine.local.LocalEngine;
import rlgateway.rules.Outcome;
import rlgateway.rules.Protection.Fail;
import rlgateway.rules.Tracker;

/** Three workers under engine faults, reloads and aborts, on a virtual clock. A failure prints its seed. */
class FaultSimulationTest {
    private static final int MOST_TOKENS = 8;
    private static final int MOST_SLOTS = 4;
    private static final Tracker TRACKER = Rules.tracker("t", 4, 2, Tracker.Measure.HEAD);

    @Property(tries = 150, seed = "1", shrinking = ShrinkingMode.OFF)
    void everyRequestEndsOnceWithinItsLimitsAndNothingLeaks(@ForAll long seed) {
        Simulation simulation = new Simulation(seed);
        simulation.run();
        simulation.checkEndings();
        simulation.checkRates();
        simulation.checkLeaks();
    }

    private static final class Simulation extends OnVirtualTime {
        private final Random random;
        private final List<Admission> workers = new ArrayList<>();
        private final List<DistantEngine> engines = new ArrayList<>();
        private final Map<String, List<Exchange>> byKey = new HashMap<>();
        private final Map<String, Integer> inFlight = new HashMap<>();
        private final List<Exchange> aborted = new ArrayList<>();
        private Rules rules;
        private double faultRate;

        Simulation(long seed) {
            random = new Random(seed);
        }

        void run() {
            replaceEngines();
            reload();
            for (int step = 0; step < 600; step++) {
                switch (random.nextInt(100)) {
                    case 0 -> replaceEngines();
                    case 1, 2, 3 -> reload();
                    case 4, 5, 6 -> faultRate = List.of(0.0, 0.0, 0.3, 1.0).get(random.nextInt(4));
                    default -> request();
                }
                pass(random.nextInt(30));
            }
            workers.forEach(worker -> worker.retire(() -> {}));
            time.runUntilIdle();
        }

        private void replaceEngines() {
            configure("store" + engines.size(), BREAKER);
            workers.forEach(worker -> worker.retire(() -> {}));
            workers.clear();
            for (int worker = 0; worker < 3; worker++) {
                DistantEngine engine = new DistantEngine(store, time);
                engine.line = () -> random.nextDouble() < faultRate ? pick(Line.values()) : Line.SOUND;
                engines.add(engine);
                workers.add(new Admission(shared, time, engine));
            }
        }

        private void reload() {
            rules = Rules.of(
                            bucket("here")
                                    .rate(MOST_TOKENS + random.nextInt(MOST_TOKENS + 1), SECOND)
                                    .local()
                                    .maxWait(someWait()),
                            bucket("there")
                                    .rate(1 + random.nextInt(MOST_TOKENS), SECOND)
                                    .maxWait(someWait()),
                            bucket("slots-here")
                                    .slots(1 + random.nextInt(MOST_SLOTS))
                                    .local()
                                    .maxWait(someWait()),
                            bucket("slots-there")
                                    .slots(1 + random.nextInt(MOST_SLOTS))
                                    .maxWait(someWait()),
                            bucket("budget").rate(100, SECOND).cost(5).settle(Set.of(), Set.of(), "used", null),
                            bucket("adaptive").adaptive(),
                            bucket("trial").rate(3, SECOND).slots(1).shadow())
                    .guard("guard", TRACKER, 150, random.nextBoolean())
                    .reports(TRACKER)
                    .fail(pick(Fail.values()));
        }

        private Duration someWait() {
            return ofMillis(random.nextBoolean() ? 0 : random.nextInt(2000));
        }

        private <T> T pick(T[] values) {
            return values[random.nextInt(values.length)];
        }

        private void request() {
            String key = "key" + random.nextInt(3);
            Exchange exchange = new Exchange(workers.get(random.nextInt(3)), rules.request(key), it -> serve(it, key));
            byKey.computeIfAbsent(key, same -> new ArrayList<>()).add(exchange);
            if (random.nextInt(6) == 0) {
                later(random.nextBoolean() ? 3 : 500, () -> {
                    if (exchange.decision == null && exchange.fault == null) {
                        aborted.add(exchange.finish());
                    }
                });
            }
        }

        private void serve(Exchange exchange, String key) {
            if (!exchange.proceeds()) {
                exchange.finish();
                return;
            }
            assertThat(inFlight.merge(key, 1, Integer::sum)).isLessThanOrEqualTo(MOST_SLOTS);
            exchange.ticket.forwarding();
            later(100, () -> exchange.ticket.waitingOnClient(random.nextBoolean()));
            later(400, () -> {
                switch (random.nextInt(4)) {
                    case 0 -> exchange.ticket.upstreamFailed();
                    case 1, 2 -> exchange.respond(200, "" + random.nextInt(20));
                    default -> {}
                }
                inFlight.merge(key, -1, Integer::sum);
                exchange.finish(random.nextInt(8) > 0).finish();
            });
        }

        private void later(int mostMillis, Runnable step) {
            time.after(ofMillis(random.nextInt(mostMillis)).toNanos(), step);
        }

        void checkEndings() {
            List<Exchange> all = byKey.values().stream().flatMap(List::stream).toList();
            assertThat(all).allMatch(it -> it.shadowDeniedBy != null, "finished");
            assertThat(all).allMatch(it -> it.decision != null || it.fault != null || aborted.contains(it), "answered");
            assertThat(all)
                    .allMatch(it -> it.fault == null || it.fault.getMessage().equals("planted"));
            List<Decision> decisions =
                    all.stream().map(it -> it.decision).filter(it -> it != null).toList();
            assertThat(decisions).allMatch(it -> it.verdict() == null || it.engineError() == null);
            assertThat(decisions).allMatch(it -> (it.outcome() == Outcome.ALLOWED) == "allow".equals(it.verdict()));
            assertThat(decisions.stream().filter(it -> "allow".equals(it.verdict())))
                    .hasSizeBetween(
                            1,
                            engines.stream().mapToInt(engine -> engine.allows).sum());
            assertThat(decisions.stream().filter(it -> "deny".equals(it.verdict())))
                    .hasSizeLessThanOrEqualTo(
                            engines.stream().mapToInt(engine -> engine.denials).sum());
        }

        void checkRates() {
            for (List<Exchange> exchanges : byKey.values()) {
                assertAtMost(2 * MOST_TOKENS, exchanges, Decision::proceeds);
                assertAtMost(MOST_TOKENS, exchanges, it -> "allow".equals(it.verdict()));
                assertAtMost(MOST_TOKENS, exchanges, it -> it.proceeds() && it.outcome() == Outcome.FAIL_LOCAL);
            }
        }

        /** A token is spent up to one timeout before its decision is heard. */
        private static void assertAtMost(int limit, List<Exchange> exchanges, Predicate<Decision> counted) {
            long[] times = exchanges.stream()
                    .filter(it -> it.decision != null && counted.test(it.decision))
                    .mapToLong(it -> it.decidedAt)
                    .sorted()
                    .toArray();
            for (int at = limit; at < times.length; at++) {
                assertThat(times[at] - times[at - limit])
                        .isGreaterThanOrEqualTo(
                                SECOND.minus(DistantEngine.TIMEOUT).toNanos());
            }
        }

        void checkLeaks() {
            assertThat(shared.waiting()).isZero();
            assertThat(engines).allMatch(engine -> engine.closed);
            for (LocalEngine engine : List.of(local, store)) {
                assertThat(List.of("slots-here", "slots-there", "adaptive", "trial"))
                        .map(engine.statistics()::slotsHeld)
                        .containsOnly(0L);
                assertThat(engine.statistics().read(TRACKER).waiting()).isZero();
            }
            pass(1000);
            local.sweep();
            assertThat(local.statistics().keys()).isZero();
        }
    }
}
