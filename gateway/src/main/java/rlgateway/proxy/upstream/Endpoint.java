package rlgateway.proxy.upstream;

import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import rlgateway.rules.Upstream;
import rlgateway.rules.settings.Address;

/** One address of one configured server. Shared by all workers. */
public final class Endpoint {
    /** Long enough to spare most requests the failed attempt, short enough that a restarted server is soon used. */
    private static final long EJECTION_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Upstream.Server server;
    private final InetSocketAddress address;
    private final String text;
    final AtomicInteger inFlight = new AtomicInteger();
    private volatile boolean passesChecks = true;
    private volatile boolean ejected;
    private volatile long ejectedAt;

    Endpoint(Upstream.Server server, InetSocketAddress address) {
        this.server = server;
        this.address = address;
        this.text = NetUtil.toSocketAddressString(NetUtil.toAddressString(address.getAddress()), address.getPort());
    }

    Upstream.Server server() {
        return server;
    }

    InetSocketAddress address() {
        return address;
    }

    public int inFlight() {
        return inFlight.get();
    }

    /** Whether it passes its health checks and has not refused a connection lately. */
    public boolean healthy() {
        return passesChecks && !(ejected && System.nanoTime() - ejectedAt < EJECTION_NANOS);
    }

    /** Records whether a connection could be made, and tells if that is news. */
    boolean connected(boolean succeeded) {
        boolean news = ejected == succeeded;
        ejectedAt = System.nanoTime();
        ejected = !succeeded;
        return news;
    }

    /** Records the verdict of the health checks, and tells if that is news. */
    boolean checked(boolean passed) {
        boolean news = passesChecks != passed;
        passesChecks = passed;
        return news;
    }

    /** The server as a Host header would name it. */
    public String authority() {
        return new Address(server.host(), server.port()).toString();
    }

    @Override
    public String toString() {
        return text;
    }
}
