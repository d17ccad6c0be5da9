package rlgateway.client;

import io.netty.util.collection.LongObjectHashMap;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import rlgateway.client.discovery.Endpoint;
import rlgateway.client.discovery.Membership;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Entropy;
import rlgateway.client.udp.Link;
import rlgateway.client.wire.BadDatagramException;
import rlgateway.client.wire.Codec;
import rlgateway.client.wire.Header;
import rlgateway.client.wire.Id;
import rlgateway.client.wire.Pdu;

/**
 * All of a client's requests in flight: it sends them, judges answers and ends rounds. It has no socket, timer or thread
 * of its own, so it runs on a virtual clock as it does on an event loop.
 */
final class Exchanges {
    private final long keyId;
    private final Codec codec;
    private final Messages messages;
    private final Exchange.Schedule schedule;
    private final LongSupplier nanos;
    private final InstantSource wallClock;
    private final ClientEvents events;
    /** By the first half of the unique ID, which is random and ours, so no sender can crowd one slot. */
    private final LongObjectHashMap<Exchange> inFlight = new LongObjectHashMap<>();
    /** Ended exchanges leave only when they reach the head, which they do within a round. */
    private final PriorityQueue<Exchange> byRoundEnd =
            new PriorityQueue<>((a, b) -> Long.signum(a.roundEndsAt() - b.roundEndsAt()));

    private final List<Exchange> unflushed = new ArrayList<>();

    Exchanges(
            ApiKey key,
            RequestPolicy policy,
            Entropy entropy,
            LongSupplier nanos,
            InstantSource wallClock,
            ClientEvents events) {
        this.keyId = key.id();
        this.codec = new Codec(key, entropy);
        this.messages = new Messages(key);
        this.schedule = new Exchange.Schedule(policy);
        this.nanos = nanos;
        this.wallClock = wallClock;
        this.events = events;
    }

    /** Queues a request that the key can carry. {@link #flush} must follow. */
    Exchange begin(Request request, Membership servers, Link link, Consumer<Result> onEnd) {
        Pdu.RateRequest pdu = messages.request(request, schedule.horizonMillis());
        Id id = unusedId();
        var exchange = new Exchange(id, pdu, seal(id, pdu), servers, link, schedule, result -> {
            inFlight.remove(id.first());
            onEnd.accept(result);
        });
        inFlight.put(id.first(), exchange);
        unflushed.add(exchange);
        exchange.sendRound();
        return exchange;
    }

    void report(List<Sample> samples, Membership servers, Link link) {
        for (Pdu.LatencyReport pdu : messages.reports(samples, events::reportDropped)) {
            byte[] datagram = seal(codec.newUniqueId(), pdu);
            for (Endpoint endpoint : servers.endpoints()) {
                link.send(datagram, endpoint.address(), null);
            }
        }
    }

    /** Sends what was queued on the link, and starts the clocks of the new requests. */
    void flush(Link link) {
        link.flush();
        long now = nanos.getAsLong();
        for (Exchange exchange : unflushed) {
            exchange.startClock(now);
            byRoundEnd.add(exchange);
        }
        unflushed.clear();
    }

    /** Returns whether this was a valid answer that asks for a new source port. */
    boolean received(byte[] datagram, int length) {
        Header header = Codec.peek(datagram, length);
        Exchange exchange =
                header == null ? null : inFlight.get(header.uniqueId().first());
        if (header == null || exchange == null || !exchange.id.equals(header.uniqueId())) {
            // Late answers and duplicates are normal, and not worth decrypting.
            return false;
        }
        long endpoints = exchange.servers.endpointsOf(header.sender());
        Result.Decided verdict = endpoints == 0
                ? reject(exchange, header, "from a server that discovery does not list")
                : judge(exchange, header, datagram, length);
        if (verdict == null) {
            return false;
        }
        exchange.answered(verdict, endpoints, nanos.getAsLong());
        return !header.keepPort();
    }

    private Result.@Nullable Decided judge(Exchange exchange, Header header, byte[] datagram, int length) {
        Pdu pdu;
        try {
            pdu = codec.decode(datagram, length);
        } catch (BadDatagramException e) {
            return reject(exchange, header, e.getMessage());
        }
        if (!(pdu instanceof Pdu.RateResponse response)) {
            return reject(exchange, header, "not a response");
        }
        Pdu.RateRequest asked = exchange.asked;
        if (response.guards().size() != asked.guards().size()
                || response.resources().size() != asked.resources().size()) {
            exchange.answeredUnusably("of the wrong entry count");
            events.countMismatch(
                    header.sender(),
                    asked.guards().size() + asked.resources().size(),
                    response.guards().size() + response.resources().size());
            return null;
        }
        Result.Decided verdict = Messages.verdict(asked, response, header.sender());
        return verdict != null ? verdict : reject(exchange, header, "about other buckets or guards");
    }

    private Result.@Nullable Decided reject(Exchange exchange, Header header, String reason) {
        exchange.answeredUnusably(reason);
        events.unusableAnswer(header.sender(), reason);
        return null;
    }

    /** Ends the rounds that were over at a time up to which every answer has been read. */
    void endRounds(long readUpTo) {
        for (Exchange due = nextDue(); due != null && readUpTo - due.roundEndsAt() >= 0; due = nextDue()) {
            byRoundEnd.remove();
            due.roundEnded(readUpTo, nanos.getAsLong());
            if (!due.hasEnded()) {
                byRoundEnd.add(due);
            }
        }
    }

    /** The exchange whose round ends first, or null if none is in flight. */
    @Nullable
    Exchange nextDue() {
        while (!byRoundEnd.isEmpty() && byRoundEnd.peek().hasEnded()) {
            byRoundEnd.remove();
        }
        return byRoundEnd.peek();
    }

    int size() {
        return inFlight.size();
    }

    boolean anyOn(Link link) {
        return inFlight.values().stream().anyMatch(exchange -> exchange.link.equals(link));
    }

    private Id unusedId() {
        Id id = codec.newUniqueId();
        return inFlight.containsKey(id.first()) ? unusedId() : id;
    }

    private byte[] seal(Id id, Pdu pdu) {
        return codec.encode(new Header(keyId, id, wallClock.millis(), false), pdu);
    }
}
