package rlgateway.proxy.upstream;

import org.jspecify.annotations.Nullable;

/** A request in need of a connection. */
public interface Borrower {
    enum Need {
        /** The server's own protocol. */
        ANY,
        /** HTTP/1.1, for an upgrade. */
        HTTP_1,
        /** HTTP/2 where the server can offer it, for gRPC. */
        HTTP_2
    }

    Need need();

    /** Whether only a new connection will do, because a kept one has just failed this request. */
    boolean wantsNewConnection();

    /** The borrower must {@link UpstreamConnection#release} it. */
    void connected(UpstreamConnection connection);

    /** @param lastTried null if no server was tried */
    void notConnected(UpstreamFailure failure, @Nullable Endpoint lastTried);
}
