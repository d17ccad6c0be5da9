package rlgateway.responder;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Entropy;
import rlgateway.client.wire.BadDatagramException;
import rlgateway.client.wire.Codec;
import rlgateway.client.wire.Header;
import rlgateway.client.wire.Id;
import rlgateway.client.wire.Pdu;
import rlgateway.client.wire.Pdu.GuardBlock;
import rlgateway.client.wire.Pdu.RateResponse;
import rlgateway.client.wire.Pdu.ResourceBlock;

/** One server, with state of its own. Thread-safe. */
public final class StandInServer {
    private static final int JOURNAL_SIZE = 4096;
    private static final int MOST_REMEMBERED = 200_000;

    private final ApiKey key;
    private final Codec codec;
    private final DatagramService socket;
    private final ResponderEvents events;
    private final LongSupplier nanos;
    private final long startedAt;
    private final Map<Id, Remembered> answered = new LinkedHashMap<>();
    private final ArrayDeque<Received> journal = new ArrayDeque<>();
    private Ledger ledger;
    private long id;
    private Mode mode = Mode.REAL;
    private Duration delay = Duration.ZERO;
    private int toDrop;

    private record Remembered(RateResponse answer, long expiresAt) {}

    StandInServer(ApiKey key, long id, InetSocketAddress listen, LongSupplier nanos, ResponderEvents events) {
        this.nanos = nanos;
        this.startedAt = nanos.getAsLong();
        this.key = key;
        this.id = id;
        this.events = events;
        this.codec = new Codec(key, Entropy.secure());
        this.ledger = new Ledger(key.quotas());
        this.socket = new DatagramService(listen);
        socket.serve("rl-responder", this::handle);
    }

    public synchronized long id() {
        return id;
    }

    public InetSocketAddress address() {
        return socket.address();
    }

    /** For this server alone, so that servers can disagree. */
    public synchronized void mode(Mode mode) {
        this.mode = mode;
    }

    /** How long each answer is held back. */
    public synchronized void delay(Duration delay) {
        this.delay = delay;
    }

    /** Loses the next request datagrams, as a network might. They still appear in {@link #received}. */
    public synchronized void dropNext(int count) {
        toDrop = count;
    }

    /** The latest 4096 authentic datagrams, oldest first. */
    public synchronized List<Received> received() {
        return List.copyOf(journal);
    }

    synchronized void reset(long newId) {
        id = newId;
        ledger = new Ledger(key.quotas());
        answered.clear();
        journal.clear();
        toDrop = 0;
    }

    void close() {
        socket.close();
    }

    private synchronized void handle(byte[] datagram, InetSocketAddress from) {
        var checksum = new CRC32();
        checksum.update(datagram);
        Header header = Codec.peek(datagram, datagram.length);
        if (header == null || header.sender() != key.id()) {
            events.refused(id, from, header == null ? "not a Ratelimitly datagram" : "of another key");
            return;
        }
        Pdu pdu;
        try {
            pdu = codec.decode(datagram, datagram.length);
        } catch (BadDatagramException e) {
            events.refused(id, from, e.getMessage());
            return;
        }
        long now = TimeUnit.NANOSECONDS.toMillis(nanos.getAsLong() - startedAt);
        forgetExpired(now);
        boolean duplicate = answered.containsKey(header.uniqueId());
        RateResponse answer = null;
        if (pdu instanceof Pdu.LatencyReport report) {
            report.reports().forEach(block -> ledger.record(block, now));
        } else if (pdu instanceof Pdu.RateRequest request) {
            answer = answer(header.uniqueId(), request, now);
        }
        var received = new Received(id, from, header, pdu, checksum.getValue(), duplicate, answer);
        if (journal.size() == JOURNAL_SIZE) {
            journal.remove();
        }
        journal.add(received);
        if (answer != null) {
            send(encode(header, answer), from);
        }
        events.received(received);
    }

    private @Nullable RateResponse answer(Id uniqueId, Pdu.RateRequest request, long now) {
        if (mode == Mode.DROP || toDrop > 0) {
            toDrop = Math.max(0, toDrop - 1);
            return null;
        }
        return answered.computeIfAbsent(
                        uniqueId, fresh -> new Remembered(decide(request, now), now + request.dedupTtlMillis()))
                .answer();
    }

    private RateResponse decide(Pdu.RateRequest request, long now) {
        return switch (mode) {
            case ALLOW -> scripted(request, true, true);
            case DENY -> scripted(request, false, !request.resources().isEmpty());
            case GUARD_DENY -> scripted(request, true, false);
            default -> ledger.decide(request, now);
        };
    }

    private static RateResponse scripted(Pdu.RateRequest request, boolean hasTokens, boolean guardsPass) {
        return new RateResponse(
                request.guards().stream()
                        .map(g ->
                                new GuardBlock(g.tracker(), g.thresholdMillis(), guardsPass ? 0 : g.thresholdMillis()))
                        .toList(),
                request.resources().stream()
                        .map(r -> new ResourceBlock(
                                r.id(),
                                r.windowMillis(),
                                hasTokens ? r.tokens() : r.rate(),
                                hasTokens ? 0 : r.tokens()))
                        .toList());
    }

    private byte[] encode(Header asked, RateResponse answer) {
        Id uniqueId = asked.uniqueId();
        var header = new Header(
                mode == Mode.WRONG_SERVER ? ~id : id,
                mode == Mode.WRONG_ID ? new Id(~uniqueId.first(), uniqueId.second()) : uniqueId,
                asked.timestampMillis(),
                mode != Mode.STEER);
        byte[] datagram = codec.encode(header, mode == Mode.WRONG_COUNT ? lessOneEntry(answer) : answer);
        if (mode == Mode.BAD_AUTH) {
            // This byte is in the tag of an AES datagram and in the cookie of the other kind.
            datagram[60] ^= 1;
        }
        return mode == Mode.TRUNCATED ? Arrays.copyOf(datagram, datagram.length - 8) : datagram;
    }

    private static RateResponse lessOneEntry(RateResponse answer) {
        return answer.resources().isEmpty()
                ? new RateResponse(answer.guards().stream().skip(1).toList(), List.of())
                : new RateResponse(
                        answer.guards(), answer.resources().stream().skip(1).toList());
    }

    private void send(byte[] datagram, InetSocketAddress to) {
        if (delay.isZero()) {
            socket.send(datagram, to);
        } else {
            CompletableFuture.delayedExecutor(delay.toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
                    .execute(() -> socket.send(datagram, to));
        }
    }

    private void forgetExpired(long now) {
        var oldestFirst = answered.values().iterator();
        while (oldestFirst.hasNext() && (oldestFirst.next().expiresAt() < now || answered.size() > MOST_REMEMBERED)) {
            oldestFirst.remove();
        }
    }
}
