package rlgateway.client.udp;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFactory;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.socket.DatagramChannel;
import io.vertx.core.Vertx;
import io.vertx.core.internal.ContextInternal;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class StartRetryTest {
    private int second;

    @Test
    void retriesAfterOneTwoFourAndThenEveryFiveSeconds() {
        var virtual = new EmbeddedChannel();
        virtual.freezeTime();
        var attempts = new ArrayList<Integer>();
        ChannelFactory<DatagramChannel> failing = () -> {
            attempts.add(second);
            throw new ChannelException("too many open files");
        };
        var socket =
                new SteeredSocket(virtual.eventLoop(), failing, null, PortRange.DYNAMIC, null, new SocketEvents() {});

        CompletableFuture<Boolean> first = socket.start();
        for (; second < 20; second++) {
            virtual.runPendingTasks();
            virtual.advanceTimeBy(1, SECONDS);
        }

        assertThat(first).isCompletedWithValue(false);
        assertThat(attempts).containsExactly(0, 1, 3, 7, 12, 17);
        assertThat(socket.current()).isNull();
        assertThat(socket.problem()).contains("too many open files");
    }

    @Test
    void aRetryOpensTheSocket() {
        Vertx vertx = Vertx.vertx();
        var context = (ContextInternal) vertx.getOrCreateContext();
        var failedOnce = new AtomicBoolean();
        ChannelFactory<DatagramChannel> failingOnce = () -> {
            if (!failedOnce.getAndSet(true)) {
                throw new ChannelException("too many open files");
            }
            return context.owner().transport().datagramChannelFactory().newChannel();
        };
        var started = new CompletableFuture<Integer>();
        var events = new SocketEvents() {
            @Override
            public void started(int port) {
                started.complete(port);
            }
        };
        try {
            var socket = new SteeredSocket(
                    context.nettyEventLoop(),
                    failingOnce,
                    InetAddress.getLoopbackAddress(),
                    PortRange.DYNAMIC,
                    null,
                    events);
            assertThat(socket.start().join()).isFalse();
            assertThat(started.join()).isPositive();
        } finally {
            vertx.close().await();
        }
    }
}
