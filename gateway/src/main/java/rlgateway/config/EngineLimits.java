package rlgateway.config;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rlgateway.client.KeyLimits;
import rlgateway.rules.Bucket;
import rlgateway.rules.Guard;
import rlgateway.rules.Octets;
import rlgateway.rules.Protection;
import rlgateway.rules.Scope;
import rlgateway.rules.Template;
import rlgateway.rules.Tracker;
import rlgateway.rules.settings.EngineSettings;
import rlgateway.rules.settings.RatelimitlySettings;

/** Refuses the rules that the configured engine cannot keep. */
final class EngineLimits {
    private static final int LONGEST_LABEL = 256;
    private static final String KEEP_LOCALLY = "the ratelimitly engine cannot keep this; add scope = local to the ";

    private final boolean remote;
    private final boolean ratelimitly;
    private final @Nullable KeyLimits key;

    EngineLimits(EngineSettings.Store store) {
        this.remote = !(store instanceof EngineSettings.Local);
        this.ratelimitly = store.type().equals("ratelimitly");
        this.key = store instanceof RatelimitlySettings settings ? new KeyLimits(settings.key()) : null;
    }

    /** Whether the engine may give no decision. */
    boolean isRemote() {
        return remote;
    }

    void check(Bucket bucket, Section section) {
        if (!ratelimitly || bucket.scope() == Scope.LOCAL) {
            return;
        }
        for (String setting : List.of("in-flight", "count-status", "refund-status", "settle")) {
            section.refuse(setting, KEEP_LOCALLY + "bucket");
        }
        if (!bucket.maxWait().isZero()) {
            section.refuse("wait", KEEP_LOCALLY + "bucket");
        }
        bucket.cost()
                .values()
                .flatMap(Optional::stream)
                .forEach(cost -> atMost(cost, KeyLimits.MAX_TOKENS, "", section.at("cost")));
        bucket.rate().values().flatMap(Optional::stream).forEach(rate -> {
            atMost(rate.limit(), KeyLimits.MAX_FIELD, "", section.at("rate"));
            if (key != null) {
                key.checkWindow(rate.windowMillis()).ifPresent(section.at("rate")::error);
            }
        });
    }

    void check(Tracker tracker, Section section) {
        if (tracker.external() && (!remote || tracker.scope() == Scope.LOCAL)) {
            section.at("external")
                    .warn("nothing outside can report to a tracker in this process; use a shared engine, or remove it");
        }
        if (ratelimitly && tracker.scope() == Scope.ENGINE) {
            atMost(tracker.ttl().toMillis(), KeyLimits.MAX_FIELD, "ms", section.at("ttl"));
            if (key != null) {
                key.checkBufferSize(tracker.bufferSize()).ifPresent(section.at("buffer-size")::error);
            }
        }
    }

    void check(Guard guard, Section section) {
        if (ratelimitly && guard.tracker().scope() == Scope.ENGINE) {
            guard.threshold()
                    .values()
                    .flatMap(Optional::stream)
                    .forEach(limit -> atMost(limit.toMillis(), KeyLimits.MAX_FIELD, "ms", section.at("threshold")));
            checkShadow(guard, section.at("shadow"));
        }
    }

    void checkShadow(Guard guard, Setting shadow) {
        if (ratelimitly && guard.shadow() && guard.tracker().scope() == Scope.ENGINE) {
            shadow.error("the guard " + guard.name() + " is in shadow, and " + KEEP_LOCALLY + "tracker "
                    + guard.tracker().name());
        }
    }

    /** Enforced and shadow rules travel in separate requests. */
    void check(Protection protection, Setting location) {
        if (key == null) {
            return;
        }
        Template label = protection.label();
        int labelBytes = label == null
                ? 0
                : label.variables().isEmpty()
                        ? Math.min(LONGEST_LABEL, Octets.bytes(label.text()).length)
                        : LONGEST_LABEL;
        for (boolean shadow : new boolean[] {false, true}) {
            long buckets = protection.buckets().stream()
                    .filter(bucket -> bucket.scope() == Scope.ENGINE && bucket.shadow() == shadow)
                    .count();
            long guards = protection.guards().stream()
                    .filter(guard -> guard.tracker().scope() == Scope.ENGINE && guard.shadow() == shadow)
                    .count();
            key.checkFits((int) buckets, (int) guards, labelBytes).ifPresent(location::error);
        }
    }

    private static void atMost(long value, long most, String unit, Setting setting) {
        if (value > most) {
            setting.error(
                    value + unit + " is more than the ratelimitly engine can carry; write at most " + most + unit);
        }
    }
}
