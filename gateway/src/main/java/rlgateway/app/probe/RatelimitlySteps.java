package rlgateway.app.probe;

import io.netty.util.NetUtil;
import io.vertx.core.Context;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletionException;
import rlgateway.client.Bucket;
import rlgateway.client.RatelimitlyClient;
import rlgateway.client.Request;
import rlgateway.client.RequestPolicy;
import rlgateway.client.Result;
import rlgateway.client.discovery.Discovery;
import rlgateway.client.discovery.Endpoint;
import rlgateway.client.discovery.Membership;
import rlgateway.client.dns.DnsException;
import rlgateway.client.dns.DnsResolver;
import rlgateway.client.dns.Service;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Auth;
import rlgateway.client.key.Quotas;
import rlgateway.rules.settings.RatelimitlySettings;

/** Walks from the key to each server, asking every address on its own so that a healthy one cannot hide a dead one. */
record RatelimitlySteps(RatelimitlySettings settings, DnsResolver resolver, Context context, Checklist checklist) {
    private static final int TRIES = 5;
    /** Longer than most horizons, to tell a slow server from a silent one. */
    private static final long LONGEST_WAIT_MILLIS = 1000;

    void run() {
        checkKey();
        var endpoints = new ArrayList<Endpoint>();
        for (Service service : services()) {
            endpoints.addAll(addresses(service));
        }
        if (endpoints.isEmpty() && !checklist.hasFailed()) {
            checklist.fail("addresses", "no SRV target is a server with an address");
        }
        if (!endpoints.isEmpty()) {
            Membership.of(endpoints).endpoints().forEach(this::checkServer);
        }
    }

    private void checkKey() {
        ApiKey key = settings.key();
        Quotas quotas = key.quotas();
        checklist.pass(
                "key",
                "%s allows %d buckets, %d trackers, windows %s and a horizon %s"
                        .formatted(
                                key,
                                quotas.buckets(),
                                quotas.trackers(),
                                cap(quotas.windowMillis()),
                                cap(quotas.horizonMillis())));
        if (key.auth() == Auth.COOKIE) {
            checklist.warn("key", "an rl-cookie key travels in the clear; use it only on a private network");
        }
    }

    private static String cap(long millis) {
        return millis == Quotas.NO_CAP ? "of any length" : "up to " + millis + " ms";
    }

    private List<Service> services() {
        String name = Discovery.serviceName(settings.tenant());
        List<String> nameServers =
                resolver.servers().stream().map(NetUtil::toSocketAddressString).toList();
        try {
            List<Service> services = resolver.services(name).join().value();
            checklist.pass("srv", name + " lists " + services.size() + " (name servers " + nameServers + ")");
            return services;
        } catch (CompletionException e) {
            checklist.fail(
                    "srv",
                    DnsException.from(e).getMessage() + "; check engine.tenant and resolver.servers " + nameServers);
            return List.of();
        }
    }

    private List<Endpoint> addresses(Service service) {
        try {
            List<Endpoint> endpoints =
                    Discovery.endpoints(resolver, service).join().value();
            checklist.pass("addresses", service.target() + " gives " + endpoints);
            return endpoints;
        } catch (CompletionException e) {
            checklist.warn(
                    "addresses",
                    service.target() + " is left out: " + DnsException.from(e).getMessage());
            return List.of();
        }
    }

    private void checkServer(Endpoint endpoint) {
        Quotas quotas = settings.key().quotas();
        long wait =
                Math.max(settings.policy().horizon().toMillis(), Math.min(LONGEST_WAIT_MILLIS, quotas.horizonMillis()));
        Duration window = Duration.ofMillis(Math.min(Load.NEVER_REACHED.windowMillis(), quotas.windowMillis()));
        Request request = Request.of(Bucket.of(Load.BUCKET, Load.NEVER_REACHED.limit(), window)
                        .tokens(1))
                .withLabel(Load.BUCKET);
        Membership alone = Membership.of(List.of(endpoint));
        try (RatelimitlyClient client = RatelimitlyClient.builder(settings.key())
                .context(context)
                .servers(() -> alone)
                .bind(settings.bind())
                .policy(RequestPolicy.singleRound(Duration.ofMillis(wait)))
                .build()) {
            var times = new long[TRIES];
            int lost = 0;
            for (int i = 0; i < TRIES; i++) {
                long start = System.nanoTime();
                Result result = client.request(request).join();
                times[i] = System.nanoTime() - start;
                if (result instanceof Result.Failed failed && ++lost > 1) {
                    checklist.fail("server", endpoint + ": " + failed.detail() + advice(failed));
                    return;
                }
            }
            Arrays.sort(times);
            judge(endpoint, times[TRIES / 2], lost);
        }
    }

    private static String advice(Result.Failed failed) {
        return failed.cause() == Result.Cause.TIMEOUT
                ? "; a firewall, a wrong or revoked key and a wrong clock on this host all look like this"
                : "";
    }

    private void judge(Endpoint endpoint, long medianNanos, int lost) {
        RequestPolicy policy = settings.policy();
        String found = "%s answers in %s; the unit is %d ms and the horizon %d ms"
                .formatted(
                        endpoint,
                        Checklist.millis(medianNanos),
                        policy.unit().toMillis(),
                        policy.horizon().toMillis());
        if (medianNanos >= policy.horizon().toNanos()) {
            checklist.fail("server", found + ", so its answers come too late; raise engine.policy.unit");
        } else if (medianNanos >= policy.unit().toNanos() * policy.gap().first()) {
            checklist.warn("server", found + ", so most requests are sent twice; raise engine.policy.unit");
        } else if (lost > 0) {
            checklist.warn("server", found + ", but one of " + TRIES + " tries got no answer");
        } else {
            checklist.pass("server", found);
        }
    }
}
