package rlgateway.config;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import rlgateway.rules.Action;
import rlgateway.rules.Bucket;
import rlgateway.rules.Guard;
import rlgateway.rules.Location;
import rlgateway.rules.Protection;
import rlgateway.rules.Scope;
import rlgateway.rules.Table;
import rlgateway.rules.Tracker;

/** The {@code buckets}, {@code groups}, {@code trackers} and {@code guards} blocks. */
final class Rules {
    /** Bounds the memory of a tracker, and the work of keeping it. */
    private static final int MOST_SAMPLES = 65_535;

    private final EngineLimits engine;
    private final Definitions<Bucket> buckets;
    private final Definitions<List<Bucket>> groups;
    private final Definitions<Tracker> trackers;
    private final Definitions<Guard> guards;
    private final Set<String> bucketsAndGroups = new LinkedHashSet<>();
    private final Set<String> reported = new HashSet<>();

    Rules(Section root, Variables variables, EngineLimits engine) {
        this.engine = engine;
        Tables tables = new Tables(variables);
        BucketReader bucketReader = new BucketReader(variables, tables, engine);
        buckets = new Definitions<>(root, "buckets", bucketReader::read);
        groups = new Definitions<>(root, "groups", (name, group) -> {
            if (buckets.names().contains(name)) {
                group.error("a bucket has this name too; rename one of them");
            }
            return group.nonEmptyList(buckets::find);
        });
        bucketsAndGroups.addAll(buckets.names());
        bucketsAndGroups.addAll(groups.names());
        trackers = new Definitions<>(root, "trackers", (name, tracker) -> tracker(name, tracker.section(), engine));
        guards = new Definitions<>(root, "guards", (name, guard) -> guard(name, guard.section(), tables));
    }

    private static Tracker tracker(String name, Section section, EngineLimits engine) {
        Tracker tracker = new Tracker(
                name,
                section.get("ttl", Quantities::duration, "30s"),
                section.get("max-samples", Values.integer(1, MOST_SAMPLES), "128"),
                section.get("min-samples", Values.integer(1, MOST_SAMPLES), "8"),
                section.get("buffer-size", Values.integer(1, MOST_SAMPLES), "32"),
                section.get("measure", Values.choice(Tracker.Measure.class), "head"),
                section.get("external", Values::flag, "false"),
                section.get("scope", Values.choice(Scope.class), "engine"),
                requireNonNullElse(section.optional("wire-name", Values::text), name));
        if (tracker.minSamples() > tracker.maxSamples()) {
            section.at("min-samples")
                    .error("is " + tracker.minSamples()
                            + ", above max-samples, so no guard would ever close; lower it");
        }
        engine.check(tracker, section);
        return tracker;
    }

    private Guard guard(String name, Section section, Tables tables) {
        Tracker tracker = section.required("tracker", trackers::use, "NAME");
        Table<Optional<Duration>> threshold =
                section.required("threshold", tables.orOff(Quantities::duration), "100ms");
        boolean shadow = section.get("shadow", Values::flag, "false");
        if (buckets.names().contains(name)) {
            section.whole().error("a bucket has this name too, and a denial could not tell them apart; rename one");
        }
        if (tracker == null || threshold == null) {
            throw Mistake.alreadyTold();
        }
        Guard guard = new Guard(name, tracker, threshold, shadow);
        engine.check(guard, section);
        return guard;
    }

    Definitions<Bucket> buckets() {
        return buckets;
    }

    Definitions<Tracker> trackers() {
        return trackers;
    }

    Definitions<Guard> guards() {
        return guards;
    }

    /** The bucket that the setting names, or those of the group. */
    List<Bucket> bucketsNamedBy(Setting reference) {
        String name = Values.word(reference);
        if (groups.names().contains(name)) {
            return groups.use(reference);
        }
        if (!buckets.names().contains(name)) {
            throw buckets.unknown(reference, bucketsAndGroups);
        }
        return List.of(buckets.find(reference));
    }

    void usedBy(Location location) {
        Protection protection = location.protection();
        protection.buckets().forEach(bucket -> buckets.markUsed(bucket.name()));
        protection.guards().forEach(guard -> guards.markUsed(guard.name()));
        if (location.action() instanceof Action.Forward) {
            protection.reports().forEach(tracker -> reported.add(tracker.name()));
        }
    }

    void checkUse() {
        buckets.warnOfUnused("name it in a location's buckets");
        groups.warnOfUnused("name it in a location's buckets");
        guards.warnOfUnused("name it in a location's guards");
        trackers.warnOfUnused("name it in a guard and in a location's reports");
        guards.all().forEach((name, guard) -> {
            String tracker = guard.tracker().name();
            if (guards.isUsed(name) && !guard.tracker().external() && !reported.contains(tracker)) {
                guards.definitionOf(name)
                        .error("nothing reports to its tracker, so it would never close; add reports = [" + tracker
                                + "] to a location that forwards, or mark the tracker external");
            }
        });
    }
}
