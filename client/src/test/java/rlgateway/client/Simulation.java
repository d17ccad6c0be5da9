package rlgateway.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import rlgateway.client.RequestPolicy.Gap;
import rlgateway.client.discovery.Membership;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Auth;
import rlgateway.client.key.Dialect;
import rlgateway.client.key.Entropy;
import rlgateway.client.wire.Codec;
import rlgateway.client.wire.Header;
import rlgateway.client.wire.Id;
import rlgateway.client.wire.Pdu;

/** One seeded run of the client's state machine against servers that disagree and restart, over a bad network. */
final class Simulation {
    private static final int BUSY_MILLIS = 400;
    private static final Request REQUEST =
            Request.of(Bucket.of("b", 10, Duration.ofSeconds(1)).tokens(1));

    private final Random random;
    private final RequestPolicy policy;
    private final long horizon;
    private final Rig rig;
    private final Codec serverCodec;
    private final int lossPercent;
    /** The ID now running on each port. A restart keeps the low bits, which are the port. */
    private final long[] servers;

    private final Map<Id, Asked> asked = new HashMap<>();
    private final PriorityQueue<InTransit> network =
            new PriorityQueue<>(Comparator.comparingLong(InTransit::arrivesAt));
    private Membership inDns;

    private record InTransit(long arrivesAt, Runnable arrive) {}

    private static final class Asked {
        final List<Result> results = new ArrayList<>();
        /** The authentic answers of its members that have arrived while it was open, as the verdicts they amount to. */
        final List<Result.Decided> arrived = new ArrayList<>();

        Exchange exchange;
        long startedAt;
        byte[] bytes;
    }

    Simulation(long seed) {
        random = new Random(seed);
        var key = ApiKey.parse(ApiKey.synthetic(anyOf(Auth.values()), anyOf(Dialect.values()), 1));
        Gap gap = List.of(Gap.fixed(1), Gap.linear(1, 1, 3), Gap.exponential(1, 2, 4))
                .get(random.nextInt(3));
        policy = new RequestPolicy(
                Duration.ofMillis(random.nextInt(2, 25)),
                random.nextInt(4),
                gap,
                random.nextInt(3),
                random.nextBoolean());
        horizon = policy.horizon().toMillis();
        Entropy entropy = (into, at, length) -> {
            var bytes = new byte[length];
            random.nextBytes(bytes);
            System.arraycopy(bytes, 0, into, at, length);
        };
        rig = new Rig(key, policy, entropy, ClientEvents.NONE);
        serverCodec = new Codec(key, entropy);
        lossPercent = random.nextInt(60);
        servers = new long[random.nextInt(1, 5)];
        Arrays.setAll(servers, port -> port);
        inDns = Rig.servers(servers);
    }

    /** Checks every rule on the way, and returns the results. */
    List<Result> run() {
        while (rig.millis < BUSY_MILLIS || !network.isEmpty() || rig.exchanges.size() > 0) {
            if (rig.millis < BUSY_MILLIS) {
                act();
            }
            carrySends();
            // Now and then the process pauses; it then reads what has arrived before it looks at its timers.
            rig.millis += random.nextInt(100) == 0 ? random.nextInt(1, 80) : 1;
            while (!network.isEmpty() && network.peek().arrivesAt() <= rig.millis) {
                network.remove().arrive().run();
            }
            rig.jumpTo(rig.millis);
            assertThat(asked.values().stream().filter(a -> a.results.isEmpty() && rig.millis - a.startedAt >= horizon))
                    .as("requests open past their horizon")
                    .isEmpty();
        }
        carrySends();
        assertThat(rig.exchanges.nextDue()).as("a timer left over").isNull();
        assertThat(asked.values()).allSatisfy(a -> assertThat(a.results).hasSize(1));
        return asked.values().stream().map(a -> a.results.get(0)).toList();
    }

    private <T> T anyOf(T[] choices) {
        return choices[random.nextInt(choices.length)];
    }

