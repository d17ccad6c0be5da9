package rlgateway.responder;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;
import rlgateway.client.wire.Header;
import rlgateway.client.wire.Pdu;

/**
 * An authentic datagram that reached a server.
 *
 * @param checksum of its bytes, by which a test can tell that a replay is identical
 * @param duplicate whether it was a further copy of a request, answered without being charged again
 * @param answer the verdict before any mode spoiled it; null for a report and for a dropped request
 */
public record Received(
        long serverId,
        InetSocketAddress from,
        Header header,
        Pdu pdu,
        long checksum,
        boolean duplicate,
        Pdu.@Nullable RateResponse answer) {}
