package rlgateway.admission;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import rlgateway.admission.Rules.BucketRule;
import rlgateway.engine.Engine;
import rlgateway.engine.local.LocalEngine;
import rlgateway.rules.Events;
import rlgateway.rules.Scope;

/**
 * Plays random mixes of rules, outcomes and aborts through admission, beside a ledger that knows no shadow rule and
 * charges no denial. Every verdict must be the ledger's. Windows are a day long, so time plays no part.
 */
public abstract class MixedRulesContractTest {
    private static final List<String> KEYS = List.of("ann", "bob");

    /** The key of clients that leave before their verdict, whose tokens may or may not be spent. */
    private static final String HASTY = "hasty";

    /** The configured engine; null for the local one. */
    protected abstract Engine remote();

    /** Runs a step on the engine's thread, and waits for it. */
    protected void onWorker(Runnable step) {
        step.run();
    }

    /** Waits until the engine has answered every call, and applied every release and correction. */
    protected void flush() {}

    protected int mixes() {
        return 12;
    }

    @Test
    void aDenialSpendsNothingNoSlotLeaksAndAShadowRuleChangesNoVerdict() {
        for (int seed = 0; seed < mixes(); seed++) {
            new Mix(seed).play();
        }
    }

    private record Rule(BucketRule bucket, long limit, int slots) {}

    private record Open(Exchange exchange, List<Rule> enforced, String key) {}

    private final class Mix {
        private final int seed;
        private final Random random;
        private final VirtualScheduler time = new VirtualScheduler();
        private final LocalEngine local = new LocalEngine(time, Events.NONE);
        private final Admission admission =
                new Admission(new SharedAdmission(local, time, Events.NONE), time, remote());
        private final List<Rule> rules = new ArrayList<>();
        private final Map<String, Long> spent = new HashMap<>();
        private final List<Open> open = new ArrayList<>();

        Mix(int seed) {
            this.seed = seed;
            random = new Random(seed);
            String run = UUID.randomUUID().toString();
            for (int at = 0; at < 6; at++) {
                rules.add(rule(at + run));
            }
        }

        private Rule rule(String name) {
            int kind = random.nextInt(3);
            long limit = kind == 0 ? 0 : 4 + random.nextInt(30);
            int slots = kind == 1 ? 0 : 1 + random.nextInt(3);
            BucketRule bucket = Rules.bucket(name).cost(1 + random.nextInt(3));
            if (limit > 0) {
                bucket.rate(limit, Duration.ofDays(1));
                if (random.nextBoolean()) {
                    bucket.settle(Set.of(), Set.of(302), random.nextBoolean() ? "used" : null, null);
                }
            }
            if (slots > 0) {
                bucket.slots(slots);
            }
            bucket.scope = random.nextInt(3) == 0 ? Scope.LOCAL : Scope.ENGINE;
            bucket.shadow = random.nextInt(3) == 0;
            return new Rule(bucket, limit, slots);
        }

        void play() {
            for (int step = 0; step < 80; step++) {
                int choice = random.nextInt(10);
                if (choice == 0) {
                    Rules location = location(someRules());
                    run(() -> new Exchange(admission, location.request(HASTY)).finish(false));
                } else if (choice < 6 || open.isEmpty()) {
                    request();
                } else {
                    end(open.remove(random.nextInt(open.size())));
                }
            }
            open.forEach(this::end);
            for (Rule rule : rules) {
                for (String key : List.of(KEYS.get(0), KEYS.get(1), HASTY)) {
                    assertAllSlotsAreFree(rule, key);
                }
            }
        }

        private List<Rule> someRules() {
            return rules.stream().filter(rule -> random.nextInt(5) < 2).toList();
        }

        private static Rules location(List<Rule> chosen) {
            return Rules.of(chosen.stream().map(Rule::bucket).toArray(BucketRule[]::new));
        }

        private void request() {
            List<Rule> chosen = someRules();
            List<Rule> enforced =
                    chosen.stream().filter(rule -> !rule.bucket.shadow).toList();
            String key = KEYS.get(random.nextInt(KEYS.size()));
            List<String> denying = enforced.stream()
                    .filter(rule -> denies(rule, key))
                    .map(rule -> rule.bucket.name)
                    .toList();

            Exchange exchange = ask(location(chosen), key);

            assertThat(exchange.proceeds()).as("seed %d", seed).isEqualTo(denying.isEmpty());
            assertThat(exchange.decision.deniedBy()).as("seed %d", seed).isSubsetOf(denying);
            if (exchange.proceeds()) {
                enforced.forEach(rule -> spent.merge(rule.bucket.name + key, rule.bucket.cost, Long::sum));
                open.add(new Open(exchange, enforced, key));
            } else {
                run(exchange::finish);
            }
        }

        private boolean denies(Rule rule, String key) {
            long held = open.stream()
                    .filter(other -> other.key.equals(key) && other.enforced.contains(rule))
                    .count();
            return (rule.slots > 0 && held >= rule.slots)
                    || (rule.limit > 0
                            && spent.getOrDefault(rule.bucket.name + key, 0L) + rule.bucket.cost > rule.limit);
        }

        private enum Ending {
            NEVER_SENT,
            ABORTED,
            REFUNDED_STATUS,
            ANSWERED
        }

        private void end(Open request) {
            Ending ending = Ending.values()[random.nextInt(Ending.values().length)];
            long reported = random.nextInt(6);
            run(() -> {
                if (ending == Ending.REFUNDED_STATUS || ending == Ending.ANSWERED) {
                    request.exchange.respond(ending == Ending.ANSWERED ? 200 : 302, "" + reported);
                }
                request.exchange.finish(ending != Ending.NEVER_SENT);
            });
            for (Rule rule : request.enforced) {
                BucketRule bucket = rule.bucket;
                if (bucket.settlement != null) {
                    long used = switch (ending) {
                        case NEVER_SENT, REFUNDED_STATUS -> 0;
                        case ABORTED -> bucket.cost;
                        case ANSWERED -> bucket.settlement.header() == null ? bucket.cost : reported;
                    };
                    spent.merge(bucket.name + request.key, used - bucket.cost, Long::sum);
                }
            }
        }

        /** With a limit of one, a single leaked slot would deny. */
        private void assertAllSlotsAreFree(Rule rule, String key) {
            BucketRule one = Rules.bucket(rule.bucket.name).slots(1);
            one.scope = rule.bucket.scope;
            one.shadow = rule.bucket.shadow;
            Exchange exchange = ask(Rules.of(one), key);
            run(exchange::finish);
            assertThat(exchange.proceeds()).as("seed %d", seed).isTrue();
            assertThat(exchange.shadowDeniedBy).as("seed %d", seed).isEmpty();
        }

        private Exchange ask(Rules location, String key) {
            CompletableFuture<Exchange> decided = new CompletableFuture<>();
            run(() -> new Exchange(admission, location.request(key), decided::complete));
            Exchange exchange = decided.orTimeout(60, TimeUnit.SECONDS).join();
            assertThat(exchange.decision.engineError()).isNull();
            flush();
            return exchange;
        }

        private void run(Runnable step) {
            onWorker(step);
            flush();
        }
    }
}