    private void act() {
        int dice = random.nextInt(100);
        if (dice < 40) {
            var request = new Asked();
            request.startedAt = rig.millis;
            request.exchange = rig.ask(REQUEST, inDns, result -> ended(request, result));
            asked.put(request.exchange.id, request);
            if (random.nextInt(10) == 0) {
                later(() -> request.exchange.end(new Result.Failed(Result.Cause.CANCELLED, "")));
            }
        } else if (dice < 42) {
            servers[random.nextInt(servers.length)] += (long) random.nextInt(1, 9) << 23;
        } else if (dice < 47) {
            inDns = Rig.servers(Arrays.copyOf(servers, random.nextInt(servers.length) + 1));
        } else if (dice < 49) {
            rig.wallOffset += random.nextInt(-3_600_000, 3_600_000);
        }
    }

    private void ended(Asked request, Result result) {
        request.results.add(result);
        if (result instanceof Result.Decided verdict) {
            assertThat(request.arrived).as("the source of a verdict").contains(verdict);
            long oldest = request.arrived.stream()
                    .mapToLong(Result.Decided::serverId)
                    .min()
                    .orElseThrow();
            assertThat(verdict.serverId()).as("the oldest server heard").isEqualTo(oldest);
        } else if (List.of(Result.Cause.TIMEOUT, Result.Cause.PROTOCOL).contains(((Result.Failed) result).cause())) {
            assertThat(request.arrived).as("valid answers that were ignored").isEmpty();
            assertThat(rig.millis - request.startedAt).isGreaterThanOrEqualTo(horizon);
        }
    }

    private void carrySends() {
        List<Rig.Sent> sends = List.copyOf(rig.sent);
        rig.sent.clear();
        for (Rig.Sent sent : sends) {
            Asked request =
                    asked.get(Codec.peek(sent.bytes(), sent.bytes().length).uniqueId());
            request.bytes = request.bytes == null ? sent.bytes() : request.bytes;
            assertThat(sent.bytes()).as("a replay").isEqualTo(request.bytes);
            assertThat(sent.millis() - request.startedAt)
                    .as("the age of a send")
                    .isLessThan(horizon);
            if (random.nextInt(50) == 0 && sent.sender() != null) {
                sent.sender().sendFailed(new IOException("no route"));
            } else {
                transmit(() -> serve(request, servers[sent.port()]));
            }
        }
    }

    private void serve(Asked request, long serverId) {
        int deficit = random.nextInt(2);
        long rate = random.nextInt(1_000_000);
        var block =
                new Pdu.ResourceBlock(request.exchange.asked.resources().get(0).id(), 1000, rate, deficit);
        int fault = random.nextInt(20);
        byte[] datagram = serverCodec.encode(
                new Header(serverId, request.exchange.id, 0, true),
                new Pdu.RateResponse(List.of(), fault == 0 ? List.of() : List.of(block)));
        if (fault == 1) {
            datagram[60] ^= 1;
        }
        byte[] carried = fault == 2 ? Arrays.copyOf(datagram, random.nextInt(datagram.length)) : datagram;
        boolean valid =
                fault > 2 && request.exchange.servers.endpoints().stream().anyMatch(e -> e.serverId() == serverId);
        var usage = List.of(new Result.Usage(rate, deficit));
        transmit(() -> {
            if (valid) {
                request.arrived.add(
                        deficit == 0
                                ? new Result.Granted(serverId, usage, List.of())
                                : new Result.Denied(serverId, usage, List.of()));
            }
            rig.deliver(carried);
        });
    }

    /** Loses, repeats and delays, and by delaying reorders. */
    private void transmit(Runnable arrive) {
        int copies = random.nextInt(100) < lossPercent ? 0 : random.nextInt(10) == 0 ? 2 : 1;
        for (int i = 0; i < copies; i++) {
            later(arrive);
        }
    }

    private void later(Runnable step) {
        network.add(new InTransit(rig.millis + random.nextLong(random.nextInt(5) == 0 ? horizon + 5 : 4), step));
    }
}
