package rlgateway.responder;

import java.net.InetSocketAddress;

/** What the responder sees, told on its own threads. */
public interface ResponderEvents {
    default void received(Received datagram) {}

    /** A datagram got the silence that the real service gives to a wrong key. */
    default void refused(long serverId, InetSocketAddress from, String reason) {}
}
