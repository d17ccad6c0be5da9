package rlgateway.proxy.upstream;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** Stands for a borrower in a pool's queues, so that one who has gone is not kept in memory by them. */
public final class Withdrawable implements Borrower {
    private @Nullable Borrower borrower;

    public Withdrawable(Borrower borrower) {
        this.borrower = borrower;
    }

    public void withdraw() {
        borrower = null;
    }

    /** Whether the request is over, so that its wait can end without a call. */
    boolean gone() {
        return borrower == null;
    }

    @Override
    public Need need() {
        return requireNonNull(borrower).need();
    }

    @Override
    public boolean wantsNewConnection() {
        return requireNonNull(borrower).wantsNewConnection();
    }

    @Override
    public void connected(UpstreamConnection connection) {
        requireNonNull(borrower).connected(connection);
    }

    @Override
    public void notConnected(UpstreamFailure failure, @Nullable Endpoint lastTried) {
        requireNonNull(borrower).notConnected(failure, lastTried);
    }
}
