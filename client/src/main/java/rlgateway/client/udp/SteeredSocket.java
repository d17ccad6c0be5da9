package rlgateway.client.udp;

import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.DatagramChannel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A client's socket, which moves to a new source port when a server asks. New requests take the new socket at once
 * while earlier ones finish on the old, so a move needs no quiet moment and loses nothing. Confined to its event loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty's addListener returns its receiver; timers check `closed`.
public final class SteeredSocket {
    /** A server that asks in every answer gets at most ten moves a second. */
    private static final Duration MOVE_INTERVAL = Duration.ofMillis(100);

    private static final Duration LONGEST_RETRY = Duration.ofSeconds(5);

    public interface Owner {
        /** The bytes are valid only during the call. */
        void received(byte[] datagram, int length, Link on);

        /** Whether a request still waits for an answer on this socket. */
        boolean awaitsAnswerOn(Link link);
    }

    private final EventLoop loop;
    private final ChannelFactory<? extends DatagramChannel> channels;
    private final @Nullable InetAddress bind;
    private final PortRange ports;
    private final Owner owner;
    private final SocketEvents events;
    private final CompletableFuture<Boolean> firstAttempt = new CompletableFuture<>();
    private @Nullable UdpSocket current;
    private @Nullable UdpSocket draining;
    private String problem = "the socket is not open yet";
    private boolean moving;
    private boolean moveWanted;
    private boolean closed;

    public SteeredSocket(
            EventLoop loop,
            ChannelFactory<? extends DatagramChannel> channels,
            @Nullable InetAddress bind,
            PortRange ports,
            Owner owner,
            SocketEvents events) {
        this.loop = loop;
        this.channels = channels;
        this.bind = bind;
        this.ports = ports;
        this.owner = owner;
        this.events = events;
    }

    /** Completes when the first attempt has ended. Later ones follow after 1, 2, 4 and then every 5 seconds. */
    public CompletableFuture<Boolean> start() {
        loop.execute(() -> attemptStart(Duration.ofSeconds(1)));
        return firstAttempt;
    }

    /** The socket for new requests, or null while there is none. */
    public @Nullable Link current() {
        return current;
    }

    /** Why there is no socket. */
    public String problem() {
        return problem;
    }

    /** Whether answers may be waiting that the last turn had no room to read. */
    public boolean takeBacklog() {
        boolean backlog = current != null && current.takeBacklog();
        return (draining != null && draining.takeBacklog()) || backlog;
    }

    /** A valid answer on this socket asked for a new port. Hints merge, and one about a port already left is stale. */
    public void steerAwayFrom(Link link) {
        UdpSocket socket = current;
        if (socket != null && link.equals(socket)) {
            moveWanted = true;
            if (!moving) {
                moving = true;
                later(Duration.ZERO, () -> tryPort(socket, ports.after(socket.port()), ports.size()));
            }
        }
    }

    public void close(Runnable whenClosed) {
        closed = true;
        if (draining != null) {
            draining.close();
        }
        if (current == null) {
            whenClosed.run();
        } else {
            current.close().addListener(done -> whenClosed.run());
        }
    }

    private void attemptStart(Duration retryIn) {
        open(
                0,
                socket -> {
                    current = socket;
                    events.started(socket.port());
                    firstAttempt.complete(true);
                },
                cause -> {
                    problem = "cannot open a UDP socket" + (bind == null ? "" : " on " + bind.getHostAddress()) + ": "
                            + cause;
                    Duration doubled = retryIn.multipliedBy(2);
                    later(retryIn, () -> attemptStart(doubled.compareTo(LONGEST_RETRY) < 0 ? doubled : LONGEST_RETRY));
                    events.startFailed(cause, retryIn);
                    firstAttempt.complete(false);
                });
    }

    /** One port a turn, so that a pass over thousands of busy ones never holds up the loop. */
    private void tryPort(UdpSocket old, int port, int portsLeft) {
        open(
                port,
                socket -> {
                    current = socket;
                    draining = old;
                    moveWanted = false;
                    later(MOVE_INTERVAL, () -> retire(old, socket));
                    events.rebound(old.port(), port);
                },
                cause -> {
                    if (portsLeft > 1) {
                        later(Duration.ZERO, () -> tryPort(old, ports.after(port), portsLeft - 1));
                    } else {
                        later(LONGEST_RETRY, () -> moving = false);
                        events.rebindFailed(old.port(), cause);
                    }
                });
    }

    private void retire(UdpSocket old, UdpSocket successor) {
        if (owner.awaitsAnswerOn(old)) {
            later(MOVE_INTERVAL, () -> retire(old, successor));
            return;
        }
        old.close();
        draining = null;
        moving = false;
        if (moveWanted) {
            steerAwayFrom(successor);
        }
    }

    private void open(int port, Consumer<UdpSocket> opened, Consumer<Throwable> failed) {
        DatagramChannel channel;
        UdpSocket socket;
        try {
            channel = channels.newChannel();
            socket = new UdpSocket(channel, owner, events);
        } catch (RuntimeException outOfDescriptors) {
            failed.accept(outOfDescriptors);
            return;
        }
        ChannelFuture registered = loop.register(channel);
        registered.addListener(ignored -> {
            ChannelFuture bound = registered.isSuccess() ? channel.bind(new InetSocketAddress(bind, port)) : registered;
            bound.addListener(ended -> {
                if (bound.isSuccess() && !closed) {
                    opened.accept(socket);
                    return;
                }
                channel.close();
                if (!closed) {
                    failed.accept(bound.cause());
                }
            });
        });
    }

    private void later(Duration delay, Runnable step) {
        loop.schedule(
                () -> {
                    if (!closed) {
                        step.run();
                    }
                },
                delay.toNanos(),
                TimeUnit.NANOSECONDS);
    }
}
