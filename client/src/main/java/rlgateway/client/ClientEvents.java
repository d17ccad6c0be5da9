package rlgateway.client;

import rlgateway.client.discovery.Discovery;
import rlgateway.client.udp.SocketEvents;

/** Diagnostics. Methods are called on the client's threads, as often as once per datagram, and must not block. */
public interface ClientEvents extends SocketEvents, Discovery.Events {
    ClientEvents NONE = new ClientEvents() {};

    /** An answer to a request under way was dropped. The server's ID is only what the datagram claims. */
    default void unusableAnswer(long serverId, String reason) {}

    /** An authentic answer was dropped because it has more or fewer entries than the request. */
    default void countMismatch(long serverId, int asked, int answered) {}

    default void reportDropped(String reason) {}
}
