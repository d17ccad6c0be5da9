package rlgateway.config;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.settings.EngineSettings;

/** Reads the {@code engine} block. */
final class EngineReader {
    /** Each reads the settings of its own type, and gives null after an error. */
    private interface StoreReader {
        EngineSettings.@Nullable Store read(Section engine);
    }

    /** Stands for a remote engine whose settings are wrong, so that the rules are still checked as for one. */
    private record Unusable(String type) implements EngineSettings.Store {}

    private static final Map<String, StoreReader> STORES = Map.of(
            "local",
            engine -> new EngineSettings.Local(),
            "redis",
            RedisReader::read,
            "ratelimitly",
            RatelimitlyReader::read);

    private EngineReader() {}

    static EngineSettings read(Section engine) {
        Map<String, String> types = STORES.keySet().stream().collect(Collectors.toMap(type -> type, type -> type));
        String type = engine.get("type", Values.choice(types), "local");
        EngineSettings.Store store = requireNonNull(STORES.get(type)).read(engine);
        EngineSettings settings = new EngineSettings(
                store != null ? store : new Unusable(type),
                engine.get("max-keys", Values.unless("auto", Values.integer(1, 1_000_000_000)), "auto"),
                breaker(engine));
        if (engine.whole().keys().stream().anyMatch(key -> !engine.knows(key))) {
            refuseSettingsOfOtherTypes(engine, type);
        }
        return settings;
    }

    private static void refuseSettingsOfOtherTypes(Section engine, String type) {
        boolean typeIsWrong = engine.has("type") && !engine.at("type").is(type);
        STORES.forEach((other, reader) -> {
            for (String key : Section.keysReadBy(reader::read)) {
                if (typeIsWrong) {
                    engine.excuse(key);
                } else if (!engine.knows(key)) {
                    engine.refuse(
                            key,
                            "belongs to another engine than " + type + "; write type = " + other + ", or remove it");
                }
            }
        });
    }

    private static EngineSettings.@Nullable Breaker breaker(Section engine) {
        if (engine.has("breaker") && engine.at("breaker").is("off")) {
            return null;
        }
        Section breaker = engine.section("breaker");
        return new EngineSettings.Breaker(
                breaker.get("failures", Values.integer(1, 1_000_000), "10"),
                breaker.get("probe-every", Quantities::duration, "250ms"));
    }
}
