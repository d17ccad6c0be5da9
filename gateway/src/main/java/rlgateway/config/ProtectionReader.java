package rlgateway.config;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import rlgateway.rules.Bucket;
import rlgateway.rules.Guard;
import rlgateway.rules.Protection;
import rlgateway.rules.Template;
import rlgateway.rules.Tracker;

/** Reads a location's rules and its failure policy. */
final class ProtectionReader {
    /** The rules that one block names. */
    private record Named(List<Bucket> buckets, List<Guard> guards, List<Tracker> reports) {
        static final Named NONE = new Named(List.of(), List.of(), List.of());
    }

    private final Rules rules;
    private final EngineLimits engine;
    private final boolean defaultsSayFail;
    private final Inherited<Boolean> shadow;
    private final Inherited<Optional<Template>> label;
    private final Inherited<Optional<Protection.Fail>> fail;
    private final Inherited<Integer> failStatus;
    private final Inherited<Double> failLocalShare;
    private final Named inherited;

    ProtectionReader(Section defaults, Variables variables, Rules rules, EngineLimits engine) {
        this.rules = rules;
        this.engine = engine;
        defaultsSayFail = defaults.has("fail");
        shadow = Inherited.value(defaults, "shadow", Values::flag, "false");
        label = Inherited.optional(defaults, "label", variables::template);
        fail = Inherited.optional(defaults, "fail", Values.choice(Protection.Fail.class));
        failStatus = Inherited.value(defaults, "fail-status", Values.integer(400, 599), "429");
        failLocalShare = Inherited.value(defaults, "fail-local-share", ProtectionReader::share, "1");
        inherited = named(defaults);
    }

    private static double share(Setting setting) {
        String text = setting.text().strip();
        double share = text.matches("[0-9]*\\.?[0-9]+") ? Double.parseDouble(text) : 0;
        if (share <= 0 || share > 1) {
            throw new Mistake("is not above 0 and at most 1; for one of four gateways write 0.25");
        }
        return share;
    }

    private Named named(Section section) {
        List<Bucket> buckets = section.list("buckets", rules::bucketsNamedBy).stream()
                .flatMap(List::stream)
                .toList();
        List<Guard> guards = section.list("guards", rules.guards()::find);
        List<Tracker> reports = section.list("reports", rules.trackers()::use);
        if (!shadow.of(section)) {
            return new Named(buckets, guards, reports);
        }
        guards.stream()
                .filter(guard -> !guard.shadow())
                .forEach(guard -> engine.checkShadow(guard.inShadow(), section.at("shadow")));
        return new Named(
                buckets.stream().map(Bucket::inShadow).toList(),
                guards.stream().map(Guard::inShadow).toList(),
                reports);
    }

    Protection read(Section location) {
        Named own = named(location);
        Named above = location.get("inherit", Values::flag, "true") ? inherited : Named.NONE;
        Protection protection = new Protection(
                eachOnce(above.buckets(), own.buckets(), Bucket::name, Bucket::shadow),
                eachOnce(above.guards(), own.guards(), Guard::name, Guard::shadow),
                eachOnce(above.reports(), own.reports(), Tracker::name, tracker -> false),
                label.of(location).orElse(null),
                fail.of(location).orElse(Protection.Fail.OPEN),
                failStatus.of(location),
                failLocalShare.of(location));
        if (engine.isRemote() && !defaultsSayFail && !location.has("fail") && protection.asksEngine()) {
            location.at("fail")
                    .error("is missing, and the engine may give no decision; write fail = open, close or local, here"
                            + " or in defaults");
        }
        engine.check(protection, location.whole());
        return protection;
    }

    /** A rule that is named both enforced and in shadow is enforced. */
    private static <T> List<T> eachOnce(List<T> above, List<T> own, Function<T, String> name, Predicate<T> inShadow) {
        Map<String, T> rules = new LinkedHashMap<>();
        Stream.concat(above.stream(), own.stream())
                .forEach(rule -> rules.merge(name.apply(rule), rule, (one, other) -> inShadow.test(one) ? other : one));
        return List.copyOf(rules.values());
    }
}
