package rlgateway.app.probe;

import io.vertx.core.Context;
import java.util.List;
import java.util.Map;
import rlgateway.client.dns.DnsResolver;
import rlgateway.engine.EngineError;
import rlgateway.engine.redis.Inspector;
import rlgateway.engine.redis.net.Dialer;
import rlgateway.engine.redis.net.Fault;
import rlgateway.rules.settings.Address;
import rlgateway.rules.settings.RedisSettings;

/** Walks from the configured servers to each primary, and reads what would make that one lose or refuse counts. */
record RedisSteps(RedisSettings settings, DnsResolver resolver, Context context, Checklist checklist) {
    void run() {
        try (var inspector = new Inspector(settings, resolver, context)) {
            for (Address primary : primaries(inspector)) {
                if (checkRoundTrip(inspector, primary)) {
                    checkInfo(inspector, primary);
                }
            }
        }
    }

    /** Each configured server is tried on its own, so that a healthy one cannot hide a dead one. */
    private List<Address> primaries(Inspector inspector) {
        if (settings.deployment() instanceof RedisSettings.Single) {
            return settings.deployment().seeds();
        }
        boolean sentinels = settings.deployment() instanceof RedisSettings.Sentinel;
        String step = sentinels ? "sentinel" : "node";
        for (Address seed : settings.deployment().seeds()) {
            try {
                long nanos = inspector.roundTrip(seed, sentinels ? Dialer.Role.SENTINEL : Dialer.Role.DATA);
                checklist.pass(step, seed + " answers in " + Checklist.millis(nanos));
            } catch (Fault fault) {
                checklist.warn(step, seed + ": " + fault.getMessage());
            }
        }
        try {
            List<Address> primaries = inspector.primaries();
            checklist.pass("primaries", primaries.toString());
            return primaries;
        } catch (Fault fault) {
            checklist.fail("primaries", fault.getMessage());
            return List.of();
        }
    }

    private boolean checkRoundTrip(Inspector inspector, Address primary) {
        long nanos;
        try {
            nanos = inspector.roundTrip(primary, Dialer.Role.DATA);
        } catch (Fault fault) {
            checklist.fail(
                    fault.kind() == EngineError.DNS ? "dns" : "server",
                    primary + ": " + fault.getMessage() + advice(fault));
            return false;
        }
        String found = "%s answers in %s; the timeout is %d ms"
                .formatted(primary, Checklist.millis(nanos), settings.timeout().toMillis());
        if (nanos >= settings.timeout().toNanos() / 2) {
            checklist.warn("server", found + ", so verdicts may come too late; raise engine.timeout");
        } else {
            checklist.pass("server", found);
        }
        return true;
    }

    private String advice(Fault fault) {
        if (fault.is("NOAUTH")) {
            return "; set engine.password-file";
        }
        boolean mute = fault.kind() == EngineError.TIMEOUT || fault.getMessage().matches(".*(closed|reset).*");
        return mute && settings.tls() == null ? "; if it expects TLS, write rediss://" : "";
    }

    private void checkInfo(Inspector inspector, Address primary) {
        Map<String, String> info;
        try {
            info = inspector.info(primary);
        } catch (Fault fault) {
            checklist.warn("eviction", primary + " does not tell its policy: " + fault.getMessage());
            return;
        }
        String product = info.containsKey("valkey_version")
                ? "Valkey " + info.get("valkey_version")
                : "Redis " + info.get("redis_version");
        if (!info.containsKey("role")) {
            checklist.fail("role", primary + " holds no data; if it is a sentinel, list it in engine.sentinels");
            return;
        } else if ("slave".equals(info.get("role"))) {
            checklist.fail("role", primary + " is a replica; name its primary, or its sentinels");
        } else if ("1".equals(info.get("cluster_enabled")) && settings.deployment() instanceof RedisSettings.Single) {
            checklist.fail("role", primary + " is a node of a cluster; add cluster = true to engine");
        } else {
            checklist.pass("role", primary + " is a primary, " + product);
        }
        String policy = info.getOrDefault("maxmemory_policy", "unknown");
        if (policy.equals("noeviction")) {
            checklist.pass("eviction", primary + " has maxmemory-policy noeviction");
        } else {
            checklist.warn(
                    "eviction",
                    primary + " has maxmemory-policy " + policy
                            + ", so when full it drops counts and clients get past their limits; set noeviction");
        }
    }
}
