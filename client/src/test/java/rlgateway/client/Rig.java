package rlgateway.client;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import rlgateway.client.discovery.Endpoint;
import rlgateway.client.discovery.Membership;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Entropy;
import rlgateway.client.udp.Link;

/** The client's state machine on a virtual clock, with a link that only records. */
final class Rig implements Link {
    /** Just short of where a long wraps, as System.nanoTime may be. */
    private static final long EPOCH = Long.MAX_VALUE - 30_000_000;

    final Exchanges exchanges;
    final List<Sent> sent = new ArrayList<>();
    long millis;
    long wallOffset = 1_800_000_000_000L;

    /** A server's port is the low bits of its ID, so that a test can tell where a datagram went. */
    @SuppressWarnings("ArrayRecordComponent")
    record Sent(long millis, int port, byte[] bytes, Link.Sender sender) {}

    Rig(ApiKey key, RequestPolicy policy, Entropy entropy, ClientEvents events) {
        exchanges = new Exchanges(
                key, policy, entropy, this::nanos, () -> Instant.ofEpochMilli(wallOffset + millis), events);
    }

    static Membership servers(long... ids) {
        return Membership.of(Arrays.stream(ids)
                .mapToObj(id ->
                        new Endpoint(id, new InetSocketAddress(InetAddress.getLoopbackAddress(), (int) id & 0xFFFF)))
                .toList());
    }

    Exchange ask(Request request, Membership servers, Consumer<Result> onEnd) {
        Exchange exchange = exchanges.begin(request, servers, this, onEnd);
        exchanges.flush(this);
        return exchange;
    }

    boolean deliver(byte[] datagram) {
        return exchanges.received(datagram.clone(), datagram.length);
    }

    /** With a timer that is never late. */
    void advanceTo(long target) {
        while (millis < target) {
            jumpTo(millis + 1);
        }
    }

    /** As after a pause of the process. */
    void jumpTo(long target) {
        millis = target;
        exchanges.endRounds(nanos());
    }

    /** Each send as {@code PORT@MILLIS}. */
    List<String> sends() {
        return sent.stream()
                .map(datagram -> datagram.port() + "@" + datagram.millis())
                .toList();
    }

    private long nanos() {
        return EPOCH + millis * 1_000_000;
    }

    @Override
    public void send(byte[] datagram, InetSocketAddress to, Link.Sender sender) {
        sent.add(new Sent(millis, to.getPort(), datagram.clone(), sender));
    }

    @Override
    public void flush() {}
}
