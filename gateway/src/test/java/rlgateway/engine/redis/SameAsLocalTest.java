package rlgateway.engine.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import rlgateway.engine.Claim;
import rlgateway.engine.Counter;
import rlgateway.engine.Engine;
import rlgateway.engine.Measurement;
import rlgateway.engine.Permit;
import rlgateway.engine.Standing;
import rlgateway.engine.Verdict;
import rlgateway.engine.local.LocalEngine;
import rlgateway.rules.Events;
import rlgateway.rules.Key;
import rlgateway.rules.Rate;
import rlgateway.rules.Tracker;

/** Both engines get the same random history on one clock, and must agree on every figure of every verdict. */
class SameAsLocalTest {
    private static final long[] WINDOWS = {1, 7, 1000, 60_000, 30 * 86_400_000L};
    private static final List<Tracker> TRACKERS = List.of(
            TestWorker.tracker("few", Duration.ofSeconds(2), 3, 2),
            TestWorker.tracker("many", Duration.ofMinutes(5), 16, 4));

    @Property(tries = 60, seed = "5", shrinking = ShrinkingMode.OFF)
    void everyVerdictIsTheSame(@ForAll long seed) {
        var nanos = new AtomicLong(1_800_000_000_000_000_000L);
        var random = new Random(seed);
        long window = WINDOWS[random.nextInt(WINDOWS.length)];
        long script = random.nextLong();
        var local = new History(new LocalEngine(nanos::get, Events.NONE), script, window);
        try (var worker = new TestWorker(TestWorker.onClock(TestWorker.settings(RedisServer.shared()), nanos::get))) {
            var redis = new History(worker.engine, script, window);
            for (int turn = 0; turn < 250; turn++) {
                // Steps of about a cell fill a window with entries; whole cells and windows land on its edges.
                long micros = window * 1000;
                long[] pauses = {0, 1, random.nextLong(micros / 16), random.nextLong(micros / 16), micros / 32, 20_000};
                nanos.addAndGet(1000 * (random.nextInt(60) == 0 ? micros : pauses[random.nextInt(pauses.length)]));
                local.turn();
                worker.run(redis::turn);
                assertThat(redis.takeVerdicts()).as("turn %d", turn).isEqualTo(local.takeVerdicts());
            }
        }
    }

    private record Outcome(boolean allowed, List<Standing> standings) {}

    private record Held(Permit permit, List<Claim> claims) {}

    private static final class History {
        private final Engine engine;
        private final Random random;
        private final long window;
        private final List<Held> held = new ArrayList<>();
        private final List<Measurement> open = new ArrayList<>();
        private List<Outcome> verdicts = new ArrayList<>();

        History(Engine engine, long seed, long window) {
            this.engine = engine;
            this.random = new Random(seed);
            this.window = window;
        }

        List<Outcome> takeVerdicts() {
            List<Outcome> taken = verdicts;
            verdicts = new ArrayList<>();
            return taken;
        }

        void turn() {
            for (int ends = random.nextInt(3); ends > 0 && !held.isEmpty(); ends--) {
                end(held.remove(random.nextInt(held.size())));
            }
            measure();
            if (random.nextInt(80) == 0) {
                engine.reset(counter("a"), Set.of(window, 2 * window), done -> {});
                return;
            }
            for (int requests = random.nextInt(4); requests > 0; requests--) {
                List<Claim> claims = claims();
                engine.decide(claims, "", note(claims));
            }
        }

        private Consumer<Verdict> note(List<Claim> claims) {
            return verdict -> {
                if (verdict instanceof Verdict.Allowed allowed) {
                    held.add(new Held(allowed.permit(), claims));
                    verdicts.add(new Outcome(true, allowed.standings()));
                } else {
                    verdicts.add(new Outcome(false, ((Verdict.Denied) verdict).standings()));
                }
            };
        }

        private List<Claim> claims() {
            var claims = new ArrayList<Claim>();
            // Provisional, since this history refunds at any time; KnownDenialsTest covers the other kind.
            claims.add(new Claim.Tokens(counter("a"), new Rate(40 + 20 * random.nextInt(2), window), cost(), true));
            if (random.nextBoolean()) {
                claims.add(new Claim.Tokens(counter("b"), new Rate(random.nextInt(12), 2 * window), cost(), true));
            }
            if (random.nextInt(4) == 0) {
                claims.add(random.nextInt(claims.size() + 1), new Claim.Slot(counter("a"), random.nextInt(3)));
            }
            for (Tracker tracker : TRACKERS) {
                if (random.nextInt(4) == 0) {
                    var guard = new Claim.Guard("g", tracker, random.nextBoolean() ? 20 : 70, random.nextInt(5) == 0);
                    claims.add(random.nextInt(claims.size() + 1), guard);
                }
            }
            return claims;
        }

        private long cost() {
            return random.nextInt(3) == 0 ? random.nextInt(9) : 1;
        }

        private Counter counter(String bucket) {
            return new Counter(bucket, new Key(List.of("k"), random.nextInt(6) == 0), random.nextInt(6) == 0, null);
        }

        private void end(Held ending) {
            for (Claim claim : ending.claims) {
                if (claim instanceof Claim.Tokens tokens && random.nextInt(6) == 0) {
                    ending.permit.correct(tokens, random.nextInt(400) == 0 ? Long.MAX_VALUE : random.nextInt(6));
                    ending.permit.release();
                    return;
                }
            }
            if (random.nextInt(5) == 0) {
                ending.permit.cancel();
            }
            ending.permit.release();
        }

        private void measure() {
            if (random.nextInt(3) > 0) {
                open.add(engine.measure(TRACKERS.get(random.nextInt(TRACKERS.size()))));
                open.get(open.size() - 1).waiting(random.nextInt(30) * 1_000_000L);
            }
            if (!open.isEmpty() && random.nextInt(4) > 0) {
                int at = random.nextInt(open.size());
                switch (random.nextInt(8)) {
                    case 0 -> open.get(at).paused();
                    case 1 -> open.remove(at).discard();
                    default -> open.remove(at).report(10 + random.nextInt(150));
                }
            }
        }
    }
}
