package rlgateway.config;

import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Bucket;
import rlgateway.rules.Cases;
import rlgateway.rules.Rate;
import rlgateway.rules.Scope;
import rlgateway.rules.Table;
import rlgateway.rules.Template;

/** Reads one entry of {@code buckets}. */
final class BucketReader {
    private static final Pattern STATUS_CLASS = Pattern.compile("[1-5][xX]{2}");

    private final Variables variables;
    private final Tables tables;
    private final EngineLimits engine;

    BucketReader(Variables variables, Tables tables, EngineLimits engine) {
        this.variables = variables;
        this.tables = tables;
        this.engine = engine;
    }

    Bucket read(String name, Setting setting) {
        Section section = setting.section();
        Template key = section.required("key", variables::key, "\"$remote_addr\"");
        Bucket bucket = new Bucket(
                name,
                requireNonNullElse(key, Template.constant(name)),
                orNone(section.optional("rate", tables.orOff(Quantities::rate))),
                section.get("cost", tables.orOff(Values.number(1, Quantities.MOST_TOKENS)), "1"),
                orNone(section.optional("in-flight", tables.orOff(BucketReader::inFlight))),
                section.get("when-missing", Values.choice(Bucket.WhenMissing.class), "address"),
                section.get("scope", Values.choice(Scope.class), "engine"),
                section.get("shadow", Values::flag, "false"),
                section.optional("wire-name", variables::key),
                settlement(section),
                section.get("wait", Quantities::durationOrZero, "0s"));
        if (!section.has("rate")) {
            checkWithoutRate(section);
        }
        checkCost(bucket, section);
        engine.check(bucket, section);
        return bucket;
    }

    private static <T> Table<Optional<T>> orNone(@Nullable Table<Optional<T>> table) {
        return table != null ? table : Table.constant(Optional.empty());
    }

    private static Bucket.InFlight inFlight(Setting setting) {
        return setting.is("adaptive")
                ? new Bucket.InFlight.Adaptive()
                : new Bucket.InFlight.Fixed(Values.integer(1, 1_000_000_000).apply(setting));
    }

    private static Bucket.@Nullable Settlement settlement(Section bucket) {
        Section settle = bucket.section("settle");
        String statuses = bucket.oneOf("count-status", "refund-status");
        String source = settle.oneOf("header", "json");
        if (bucket.has("settle") && bucket.at("settle").isBlock() && source == null) {
            settle.whole().error("names nothing to read; add header = NAME or json = \"/usage/total_tokens\"");
        }
        if (statuses == null && source == null) {
            return null;
        }
        return new Bucket.Settlement(
                statuses(bucket, "count-status"),
                statuses(bucket, "refund-status"),
                settle.optional("header", Values::token),
                settle.optional("json", BucketReader::jsonPointer));
    }

    private static Set<Integer> statuses(Section bucket, String key) {
        return bucket.nonEmptyList(key, BucketReader::statusRange).stream()
                .flatMap(IntStream::boxed)
                .collect(Collectors.toUnmodifiableSet());
    }

    private static IntStream statusRange(Setting setting) {
        String text = Values.word(setting);
        if (STATUS_CLASS.matcher(text).matches()) {
            int first = (text.charAt(0) - '0') * 100;
            return IntStream.range(first, first + 100);
        }
        return IntStream.of(Values.integer(100, 599).apply(setting));
    }

    private static String jsonPointer(Setting setting) {
        String pointer = Values.text(setting);
        if (!pointer.startsWith("/")
                || pointer.replace("~0", "").replace("~1", "").contains("~")) {
            throw new Mistake("is not a JSON pointer; write one such as \"/usage/total_tokens\"");
        }
        return pointer;
    }

    private static void checkWithoutRate(Section section) {
        if (!section.has("in-flight")) {
            section.whole().error("limits nothing; add a rate, as in rate = \"100/s\", or in-flight");
            return;
        }
        for (String key : List.of("cost", "count-status", "refund-status", "settle", "wait")) {
            section.refuse(key, "concerns a rate, and this bucket has none; add one, or remove " + key);
        }
    }

    /** Such a request would be denied for ever. */
    private static void checkCost(Bucket bucket, Section section) {
        Table<Optional<Long>> costs = bucket.cost();
        Table<Optional<Rate>> rates = bucket.rate();
        if (costs.by().text().equals(rates.by().text())
                && costs.cases() instanceof Cases<Optional<Long>> costCases
                && rates.cases() instanceof Cases<Optional<Rate>> rateCases
                && costCases.regexes().isEmpty()
                && rateCases.regexes().isEmpty()) {
            // Both follow the same text, so only some pairs can meet.
            Stream.concat(costCases.exact().keySet().stream(), rateCases.exact().keySet().stream())
                    .forEach(text -> checkCost(
                            requireNonNullElse(costCases.find(text), costs.fallback()),
                            requireNonNullElse(rateCases.find(text), rates.fallback()),
                            section));
            checkCost(costs.fallback(), rates.fallback(), section);
        } else {
            checkCost(
                    costs.values().flatMap(Optional::stream).max(Comparator.naturalOrder()),
                    rates.values().flatMap(Optional::stream).min(Comparator.comparingLong(Rate::limit)),
                    section);
        }
    }

    private static void checkCost(Optional<Long> cost, Optional<Rate> rate, Section section) {
        if (cost.isPresent() && rate.isPresent() && cost.get() > rate.get().limit()) {
            long windows = (cost.get() + rate.get().limit() - 1) / rate.get().limit();
            Rate roomy =
                    new Rate(rate.get().limit() * windows, rate.get().windowMillis() * Math.min(windows, 1_000_000));
            section.at("cost")
                    .error("a cost of " + cost.get() + " never fits into " + rate.get()
                            + "; lower it, or write a rate with room for it, such as \"" + roomy + "\"");
        }
    }
}
