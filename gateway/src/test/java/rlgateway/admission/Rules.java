package rlgateway.admission;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import rlgateway.rules.Access;
import rlgateway.rules.Action;
import rlgateway.rules.Bucket;
import rlgateway.rules.ClientAddressing;
import rlgateway.rules.Guard;
import rlgateway.rules.IpAddress;
import rlgateway.rules.Location;
import rlgateway.rules.Locations;
import rlgateway.rules.Networks;
import rlgateway.rules.PathRule;
import rlgateway.rules.Presentation;
import rlgateway.rules.Protection;
import rlgateway.rules.Rate;
import rlgateway.rules.Refusal;
import rlgateway.rules.Reply;
import rlgateway.rules.Request;
import rlgateway.rules.Scope;
import rlgateway.rules.Selector;
import rlgateway.rules.Table;
import rlgateway.rules.Target;
import rlgateway.rules.Template;
import rlgateway.rules.Tracker;
import rlgateway.rules.Variable;

/** Builds one location's rules, and requests that have matched it. */
final class Rules {
    private static final ClientAddressing DIRECT = new ClientAddressing(Networks.of(List.of()), "X-Forwarded-For", 64);

    private final List<Bucket> buckets = new ArrayList<>();
    private final List<Guard> guards = new ArrayList<>();
    private final List<Tracker> reports = new ArrayList<>();
    private Protection.Fail fail = Protection.Fail.OPEN;
    private double share = 1;
    private Template label;
    private Locations locations;

    static Rules of(BucketRule... buckets) {
        Rules rules = new Rules();
        for (BucketRule bucket : buckets) {
            rules.buckets.add(bucket.build());
        }
        return rules;
    }

    /** Keyed by the header {@code key}. */
    static BucketRule bucket(String name) {
        return new BucketRule(name);
    }

    static Tracker tracker(String name, int maxSamples, int minSamples, Tracker.Measure measure) {
        return new Tracker(
                name, Duration.ofSeconds(30), maxSamples, minSamples, 32, measure, false, Scope.ENGINE, name);
    }

    static Template template(String text) {
        return Template.parse(text, name -> requireNonNull(Variable.builtIn(name)));
    }

    Rules guard(String name, Tracker tracker, long thresholdMillis, boolean shadow) {
        guards.add(new Guard(name, tracker, Table.constant(Optional.of(Duration.ofMillis(thresholdMillis))), shadow));
        return this;
    }

    Rules reports(Tracker... trackers) {
        reports.addAll(List.of(trackers));
        return this;
    }

    Rules fail(Protection.Fail fail) {
        this.fail = fail;
        return this;
    }

    Rules failLocal(double share) {
        this.share = share;
        return fail(Protection.Fail.LOCAL);
    }

    Rules label(String text) {
        label = template(text);
        return this;
    }

    Request request(String key) {
        return request("192.0.2.1", List.of(Map.entry("key", key)));
    }

    Request request(String peer, List<Map.Entry<String, String>> headers) {
        try {
            Request request = new Request(
                    "GET", "http", "example.test", Target.parse("/"), headers, IpAddress.parse(peer), DIRECT);
            if (locations == null) {
                locations = new Locations(List.of(location()));
            }
            locations.match(request);
            return request;
        } catch (Refusal refusal) {
            throw new AssertionError(refusal);
        }
    }

    private Location location() throws Refusal {
        Reply ok = new Reply(200, List.of(), null);
        return new Location(
                "test",
                "test:1",
                new Selector(List.of(), PathRule.prefix("/"), false, Set.of(), List.of()),
                Access.OPEN,
                new Protection(buckets, guards, reports, label, fail, 429, share),
                new Action.Respond(ok),
                new Presentation(Presentation.RateLimitHeaders.OFF, ok, List.of(), null));
    }

    static final class BucketRule {
        final String name;
        Table<Optional<Rate>> rate = Table.constant(Optional.empty());
        long cost = 1;
        Bucket.InFlight inFlight;
        Bucket.WhenMissing whenMissing = Bucket.WhenMissing.ADDRESS;
        Scope scope = Scope.ENGINE;
        boolean shadow;
        Bucket.Settlement settlement;
        private String key = "$http_key";
        private Template wireName;
        private Duration maxWait = Duration.ZERO;

        private BucketRule(String name) {
            this.name = name;
        }

        BucketRule key(String key) {
            this.key = key;
            return this;
        }

        BucketRule rate(long limit, Duration window) {
            return rate(Table.constant(Optional.of(new Rate(limit, window.toMillis()))));
        }

        BucketRule rate(Table<Optional<Rate>> rate) {
            this.rate = rate;
            return this;
        }

        BucketRule cost(long cost) {
            this.cost = cost;
            return this;
        }

        BucketRule slots(int slots) {
            inFlight = new Bucket.InFlight.Fixed(slots);
            return this;
        }

        BucketRule adaptive() {
            inFlight = new Bucket.InFlight.Adaptive();
            return this;
        }

        BucketRule whenMissing(Bucket.WhenMissing whenMissing) {
            this.whenMissing = whenMissing;
            return this;
        }

        BucketRule local() {
            scope = Scope.LOCAL;
            return this;
        }

        BucketRule shadow() {
            shadow = true;
            return this;
        }

        BucketRule wireName(String text) {
            wireName = template(text);
            return this;
        }

        BucketRule settle(Set<Integer> count, Set<Integer> refund, String header, String pointer) {
            settlement = new Bucket.Settlement(count, refund, header, pointer);
            return this;
        }

        BucketRule maxWait(Duration maxWait) {
            this.maxWait = maxWait;
            return this;
        }

        Bucket build() {
            return new Bucket(
                    name,
                    template(key),
                    rate,
                    Table.constant(Optional.of(cost)),
                    Table.constant(Optional.ofNullable(inFlight)),
                    whenMissing,
                    scope,
                    shadow,
                    wireName,
                    settlement,
                    maxWait);
        }
    }
}
