package rlgateway.config;

import static java.util.Objects.requireNonNullElse;

import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import rlgateway.client.KeyLimits;
import rlgateway.client.RequestPolicy;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.BadKeyException;
import rlgateway.rules.settings.RatelimitlySettings;
import rlgateway.rules.settings.Secret;

/** Reads the settings of {@code engine.type = ratelimitly}. */
final class RatelimitlyReader {
    private static final String KEY_VARIABLE = "RATELIMITLY_AUTH_KEY";
    private static final String TENANT_VARIABLE = "RATELIMITLY_TENANT";
    private static final int MOST_UNITS = 65_535;

    private enum PolicyType {
        STANDARD,
        SINGLE_ROUND,
        CUSTOM
    }

    private enum GapType {
        FIXED,
        LINEAR,
        EXPONENTIAL
    }

    private RatelimitlyReader() {}

    static @Nullable RatelimitlySettings read(Section engine) {
        ApiKey key = key(engine);
        String tenant = tenant(engine);
        InetAddress bind = engine.optional("bind", setting -> Addresses.ip(Values.word(setting)));
        Section policySection = engine.section("policy");
        RequestPolicy policy = policySection.whole().read(unused -> policy(policySection));
        if (key == null) {
            return null;
        }
        if (policy != null) {
            new KeyLimits(key).checkHorizon(policy).ifPresent(policySection.whole()::error);
        }
        return new RatelimitlySettings(
                key,
                requireNonNullElse(tenant, key.defaultTenant()),
                bind,
                requireNonNullElse(policy, RequestPolicy.DEFAULT));
    }

    private static @Nullable ApiKey key(Section engine) {
        String source = engine.oneOf("key-file", "key");
        if (source != null) {
            return engine.optional(source, setting -> {
                Secret text = source.equals("key") ? Values.secret(setting) : Values.secretFile(setting);
                return parse(text.reveal(), "");
            });
        }
        String text = engine.reading().environment(KEY_VARIABLE);
        if (text == null || text.isBlank()) {
            engine.at("key-file").error("there is no API key; add key-file = \"rl.key\", or set " + KEY_VARIABLE);
            return null;
        }
        return engine.at("key").read(unused -> parse(text, KEY_VARIABLE + ": "));
    }

    private static ApiKey parse(String text, String source) {
        try {
            return ApiKey.parse(text);
        } catch (BadKeyException e) {
            String why = String.valueOf(e.getMessage());
            throw new Mistake(source + why + (why.contains("; ") ? "" : "; copy the whole key again"));
        }
    }

    private static @Nullable String tenant(Section engine) {
        String inEnvironment = engine.reading().environment(TENANT_VARIABLE);
        if (engine.has("tenant") || inEnvironment == null || inEnvironment.isBlank()) {
            return engine.optional("tenant", setting -> Addresses.hostName(Values.word(setting)));
        }
        try {
            return Addresses.hostName(inEnvironment.strip());
        } catch (Mistake mistake) {
            engine.at("tenant").error(TENANT_VARIABLE + " " + mistake.text());
            return null;
        }
    }

    private static RequestPolicy policy(Section policy) {
        PolicyType type = policy.get("type", Values.choice(PolicyType.class), "standard");
        Duration unit = policy.get("unit", Quantities::duration, "20ms");
        if (type != PolicyType.CUSTOM) {
            for (String key : List.of("replays", "gap", "final-wait", "completion")) {
                policy.refuse(key, "belongs to a custom policy; write type = custom, or remove it");
            }
        }
        try {
            return switch (type) {
                case STANDARD -> RequestPolicy.standard(unit);
                case SINGLE_ROUND -> RequestPolicy.singleRound(unit);
                case CUSTOM -> custom(policy, unit);
            };
        } catch (IllegalArgumentException e) {
            throw new Mistake(String.valueOf(e.getMessage()));
        }
    }

    private static RequestPolicy custom(Section policy, Duration unit) {
        int replays = policy.get("replays", Values.integer(0, MOST_UNITS), "1");
        int finalWait = policy.get("final-wait", Values.integer(0, MOST_UNITS), "1");
        boolean completion = policy.get("completion", Values::flag, "true");
        return new RequestPolicy(unit, replays, gap(policy.section("gap")), finalWait, completion);
    }

    private static RequestPolicy.Gap gap(Section gap) {
        Function<Setting, Integer> units = Values.integer(1, MOST_UNITS);
        GapType type = gap.get("type", Values.choice(GapType.class), "fixed");
        int first = gap.get("first", units, "1");
        if (type == GapType.FIXED) {
            return RequestPolicy.Gap.fixed(first);
        }
        int max = requireNonNullElse(gap.required("max", Values.integer(first, MOST_UNITS), "4"), first);
        return type == GapType.LINEAR
                ? RequestPolicy.Gap.linear(first, gap.get("step", units, "1"), max)
                : RequestPolicy.Gap.exponential(first, gap.get("factor", Values.integer(2, MOST_UNITS), "2"), max);
    }
}
