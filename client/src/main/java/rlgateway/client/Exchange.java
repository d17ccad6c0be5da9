package rlgateway.client;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rlgateway.client.discovery.Endpoint;
import rlgateway.client.discovery.Membership;
import rlgateway.client.udp.Link;
import rlgateway.client.wire.Id;
import rlgateway.client.wire.Pdu;

/** The request policy for one request that has been sent: its rounds, and which answer decides. It reads no clock. */
final class Exchange implements Link.Sender {
    final Id id;
    final Pdu.RateRequest asked;
    final Membership servers;
    /** Replays keep the first send's socket: from another port they might miss the server's record of the request. */
    final Link link;

    private final byte[] datagram;
    private final Schedule schedule;
    private final Consumer<Result> onEnd;
    private int round;
    private int roundUnits;
    private long roundEndsAt;
    private long horizonAt;
    private int failedSends;
    /** A bit for each endpoint whose server has answered. */
    private long heard;

    private Result.@Nullable Decided best;
    private @Nullable String unusable;
    private boolean ended;

    /** A policy with its durations worked out once. */
    record Schedule(RequestPolicy policy, long unitNanos, long horizonNanos) {
        Schedule(RequestPolicy policy) {
            this(policy, policy.unit().toNanos(), policy.horizon().toNanos());
        }

        long horizonMillis() {
            return horizonNanos / 1_000_000;
        }
    }

    Exchange(
            Id id,
            Pdu.RateRequest asked,
            byte[] datagram,
            Membership servers,
            Link link,
            Schedule schedule,
            Consumer<Result> onEnd) {
        this.id = id;
        this.asked = asked;
        this.datagram = datagram;
        this.servers = servers;
        this.link = link;
        this.schedule = schedule;
        this.onEnd = onEnd;
    }

    boolean hasEnded() {
        return ended;
    }

    long roundEndsAt() {
        return roundEndsAt;
    }

    void sendRound() {
        failedSends = 0;
        sendToUnheard(this);
    }

    /** Time counts from when the first datagram left, so a slow turn of our own loop is not held against the server. */
    void startClock(long now) {
        roundUnits = schedule.policy().gap().first();
        roundEndsAt = now + roundUnits * schedule.unitNanos();
        horizonAt = now + schedule.horizonNanos();
    }

    /** @param endpoints the answering server's, as {@link Membership#endpointsOf} gives them */
    void answered(Result.Decided verdict, long endpoints, long now) {
        heard |= endpoints;
        if (round > 0 || (endpoints & 1) != 0) {
            decide(verdict, now);
        } else if (best == null || Long.compareUnsigned(verdict.serverId(), best.serverId()) < 0) {
            best = verdict;
        }
    }

    void answeredUnusably(String reason) {
        unusable = reason;
    }

    /**
     * Ends the current round.
     *
     * @param readUpTo every answer that arrived before this time has been seen
     */
    void roundEnded(long readUpTo, long now) {
        if (best != null) {
            decide(best, now);
        } else if (readUpTo - horizonAt >= 0) {
            end(
                    unusable == null
                            ? new Result.Failed(
                                    Result.Cause.TIMEOUT, "no answer in " + schedule.horizonMillis() + " ms")
                            : new Result.Failed(Result.Cause.PROTOCOL, "the answer was " + unusable));
        } else {
            // A late timer skips the rounds that it missed and does not send them in a burst.
            do {
                nextRound();
            } while (readUpTo - roundEndsAt >= 0);
            if (round <= schedule.policy().replays() && now - horizonAt < 0) {
                sendRound();
            }
        }
    }

    private void nextRound() {
        round++;
        roundUnits = schedule.policy().gap().after(roundUnits);
        roundEndsAt =
                round <= schedule.policy().replays() ? roundEndsAt + roundUnits * schedule.unitNanos() : horizonAt;
    }

    @Override
    public void sendFailed(Throwable cause) {
        if (++failedSends == servers.endpoints().size()) {
            end(new Result.Failed(Result.Cause.IO, "could not send to any server: " + cause));
        }
    }

    private void decide(Result.Decided verdict, long now) {
        if (schedule.policy().completion() && now - horizonAt < 0) {
            sendToUnheard(null);
        }
        end(verdict);
    }

    private void sendToUnheard(Link.@Nullable Sender sender) {
        List<Endpoint> endpoints = servers.endpoints();
        for (int i = 0; i < endpoints.size(); i++) {
            if ((heard >>> i & 1) == 0) {
                link.send(datagram, endpoints.get(i).address(), sender);
            }
        }
    }

    /** Only the first ending counts. */
    void end(Result result) {
        if (!ended) {
            ended = true;
            onEnd.accept(result);
        }
    }
}
