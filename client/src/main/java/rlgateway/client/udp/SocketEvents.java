package rlgateway.client.udp;

import java.net.InetSocketAddress;
import java.time.Duration;

/** What happens to a client's socket. Called on its event loop. */
public interface SocketEvents {
    default void started(int port) {}

    /** The socket could not be opened. Requests fail at once until a retry succeeds. */
    default void startFailed(Throwable cause, Duration retryIn) {}

    default void sendFailed(InetSocketAddress to, Throwable cause) {}

    /** A server asked for a new source port, and got one. */
    default void rebound(int oldPort, int newPort) {}

    /** No other port could be had, so the old one stays. */
    default void rebindFailed(int port, Throwable cause) {}
}
