package rlgateway.client.udp;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** The sending side of one socket. */
public interface Link {
    interface Sender {
        void sendFailed(Throwable cause);
    }

    /** Queues a datagram, to leave within this turn of the loop. A failure is never told from inside this call. */
    void send(byte[] datagram, InetSocketAddress to, @Nullable Sender sender);

    /** Sends what is queued now. */
    void flush();
}
